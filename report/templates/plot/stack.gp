{{!Stacked bars over the report's period. $bars has the middle of a bucket, in days, and the height
in `unit` of each layer's top. `layers` names their colours, the lowest first. Columns are read as
they are, since an expression for each point would take longer than the drawing.}}
stats $bars using words(layers) + 1 nooutput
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
plot for [i = words(layers):1:-1] $bars using 1:i + 1 with boxes lc rgb value(word(layers, i))
