$days << END
{{#days}}
{{=bucket}} {{=busy_core_hours}} {{=idle_core_hours}} {{=unmeasured_core_hours}}
{{/days}}
END
unit = 'Core-hours'; middle = idle
{{>plot/stack.gp}}
