set border 1 lc rgb asked
set tics nomirror out scale 0.6 tc rgb ink
set ytics scale 0 offset 0.5
set xtics offset 0, 0.15
set grid ytics lt 1 lc rgb faint
short(n) = n >= 1e9 ? sprintf('%gG', n / 1e9) : n >= 1e6 ? sprintf('%gM', n / 1e6) : n >= 1e3 ? sprintf('%gk', n / 1e3) : sprintf('%g', n)
