$bars << END
{{#days}}
{{=middle}} {{=completed_jobs}} {{=failed_jobs}} {{=other_jobs}}
{{/days}}
END
unit = 'Jobs'
array layers[3] = [used, warned, asked]
{{>plot/stack.gp}}
