-- What letters say. These read an analysis and its standings.

-- name: create
-- One row per topic (see page_tables.sql) with a warning that has not been acknowledged. Each stands
-- again, split by group, for the PIs, who hear only of the work that was done under their group.
CREATE TEMP TABLE IF NOT EXISTS mail_items (
    is_for_group INTEGER,
    cluster TEXT,
    user TEXT,
    rule TEXT,
    audience TEXT,
    group_name TEXT,
    cost REAL,
    harm REAL,
    price REAL,
    findings INTEGER,
    worst INTEGER -- a rowid of findings
);
CREATE INDEX IF NOT EXISTS temp.mail_items_by_user ON mail_items (user);
CREATE TEMP TABLE IF NOT EXISTS notice_rules (rule TEXT);
DELETE FROM temp.mail_items;
DELETE FROM temp.notice_rules;

INSERT INTO temp.mail_items
SELECT is_for_group, cluster, user, rule, audience, group_name, all_cost, all_harm, all_price,
    findings, finding
FROM (
    SELECT
        is_for_group, f.rowid AS finding, f.cluster, f.user, f.rule, f.audience, f.group_name,
        sum(f.cost) OVER item AS all_cost,
        sum(f.harm) OVER item AS all_harm,
        sum(f.price) OVER item AS all_price,
        count(*) OVER item AS findings,
        row_number() OVER item AS place
    FROM temp.findings AS f, (SELECT 0 AS is_for_group UNION ALL SELECT 1)
    WHERE f.severity <> 'note'
      AND NOT EXISTS (
        SELECT 1 FROM temp.standings AS s
        WHERE s.user = f.user AND s.rule = f.rule AND s.acknowledged_until_time IS NOT NULL
    )
    WINDOW item AS (
        PARTITION BY is_for_group, f.cluster, f.user, f.rule, f.audience, f.harm_unit,
            CASE WHEN f.user IS NULL THEN f.path END, CASE WHEN is_for_group THEN f.group_name END
        ORDER BY f.workload IS NULL AND f.path IS NULL, f.cost DESC
        ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    )
)
WHERE place = 1;

CREATE TEMP VIEW IF NOT EXISTS mail_details AS
SELECT
    i.is_for_group, i.cluster, i.user, i.rule, i.audience, i.group_name, i.cost, i.harm,
    i.worst AS finding, money(i.price) AS price,
    CASE f.harm_unit WHEN 'GiB' THEN human_bytes(i.harm * (1 << 30))
        ELSE human_number(i.harm) || ' ' || f.harm_unit END AS harm_words,
    -- A sentence on a user's space gives the whole, of which the other findings are parts.
    i.findings > 1 AND NOT (f.harm_unit = 'GiB' AND instr(f.summary, human_bytes(i.harm * (1 << 30))))
        AS has_more,
    CASE WHEN i.user IS NULL THEN printable(f.path) END AS subject,
    i.user IS NULL AND r.audience = 'admin' AS is_incident, -- such as a bad node
    r.title, r.explanation,
    f.severity, f.workload, f.summary, f.gain, f.harm_unit, f.fix AS fix_lines, f.example_jobs,
    f.fix_instructions AS instruction_lines, f.fix_script AS script_lines,
    f.fix_command AS command_lines,
    third_person(f.summary) AS summary_for_others,
    f.severity = 'critical' AS is_critical,
    f.evidence = 'estimated' AS is_estimated,
    s.standing,
    s.standing IS NOT 'continuing' AS is_new,
    CASE WHEN s.standing = 'continuing' THEN s.earlier_harm END AS earlier_harm,
    s.earlier_start AS earlier_first_date,
    s.earlier_end - 1 AS earlier_last_date
FROM temp.mail_items AS i
JOIN temp.findings AS f ON f.rowid = i.worst
JOIN temp.rules AS r ON r.rule = i.rule
LEFT JOIN temp.standings AS s ON s.user IS i.user AND s.rule = i.rule AND s.cluster IS i.cluster;

-- Warnings that gave way to a measured improvement.
CREATE TEMP VIEW IF NOT EXISTS mail_thanks AS
SELECT s.cluster, s.user, s.rule, r.audience, r.title, r.harm_unit, s.earlier_harm, s.harm
FROM temp.standings AS s
JOIN temp.rules AS r USING (rule)
WHERE s.is_improved AND s.earlier_severity <> 'note' AND coalesce(s.severity, 'note') = 'note';

-- Use counts only up to the grant, so that one member's overload hides nobody's idle cores.
CREATE TEMP VIEW IF NOT EXISTS mail_members AS
SELECT
    user,
    group_name,
    sum(jobs) AS jobs,
    sum(completed_jobs) AS completed_jobs,
    sum(core_hours) AS core_hours,
    sum(gpu_hours) AS gpu_hours,
    sum(measured_core_hours) AS measured_core_hours,
    sum(measured_core_hours - idle_core_hours) AS used_core_hours
