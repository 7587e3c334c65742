{{!Stacked bars over time. $days has a bucket's number and three amounts of `unit`, of which the
first is drawn in the colour `used` and the second in `middle`.}}
stats $days using ($2 + $3 + $4) nooutput
top = STATS_max > 0 ? STATS_max : 1.0
step = 10.0 ** floor(log10(top))
step = step * (top / step > 5 ? 2 : top / step > 2.5 ? 1 : top / step > 1.2 ? 0.5 : 0.25)
{{>plot/axes.gp}}
set margins screen 0.115, screen 0.965, screen 0.11, screen 0.88
set yrange [0:step * ceil(top / step)]
set ytics ('0' 0)
set for [i = 1:ceil(top / step)] ytics add (short(i * step) i * step)
{{#calendar}}
set label unit . ' per {{bucket}}' at screen 0.01, screen 0.96 tc rgb ink
set xrange [-0.6:{{=buckets}} - 0.4]
day(bucket) = strptime('%Y-%m-%d', '{{first_date}}') + 86400.0 * {{=bucket_days}} * bucket
name(time) = {{=bucket_days}} > 1 ? strftime('%b %Y', time) : sprintf('%d', int(tm_mday(time))) . strftime(' %b', time)
set xtics (name(day(0)) 0)
stride = {{=buckets}} > 14 && {{=buckets}} <= 35 && {{=bucket_days}} == 1 ? 7 : ceil({{=buckets}} / 5.0)
set for [i = 0:{{=buckets}} - 1 - stride / 6:stride] xtics add (name(day(i)) i)
{{/calendar}}
{{#gaps}}
set object rectangle from {{=from_bucket}} - 0.5, graph 0 to {{=to_bucket}} - 0.5, graph 1 behind fc rgb '#f6e3e1' fs solid noborder
{{/gaps}}
set boxwidth 0.78
plot $days using 1:($4 > 0 ? $2 + $3 + $4 : NaN) with boxes lc rgb asked, \
    '' using 1:($3 > 0 ? $2 + $3 : NaN) with boxes lc rgb middle, \
    '' using 1:2 with boxes lc rgb used
