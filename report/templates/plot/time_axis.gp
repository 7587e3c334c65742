{{!An axis of `days` days from the date `first`: marked by hours, days or months as its length asks.
A day's mark is at its middle, and a month's at its start.}}
start = strptime('%Y-%m-%d', first)
set xrange [0:days]
set xtics ('' -1)
if (days <= 1) {
    set for [i = 0:3] xtics add (sprintf('%02d:00', 6 * i) i / 4.0)
}
if (days > 1 && days <= 93) {
    stride = days > 14 && days <= 35 ? 7 : ceil(days / 5.0)
    do for [i = 0:days - 1:stride] {
        name = sprintf('%d', int(tm_mday(start + 86400.0 * i))) . strftime(' %b', start + 86400.0 * i)
        if (i + 0.5 < 0.96 * days) { set xtics add (name i + 0.5) }
    }
}
if (days > 93) {
    stride = days <= 160 ? 1 : days <= 300 ? 2 : days <= 450 ? 3 : days <= 900 ? 6 : 12 * ceil(days / 2200.0)
    year = int(tm_year(start))
    do for [month = 0:int(days / 30) + 13:stride] {
        at = (strptime('%Y-%m-%d', sprintf('%d-%d-1', year + month / 12, month % 12 + 1)) - start) / 86400.0
        form = stride >= 12 ? '%Y' : month % 12 == 0 || at < 30.5 * stride ? '%b ’%y' : '%b'
        if (at >= 0 && at < 0.96 * days) { set xtics add (strftime(form, start + 86400 * at + 3600) at) }
    }
}