FROM temp.member_summary
GROUP BY user, group_name;

DROP TABLE IF EXISTS temp.mail_prices;
CREATE TEMP TABLE mail_prices AS
SELECT user, group_name,
    sum(cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours)) AS price
FROM temp.day_usage
GROUP BY user, group_name;
CREATE INDEX temp.mail_prices_by_user ON mail_prices (user);

-- name: add_notice_rule
INSERT INTO temp.notice_rules VALUES (:rule);

-- name: keep_notice_items
DELETE FROM temp.mail_items
WHERE rule NOT IN temp.notice_rules
   OR EXISTS (
    SELECT 1 FROM mailings AS m JOIN mailed_findings AS f ON f.mailing = m.id
    WHERE m.kind = 'notice' AND m.name = mail_items.user AND f.rule = mail_items.rule
      AND m.state <> 'failed' AND m.attempt_time > :cooled_time
      AND (m.period_start <> :period_start OR m.period_end <> :period_end)
);

-- name: to_notice
SELECT user AS name FROM temp.mail_items
WHERE audience = 'user' AND user IS NOT NULL AND NOT is_for_group
GROUP BY user
ORDER BY sum(cost) DESC, user;

-- name: to_user
-- Those with a warning, and those who cured one that their last digest told them about.
SELECT user AS name
FROM (
    SELECT user, cost FROM temp.mail_items WHERE audience = 'user' AND NOT is_for_group
    UNION ALL
    SELECT user, 0 FROM temp.mail_thanks AS t
    WHERE rule IN (
        SELECT rule FROM mailed_findings
        WHERE mailing = (
            SELECT id FROM mailings
            WHERE kind = 'user' AND name = t.user AND state = 'sent' AND period_end <= :period_start
            ORDER BY period_end DESC LIMIT 1))
)
WHERE user IS NOT NULL
GROUP BY user
ORDER BY sum(cost) DESC, user;

-- name: to_group
SELECT group_name AS name
FROM (
    SELECT group_name, cost FROM temp.mail_items
    WHERE audience = 'user' AND user IS NOT NULL AND is_for_group
    UNION ALL
    SELECT group_name, 0 FROM temp.member_summary WHERE :statements
)
WHERE group_name IS NOT NULL AND :user IS NULL
GROUP BY group_name
ORDER BY sum(cost) DESC, group_name;

-- name: to_admins
SELECT '' AS name
WHERE :user IS NULL AND :group IS NULL
  AND (EXISTS (SELECT 1 FROM temp.mail_items) OR EXISTS (SELECT 1 FROM temp.data_gaps)
       -- Nothing silences these, so they alone cause no nightly digest.
       OR NOT :is_default_period AND EXISTS (SELECT 1 FROM temp.large_unwarned));

-- name: usage
SELECT
    coalesce(sum(jobs), 0) AS jobs,
    coalesce(sum(jobs), 0) = 1 AS is_one_job,
    total(core_hours) AS core_hours,
    total(gpu_hours) AS gpu_hours,
    total(gpu_hours) > 0 AS has_gpus,
    (SELECT money(sum(price)) FROM temp.mail_prices
     WHERE CASE :kind WHEN 'admins' THEN 1 WHEN 'group' THEN group_name = :name ELSE user = :name END
    ) AS use_price,
    EXISTS (SELECT 1 FROM temp.earlier_periods) AS was_compared,
    count(DISTINCT user) AS users,
    (SELECT count(DISTINCT cluster) > 1 FROM temp.cluster_summary) AS has_clusters
FROM temp.mail_members
WHERE CASE :kind WHEN 'admins' THEN 1 WHEN 'group' THEN group_name = :name ELSE user = :name END;

-- name: checks
-- How many of the rules that speak to users had work of the group's to judge, and how many lacked
-- evidence. The counts are those of its page (page_tables.sql).
WITH members AS (
    SELECT DISTINCT cluster, user FROM temp.member_summary WHERE group_name = :name
),
user_rules AS (SELECT rule FROM temp.rules WHERE audience = 'user'),
unchecked AS (
    SELECT rule FROM temp.blind_rules
    WHERE rule IN user_rules AND (cluster IS NULL OR cluster IN (SELECT cluster FROM members))
    EXCEPT
    SELECT rule FROM temp.findings WHERE group_name = :name AND audience = 'user' AND user IS NOT NULL
)
SELECT
    (SELECT count(*) FROM user_rules) AS user_rules,
    (SELECT count(*) FROM unchecked) AS unchecked_rules,
    count(DISTINCT rule) AS judging_rules
