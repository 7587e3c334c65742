{{!Allocated, and waiting on top of it, against capacity. A long queue would flatten the rest, so
the axis ends at twice what there is.}}
$steps << END
{{#steps}}
{{=from_day}} {{=allocated}} {{=waiting}} {{=capacity}}
{{=to_day}} {{=allocated}} {{=waiting}} {{=capacity}}
{{/steps}}
END
stats $steps using ($2 > $4 ? $2 : $4):($2 + $3) nooutput
top = STATS_max_y > 2 * STATS_max_x ? 2 * STATS_max_x : STATS_max_y > STATS_max_x ? STATS_max_y : STATS_max_x
unit = '{{amount}}'; first = '{{calendar.first_date}}'; days = {{=calendar.days}}
{{>plot/amount_axis.gp}}
{{>plot/time_axis.gp}}
lower(a, b) = a < b ? a : b
plot $steps using 1:(lower($2 + $3, step * ceil(top / step))) with filledcurves x1 lc rgb idle, \
    '' using 1:2 with filledcurves x1 lc rgb used, \
    '' using 1:($4 > 0 ? $4 : NaN) with lines lw 2 lc rgb warned
