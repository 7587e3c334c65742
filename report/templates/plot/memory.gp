$days << END
{{#days}}
{{=bucket}} {{=mem_used_gib_hours}} {{=mem_unused_gib_hours}} 0
{{/days}}
END
unit = 'GiB-hours'; middle = idle
{{>plot/stack.gp}}
