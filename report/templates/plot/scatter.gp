{{!The page lays its links over the points, so the margins and ranges must be as given.}}
$points << END
{{#points}}
{{=x}} {{=y}} {{=row.warnings}}
{{/points}}
END
{{>plot/axes.gp}}
array margins[4] = [{{#margins}}{{=.}}, {{/margins}}]
set margins screen margins[1], screen margins[2], screen margins[3], screen margins[4]
set xrange [{{=first}}:{{=last}}]
set yrange [-{{=edge}}:{{=highest}} + {{=edge}}]
set ytics ('0%%' 0, '25%%' 25, '50%%' 50, '75%%' 75, '100%%' 100, '≥{{=highest}}%%' {{=highest}})
set xtics ('' {{=first}})
set for [i = {{=first}}:{{=last}}] xtics add (short(10.0 ** i) i)
set label '{{measure}}' at screen 0.01, screen 0.96 tc rgb ink
set label 'Core-hours (log scale)' at screen 0.54, screen 0.03 center tc rgb ink
set arrow from graph 0, first 100 to graph 1, first 100 nohead back lc rgb asked dt 3
size = |$points| > 200 ? 0.45 : 0.75
plot $points using 1:($3 > 0 ? NaN : $2) with points pt 7 ps size lc rgb used, \
    '' using 1:($3 > 0 ? $2 : NaN) with points pt 9 ps size * 1.25 lc rgb warned
