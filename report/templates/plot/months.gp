{{!A bar for each of the last twelve months: of money if there are prices, else of core-hours.}}
$months << END
{{#months}}
{{=back}} {{#scope.has_prices}}{{=price}}{{/scope.has_prices}}{{^scope.has_prices}}{{=core_hours}}{{/scope.has_prices}}
{{/months}}
END
stats $months using 1:2 nooutput
top = STATS_max_y; back = STATS_max_x > 3 ? STATS_max_x : 3
unit = '{{#scope.has_prices}}Cost{{/scope.has_prices}}{{^scope.has_prices}}Core-hours{{/scope.has_prices}} per month'
{{>plot/amount_axis.gp}}
set xrange [back + 0.6:-0.9]
set xtics ('' -1)
{{#months}}
if ({{=back}} % (back < 4 ? 1 : back < 8 ? 2 : 3) == 0) { set xtics add (strftime('%b ’%y', strptime('%Y-%m', '{{month}}')) {{=back}}) }
{{/months}}
set boxwidth 0.78
plot $months using 1:2 with boxes lc rgb used
