$bars << END
{{#days}}
{{=middle}} {{=busy_core_hours}} {{=idle_core_hours}} {{=unmeasured_core_hours}} {{=excess_core_hours}}
{{/days}}
END
unit = 'Core-hours'
array layers[4] = [used, idle, asked, excess]
{{>plot/stack.gp}}
