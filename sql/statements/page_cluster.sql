-- What only the admins' pages show. A `page` is the folder of a user's or group's page, if any.

-- name: contacts
-- The users with a warning that nobody has acknowledged, each with their worst.
SELECT
    t.*,
    o.page,
    c.all_cost,
    has_several AND NOT coalesce(instr(f.summary, harm_size), 0) AS is_part,
    third_person(f.summary) AS summary,
    (SELECT nullif(group_name, user) FROM temp.member_summary WHERE user = t.user
     ORDER BY core_hours DESC LIMIT 1) AS group_name
FROM (
    SELECT min(rank) AS rank, max(level) AS level, sum(cost) AS all_cost
    FROM temp.page_topics
    WHERE kind = 'cluster' AND is_pressing AND user IS NOT NULL
    GROUP BY user
    ORDER BY 2 DESC, 3 DESC, 1
    LIMIT 10
) AS c
CROSS JOIN temp.page_topics AS t ON t.kind = 'cluster' AND t.owner IS NULL AND t.rank = c.rank
CROSS JOIN temp.page_shown AS s ON s.topic = t.rowid
CROSS JOIN temp.findings AS f ON f.rowid = s.finding
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = t.user
ORDER BY c.level DESC, c.all_cost DESC, c.rank;

-- name: other_warnings
SELECT rule, title
FROM temp.page_topics
WHERE kind = 'cluster' AND owner IS NULL AND is_pressing AND rank <> :rank
  AND user = (SELECT user FROM temp.page_topics WHERE kind = 'cluster' AND owner IS NULL AND rank = :rank)
ORDER BY rank;

-- name: incidents
-- Warnings that are held against no user, such as a bad node.
SELECT t.*, f.summary
FROM temp.page_topics AS t
CROSS JOIN temp.page_shown AS s ON s.topic = t.rowid
CROSS JOIN temp.findings AS f ON f.rowid = s.finding
WHERE kind = 'cluster' AND owner IS NULL AND t.user IS NULL AND level > 0
ORDER BY rank;

-- name: unwarned
SELECT u.*, o.page, count(*) OVER () AS all_rows
FROM temp.large_unwarned AS u
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = u.user
ORDER BY cost DESC, user
LIMIT 10;

-- name: findings
SELECT t.*, o.page, third_person(f.summary) AS summary
FROM temp.page_topics AS t
CROSS JOIN temp.page_shown AS s ON s.topic = t.rowid
CROSS JOIN temp.findings AS f ON f.rowid = s.finding
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = t.user
WHERE t.kind = 'cluster' AND t.owner IS NULL AND rank <= 1000
ORDER BY rank;

-- name: rules
SELECT
    rule,
    title,
    count(DISTINCT CASE WHEN level > 0 THEN user END) AS warned_users,
    count(DISTINCT CASE WHEN level = 0 THEN user END) AS noted_users,
    sum(harm) AS harm,
    harm_unit,
    (SELECT weight FROM temp.rules WHERE rule = t.rule) AS weight,
    sum(cost) AS cost
FROM temp.page_topics AS t
WHERE kind = 'cluster'
GROUP BY rule, harm_unit
ORDER BY sum(cost) DESC, rule;

-- name: leaders
-- The users whose findings under a rule weigh most, notes included.
SELECT user, o.page
FROM temp.page_topics AS t
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = t.user
WHERE t.kind = 'cluster' AND rule = :rule AND harm_unit = :harm_unit AND user IS NOT NULL
GROUP BY user
ORDER BY sum(cost) DESC
LIMIT 3;

-- name: repeaters
SELECT t.*, o.page, count(*) OVER () AS all_rows
FROM temp.page_topics AS t
JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = t.user
WHERE t.kind = 'cluster' AND level > 0 AND periods > 1
ORDER BY is_pressing DESC, periods DESC, cost DESC
LIMIT 100;

-- name: ended
-- Warnings of the periods compared with that are warnings no more.
SELECT
    s.cluster, s.user, o.page, r.title, r.harm_unit, s.earlier_harm, count(*) OVER () AS all_rows,
    (SELECT period_words FROM temp.page_periods
     WHERE period_start = s.earlier_start AND period_end = s.earlier_end) AS earlier_words,
    CASE
        WHEN has_gone_blind THEN 'unchecked'
        WHEN has_moved THEN 'moved'
        WHEN s.severity = 'note' THEN 'now a note'
        ELSE s.standing
    END AS outcome,
    s.standing = 'fixed' AS is_fixed,
    CASE WHEN s.severity = 'note' AND NOT has_gone_blind AND NOT has_moved OR s.standing = 'fixed'
        THEN s.harm END AS harm
