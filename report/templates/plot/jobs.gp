$days << END
{{#days}}
{{=bucket}} {{=completed_jobs}} {{=failed_jobs}} {{=other_jobs}}
{{/days}}
END
unit = 'Jobs'; middle = warned
{{>plot/stack.gp}}
