set border 1 lc rgb asked
set tics nomirror out scale 0.6 tc rgb ink
set ytics scale 0
set grid ytics lt 1 lc rgb faint
short(n) = n >= 1e6 ? sprintf('%gM', n / 1e6) : n >= 1e3 ? sprintf('%gk', n / 1e3) : sprintf('%g', n)
