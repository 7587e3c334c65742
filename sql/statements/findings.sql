-- What `jobaudit analyze` prints, worst first.

-- name: rows
SELECT
    rule, severity, evidence, period_start, period_end, cluster, user, workload, path, jobs,
    summary, fix, advised_cores, advised_mem_bytes, advised_wall_s, example_jobs, fix_script,
    fix_command, fix_instructions
FROM temp.findings
ORDER BY severity = 'critical' DESC, severity = 'warning' DESC, cost DESC, rowid;

-- name: shown
-- Findings that share a fix stand together, at the place of the worst, and the last one shows it.
WITH ranked AS (
    SELECT
        rowid AS id, *,
        row_number() OVER (
            ORDER BY severity = 'critical' DESC, severity = 'warning' DESC, cost DESC, rowid
        ) AS place
    FROM temp.findings
)
SELECT
    id, rule, severity, evidence, cluster, user, workload, path, summary, example_jobs,
    place = max(place) OVER sharing AS shows_fix,
    count(*) OVER sharing > 1 AS shares_fix,
    count(*) OVER sharing AS sharers,
    min(place) OVER sharing AS worst_place,
    '  ' || replace(fix_instructions, char(10), char(10) || '  ') AS instructions_lines,
    '    ' || replace(fix_script, char(10), char(10) || '    ') AS script_lines,
    '    ' || replace(fix_command, char(10), char(10) || '    ') AS command_lines
FROM ranked
WINDOW sharing AS (PARTITION BY cluster, user, fix, CASE WHEN fix IS NULL THEN id END)
ORDER BY worst_place, place;

-- name: examples
SELECT job_id, end_time AS end_date, asked, used, check_command, rank = 1 AS is_first
FROM temp.finding_examples
WHERE finding = :finding
ORDER BY rank;

-- name: blind
SELECT cluster, group_concat(rule, ', ') AS rules
FROM (SELECT DISTINCT cluster, rule FROM temp.blind_rules ORDER BY cluster, rule)
GROUP BY cluster;

-- name: totals
-- Topics are as in page_tables.sql.
WITH topics AS (
    SELECT
        max(severity = 'critical') AS is_critical,
        EXISTS (
            SELECT 1 FROM main.acknowledgements AS a
            WHERE a.user = f.user AND a.rule = f.rule AND until_time > 0 + strftime('%s', 'now')
        ) AS is_acknowledged
    FROM temp.findings AS f
    WHERE severity <> 'note'
    GROUP BY user, rule, cluster, CASE WHEN user IS NULL THEN path END, audience, harm_unit
)
SELECT
    (SELECT total(jobs) FROM temp.user_summary) AS jobs,
    (SELECT count(DISTINCT user) FROM temp.user_summary) AS users,
    (SELECT period_start FROM temp.selection WHERE NOT undated) AS start_time,
    (SELECT period_end FROM temp.selection WHERE NOT undated) AS end_time,
    total(severity = 'critical') AS critical,
    total(severity = 'warning') AS warnings,
    total(severity = 'note') AS notes,
    (SELECT counted(total(NOT is_acknowledged), 'warning') FROM topics) AS open_words,
    (SELECT total(is_critical AND NOT is_acknowledged) FROM topics) AS open_critical,
    (SELECT total(is_acknowledged) FROM topics) AS acknowledged
FROM temp.findings;
