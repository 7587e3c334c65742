-- What `jobaudit analyze` prints, worst first.

-- name: rows
SELECT
    rule, severity, evidence, period_start, period_end, cluster, user, workload, path, jobs,
    summary, fix, advised_cores, advised_mem_bytes, advised_wall_s
FROM temp.findings
ORDER BY severity = 'critical' DESC, severity = 'warning' DESC, cost DESC, rowid;

-- name: shown
SELECT
    rule, severity, evidence, cluster, user, workload, path, summary,
    '    ' || replace(replace(fix, char(10), char(10) || '    '), '    ' || char(10), char(10))
        AS fix_lines
FROM temp.findings
ORDER BY severity = 'critical' DESC, severity = 'warning' DESC, cost DESC, rowid;

-- name: blind
SELECT cluster, group_concat(rule, ', ') AS rules
FROM (SELECT DISTINCT cluster, rule FROM temp.blind_rules ORDER BY cluster, rule)
GROUP BY cluster;

-- name: totals
SELECT
    (SELECT total(jobs) FROM temp.user_summary) AS jobs,
    (SELECT count(DISTINCT user) FROM temp.user_summary) AS users,
    (SELECT period_start FROM temp.selection WHERE NOT undated) AS start_time,
    (SELECT period_end FROM temp.selection WHERE NOT undated) AS end_time,
    total(severity = 'critical') AS critical,
    total(severity = 'warning') AS warnings,
    total(severity = 'note') AS notes
FROM temp.findings;