FROM members AS m
CROSS JOIN temp.rule_totals AS r ON r.user = m.user AND coalesce(r.cluster = m.cluster, 1)
WHERE (judged > 0 OR severity IS NOT NULL) AND rule IN user_rules AND rule NOT IN unchecked;

-- name: usage_bars
WITH usage AS (
    SELECT
        sum(measured_core_hours) AS granted, sum(used_core_hours) AS used,
        sum(jobs) AS jobs, sum(completed_jobs) AS completed
    FROM temp.mail_members
    WHERE CASE :kind WHEN 'admins' THEN 1 WHEN 'group' THEN group_name = :name ELSE user = :name END
),
bars (label, role, size, noun) AS (
    SELECT 'Cores granted', 'asked', granted, 'core-hour' FROM usage WHERE granted > 0
    UNION ALL SELECT 'Cores used', 'used', used, 'core-hour' FROM usage WHERE granted > 0
    UNION ALL SELECT 'Ended', 'asked', jobs, 'job' FROM usage WHERE (granted > 0) IS NOT 1
    UNION ALL SELECT 'Completed', 'used', completed, 'job' FROM usage WHERE (granted > 0) IS NOT 1
)
SELECT
    label, role, counted(size, noun) AS amount,
    coalesce(1.0 * size / (SELECT max(size) FROM bars), 0) AS length
FROM bars
WHERE size IS NOT NULL;

-- name: user_findings
SELECT
    *,
    fix_lines IS NOT NULL
    AND row_number() OVER (PARTITION BY fix_lines ORDER BY is_critical DESC, cost DESC) > 1
        AS repeats_fix
FROM temp.mail_details
WHERE user = :name AND audience = 'user' AND NOT is_for_group
ORDER BY is_critical DESC, cost DESC;

-- name: group_findings
SELECT * FROM temp.mail_details
WHERE group_name = :name AND audience = 'user' AND user IS NOT NULL AND is_for_group
ORDER BY is_critical DESC, cost DESC;

-- name: admins_findings
SELECT * FROM temp.mail_details
WHERE NOT is_for_group
ORDER BY is_new DESC, is_critical DESC, is_incident DESC, cost DESC;

-- name: unwarned
SELECT *, place = 1 AS is_first, CASE place WHEN 10 THEN cases - place END AS others
FROM (
    SELECT *, row_number() OVER (ORDER BY cost DESC, user) AS place, count(*) OVER () AS cases
    FROM temp.large_unwarned
)
WHERE place <= 10
ORDER BY place;

-- name: examples
SELECT
    job_id, end_time AS end_date, asked, used,
    CASE rank WHEN max(rank) OVER () THEN check_command END AS check_command
FROM temp.finding_examples
WHERE finding = :finding
ORDER BY rank;

-- name: thanks
SELECT * FROM temp.mail_thanks
WHERE CASE :kind
    WHEN 'admins' THEN 1
    WHEN 'user' THEN audience = 'user' AND user = :name
    WHEN 'group'
    -- A standing is a user's total, which tells a PI nothing of someone who works for others too.
    THEN audience = 'user' AND user IN (
        SELECT user FROM temp.mail_members GROUP BY user HAVING min(group_name IS :name))
END
ORDER BY user, rule;

-- name: members
-- Those whose findings cost most come first. The 30th row adds up all the rest.
SELECT
    CASE WHEN count(*) > 1 THEN human_number(count(*)) || ' more' ELSE user END AS user,
    sum(jobs) AS jobs,
    sum(core_hours) AS core_hours,
    sum(gpu_hours) AS gpu_hours,
    100 * sum(used_core_hours) / sum(measured_core_hours) AS cpu_pct,
    money(sum(price)) AS price
FROM (
    SELECT *, min(30, row_number() OVER (ORDER BY cost DESC, core_hours DESC, user)) AS place
    FROM (
        SELECT
            *,
            (SELECT price FROM temp.mail_prices WHERE user IS m.user AND group_name = :name) AS price,
            (SELECT total(cost) FROM temp.mail_items
             WHERE is_for_group AND user = m.user AND group_name = :name) AS cost
        FROM temp.mail_members AS m
        WHERE :kind = 'group' AND group_name = :name
    )
)
GROUP BY place
ORDER BY place;

-- name: gaps
SELECT cluster, start_time AS first_date, end_time - 1 AS last_date, days, days > 1 AS is_range
FROM temp.data_gaps
ORDER BY cluster, start_time;

-- name: missing_days
SELECT group_concat(cluster || ': ' || counted(days, 'day') || ', the first on ' || first_day, '; ')
    AS missing
FROM (
    SELECT cluster, sum(days) AS days, local_date(min(start_time)) AS first_day
    FROM temp.data_gaps
    GROUP BY cluster
);
