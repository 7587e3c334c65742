$bars << END
{{#days}}
{{=middle}} {{=busy_core_hours}} {{=measured_core_hours}}{{#totals.has_unmeasured}} {{=core_hours}}{{/totals.has_unmeasured}}{{#has_excess}} {{=taken_core_hours}}{{/has_excess}}
{{/days}}
END
unit = 'Core-hours'
layers = 'used idle{{#totals.has_unmeasured}} asked{{/totals.has_unmeasured}}{{#has_excess}} excess{{/has_excess}}'
{{>plot/stack.gp}}
