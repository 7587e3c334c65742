{{!An axis from 0 to at least `top`, of `unit`, and the margins of a plot over time.}}
top = top > 0 ? top : 1.0
step = 10.0 ** floor(log10(top))
step = step * (top / step > 5 ? 2 : top / step > 2.5 ? 1 : top / step > 1.2 ? 0.5 : 0.25)
{{>plot/axes.gp}}
set margins screen 0.135, screen 0.965, screen 0.14, screen 0.85
set yrange [0:step * ceil(top / step)]
set ytics ('0' 0)
set for [i = 1:ceil(top / step)] ytics add (short(i * step) i * step)
set label unit at screen 0.005, screen 0.94 tc rgb ink
