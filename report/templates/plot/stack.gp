{{!Stacked bars over the report's period. $bars has the middle of a bucket, in days, and an amount of
`unit` for each colour in `layers`, the lowest first.}}
stats $bars using (sum [c = 2:|layers| + 1] column(c)) nooutput
top = STATS_max
{{#calendar}}
unit = unit . ' per {{bucket}}'; first = '{{first_date}}'; days = {{=days}}
set boxwidth 0.78 * {{=bucket_days}}
{{/calendar}}
{{>plot/amount_axis.gp}}
{{>plot/time_axis.gp}}
{{#gaps}}
set object rectangle from {{=from_day}}, graph 0 to {{=to_day}}, graph 1 behind fc rgb missing fs solid noborder
{{/gaps}}
plot for [i = |layers|:1:-1] $bars using 1:(i == 1 || column(i + 1) > 0 ? (sum [c = 2:i + 1] column(c)) : NaN) \
    with boxes lc rgb layers[i]
