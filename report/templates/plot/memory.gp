$bars << END
{{#days}}
{{=middle}} {{=mem_used_gib_hours}} {{=mem_unused_gib_hours}}
{{/days}}
END
unit = 'GiB-hours'
array layers[2] = [used, idle]
{{>plot/stack.gp}}
