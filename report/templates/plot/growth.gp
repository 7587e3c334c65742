{{!A tree's size at each scan, with its file system's use and capacity where those are known.}}
$scans << END
{{#scans}}
{{=day}} {{=used}} {{=size}} {{=cold}}
{{/scans}}
END
stats $scans using 1:($2 > $3 ? $2 : $3) nooutput
top = STATS_max_y > {{=capacity}} ? STATS_max_y : {{=capacity}}
unit = '{{unit}}'; first = '{{first_date}}'; days = {{=days}}
{{#full_day}}
stats $scans using 1:2 every ::STATS_records - 1 name 'last' nooutput
set arrow from last_max_x, last_max_y to {{=full_day}}, {{=capacity}} nohead front lw 2 dt 2 lc rgb asked
{{/full_day}}
{{>plot/amount_axis.gp}}
{{>plot/time_axis.gp}}
{{#capacity}}
set arrow from graph 0, first {{=capacity}} to graph 1, first {{=capacity}} nohead front lw 2 lc rgb warned
{{/capacity}}
plot $scans using 1:2 with filledcurves x1 lc rgb asked, \
    '' using 1:3 with filledcurves x1 lc rgb used, \
    '' using 1:4 with filledcurves x1 lc rgb idle
