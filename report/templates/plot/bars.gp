{{!A labelled bar for each figure; the longest has the length 1.}}
set margins 0, 0, 0, 0
unset border
unset tics
{{!About 60 characters span the plot: 14 for a label, and the longest amount after its bar.}}
longest = 8
{{#bars}}
if (strlen('{{amount}}') > longest) { longest = strlen('{{amount}}') }
{{/bars}}
glyph = 1.03 / (46 - longest)
set xrange [-14 * glyph : 1.03 + longest * glyph]
set yrange [{{=count}}:0]
y = -0.5
{{#bars}}
y = y + 1
set object rectangle from 0, y - 0.32 to 0.004 + {{=length}}, y + 0.32 fc rgb {{role}} fs solid noborder
set label '{{label}}' at -0.03, y right tc rgb ink
set label '{{amount}}' at 0.03 + {{=length}}, y left tc rgb ink
{{/bars}}
set samples 2
plot -1 notitle
