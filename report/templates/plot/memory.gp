$bars << END
{{#days}}
{{=middle}} {{=mem_used_gib_hours}} {{=mem_reserved_gib_hours}}
{{/days}}
END
unit = 'GiB-hours'
layers = 'used idle'
{{>plot/stack.gp}}
