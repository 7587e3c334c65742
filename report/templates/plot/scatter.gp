{{!The page lays its links over the cells of the grid, so the margins and ranges must be as given.}}
$points << END
{{#points}}
{{=x}} {{=y}} {{=row.warnings}}
{{/points}}
END
{{>plot/axes.gp}}
set margins screen {{=left_margin}}, screen {{=left_margin}} + {{=columns}} * {{=cell_width}} / 100.0, \
    screen {{=bottom_margin}}, screen {{=bottom_margin}} + {{=rows}} * {{=cell_height}} / 100.0
set xrange [-0.5:{{=columns}} - 0.5]
set yrange [-0.5:{{=rows}} - 0.5]
set ytics ('over' {{=overloaded_row}})
set for [i = 0:100:20] ytics add (sprintf('%d%%%%', i) i / {{=row_size}})
first = {{=first_decade}}; last = {{=last_decade}}
set xtics ('' -1)
set for [i = first:last] xtics add (short(10.0 ** i) 1.0 * (i - first) * ({{=columns}} - 1) / (last - first))
set label '{{measure}}' at screen 0.005, screen 0.955 tc rgb ink
set label 'Core-hours (log scale)' at screen 0.55, screen 0.035 center tc rgb ink
plot $points using 1:($3 > 0 ? NaN : $2) with points pt 7 ps 0.8 lc rgb used, \
    '' using 1:($3 > 0 ? $2 : NaN) with points pt 13 ps 0.95 lc rgb warned