FROM temp.standings AS s
JOIN temp.rules AS r USING (rule)
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = s.user
WHERE s.earlier_severity <> 'note' AND coalesce(s.severity, 'note') = 'note'
ORDER BY outcome, s.earlier_harm DESC
LIMIT 300;

-- name: points
-- Those with warnings, then the largest, are surest of a place in the plot.
SELECT
    o.owner AS user, o.page, core_hours, cpu_pct, memory_pct, completed_pct, is_overloaded,
    (SELECT count(*) FROM temp.page_topics AS t
     WHERE t.kind = 'cluster' AND t.owner IS NULL AND t.user = o.owner AND level > 0) AS warnings
FROM temp.page_owners AS o
CROSS JOIN temp.page_usage USING (kind, owner)
WHERE kind = 'user'
ORDER BY warnings > 0 DESC, core_hours DESC, owner;

-- name: memory_trend
SELECT 'plot/memory.gp' AS plot_script
FROM temp.page_usage, temp.page_calendar
WHERE kind = 'cluster' AND knows_memory AND first_day IS NOT NULL;

-- name: job_trend
SELECT 'plot/jobs.gp' AS plot_script
FROM temp.page_usage, temp.page_calendar
WHERE kind = 'cluster' AND first_day IS NOT NULL;

-- name: users
SELECT
    o.owner AS user,
    o.page,
    (SELECT group_name FROM temp.member_summary WHERE user = o.owner
     ORDER BY core_hours DESC LIMIT 1) AS group_name,
    u.*,
    round(100 * core_hours / sum(core_hours) OVER (), 1) AS share_pct,
    (SELECT count(*) FROM temp.page_topics AS t
     WHERE t.kind = 'cluster' AND t.owner IS NULL AND t.user = o.owner AND level > 0) AS warnings
FROM temp.page_owners AS o
LEFT JOIN temp.page_usage AS u ON u.kind = o.kind AND u.owner = o.owner
WHERE o.kind = 'user'
ORDER BY core_hours DESC, jobs DESC, o.owner;

-- name: groups
SELECT
    o.owner AS group_name,
    o.page,
    u.*,
    round(100 * core_hours / sum(core_hours) OVER (), 1) AS share_pct,
    (SELECT count(*) FROM temp.page_topics AS t
     WHERE t.kind = o.kind AND t.owner = o.owner AND level > 0) AS warnings
FROM temp.page_owners AS o
LEFT JOIN temp.page_usage AS u ON u.kind = o.kind AND u.owner = o.owner
WHERE o.kind = 'group'
ORDER BY core_hours DESC, jobs DESC, o.owner;

-- name: stale
-- Not on the page of an earlier period, whose records are all there.
SELECT cluster, last_time AS last_date, stale_days
FROM temp.cluster_spans
WHERE stale_days AND coalesce(last_time < (SELECT period_end FROM temp.selection), 1)
ORDER BY cluster;

-- name: clusters
SELECT
    part AS cluster,
    u.*,
    (SELECT group_concat(scheduler_trait(scheduler, 'title'), ', ')
     FROM temp.cluster_summary WHERE cluster = part) AS scheduler,
    (SELECT max(day_time) FROM temp.day_summary WHERE cluster = part) AS newest_date
FROM temp.page_usage AS u
WHERE kind = 'site'
ORDER BY core_hours DESC;

-- name: blind_spots
-- Each reason once, with the share of the core-hours that ran where it holds.
SELECT
    min(spot) AS spot, reason, cure,
    group_concat(cluster, ', ') AS clusters,
    CASE WHEN count(cluster) < count(*) THEN 100
        ELSE round(100 * sum(core_hours) / (SELECT core_hours FROM temp.page_usage WHERE kind = 'cluster'))
    END AS share_pct
FROM (
    SELECT min(rowid) AS spot, cluster, reason, cure FROM temp.blind_rules
    WHERE coalesce(cluster = :cluster, 1)
    GROUP BY cluster, reason, cure
)
LEFT JOIN temp.page_usage ON kind = 'site' AND part = cluster
GROUP BY reason, cure
ORDER BY share_pct DESC, reason;

-- name: blind_rules
SELECT DISTINCT rule, title
FROM temp.blind_rules AS b
JOIN temp.rules USING (rule)
WHERE (b.reason, coalesce(b.cure, '')) IN (
    SELECT reason, coalesce(cure, '') FROM temp.blind_rules WHERE rowid = :spot)
ORDER BY title;

-- name: checks
-- No row if there was no job to check.
SELECT count(*) AS rules, total(is_blind) AS blind_rules, total(NOT is_blind) AS seeing_rules
FROM (SELECT rule IN (SELECT rule FROM temp.blind_rules) AS is_blind FROM temp.rules)
WHERE EXISTS (SELECT 1 FROM temp.page_members)
GROUP BY NULL;
