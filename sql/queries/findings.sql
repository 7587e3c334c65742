-- summary: the period's findings, the most costly first
-- needs: analysis
SELECT
    rule, severity, evidence, cluster, user, workload, path, jobs, summary, example_jobs,
    fix_script, fix_command, fix_instructions
FROM temp.findings
ORDER BY severity = 'note', cost DESC, cluster, user, rule;
