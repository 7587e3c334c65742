{{!A file server's load in layers, with its peaks numbered. The page's legend names the users.}}
$bins << END
{{#bins}}
{{#follows_gap}}

{{/follows_gap}}
{{=from_day}} {{=top_1}} {{=top_2}} {{=top_3}} {{=top_4}} {{=top_5}} {{=top_6}} {{=top_7}}
{{=to_day}} {{=top_1}} {{=top_2}} {{=top_3}} {{=top_4}} {{=top_5}} {{=top_6}} {{=top_7}}
{{/bins}}
END
stats $bins using 8 nooutput
top = STATS_max * 1.15
unit = '{{#is_data}}MiB{{/is_data}}{{^is_data}}Operations{{/is_data}} a second'
first = '{{calendar.first_date}}'; days = {{=calendar.days}}
{{>plot/amount_axis.gp}}
{{>plot/time_axis.gp}}
{{!Peaks that lie close together have their numbers set apart.}}
at = -days
{{#peaks}}
at = {{=day}} > at + 0.05 * days ? {{=day}} : at + 0.05 * days
set label '{{=number}}' at first at, graph 0.97 center front tc rgb ink
set arrow from first at, graph 0.9 to first {{=day}}, graph 0 nohead back dt 3 lc rgb asked
{{/peaks}}
array colours[7] = [used, warned, advised, excess, idle, 0x66727f, asked]
layers = '{{#layers}}{{=layer}} {{/layers}}'
layer(i) = int(word(layers, i))
plot for [i = words(layers):1:-1] $bins using 1:(column(layer(i) + 1)) with filledcurves x1 lc rgb colours[layer(i)]
