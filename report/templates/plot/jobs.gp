$bars << END
{{#days}}
{{=middle}} {{=completed_jobs}} {{=decided_jobs}} {{=jobs}}
{{/days}}
END
unit = 'Jobs'
layers = 'used warned asked'
{{>plot/stack.gp}}
