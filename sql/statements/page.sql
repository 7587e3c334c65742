-- What the report's pages show. :kind is cluster, user or group, and :owner the user's or group's
-- name. Nothing here gives a user's page a row of another user, or a finding for the admins.

-- name: prepare
DROP TABLE IF EXISTS temp.page_calendar;
DROP TABLE IF EXISTS temp.page_findings;
DROP TABLE IF EXISTS temp.page_topics;
DROP TABLE IF EXISTS temp.page_members;
DROP TABLE IF EXISTS temp.page_owners;

-- The plots over time have a bar for each bucket of days.
CREATE TEMP TABLE page_calendar (first_day INTEGER, bucket_days INTEGER, buckets INTEGER);

-- Which rows of member_summary a page covers.
CREATE TEMP TABLE page_members AS
SELECT 'cluster' AS kind, NULL AS owner, * FROM temp.member_summary
UNION ALL
SELECT 'user', user, * FROM temp.member_summary WHERE user IS NOT NULL
UNION ALL
SELECT 'group', group_name, * FROM temp.member_summary WHERE group_name IS NOT NULL;
CREATE INDEX temp.page_members_by_page ON page_members (kind, owner);

-- Which findings a page covers.
CREATE TEMP TABLE page_findings AS
SELECT
    kind,
    CASE kind WHEN 'user' THEN user WHEN 'group' THEN group_name END AS owner,
    f.rowid AS finding,
    cluster, user, rule, audience, evidence, jobs, harm, harm_unit, cost,
    CASE severity WHEN 'critical' THEN 2 WHEN 'warning' THEN 1 ELSE 0 END AS level,
    workload IS NULL AND path IS NULL AS is_remainder
FROM temp.findings AS f
CROSS JOIN (SELECT 'cluster' AS kind UNION ALL SELECT 'user' UNION ALL SELECT 'group')
WHERE kind = 'cluster' OR audience = 'user' AND user IS NOT NULL AND owner IS NOT NULL;
CREATE INDEX temp.page_findings_by_topic ON page_findings (kind, owner, user, rule);

-- A topic is what a page says about one cluster, user and rule.
CREATE TEMP TABLE page_topics AS
SELECT
    t.*,
    CASE level WHEN 2 THEN 'critical' WHEN 1 THEN 'warning' ELSE 'note' END AS severity,
    r.title,
    r.explanation,
    s.standing,
    s.periods,
    s.since_time AS since_date,
    s.is_improved,
    s.acknowledged_until_time - 1 AS acknowledged_date,
    level > 0 AND s.acknowledged_until_time IS NULL AS is_pressing
FROM (
    SELECT
        kind, owner, cluster, user, rule, audience, harm_unit,
        max(level) AS level,
        min(evidence) = 'estimated' AS is_estimated,
        count(*) AS findings,
        sum(harm) AS harm,
        sum(cost) AS cost
    FROM page_findings
    GROUP BY kind, owner, user, rule, cluster, audience, harm_unit
) AS t
JOIN temp.rules AS r USING (rule)
LEFT JOIN temp.standings AS s ON s.user IS t.user AND s.rule = t.rule AND s.cluster IS t.cluster;
CREATE INDEX temp.page_topics_by_page ON page_topics (kind, owner);

-- The users and groups that have a page, and its folder.
CREATE TEMP TABLE page_owners AS
SELECT kind, owner, page_name(owner) AS page
FROM (SELECT kind, owner FROM page_members UNION SELECT kind, owner FROM page_topics);
CREATE INDEX temp.page_owners_by_name ON page_owners (kind, owner);

-- name: fill_calendar
INSERT INTO temp.page_calendar
SELECT first_day, bucket_days, (days + bucket_days - 1) / bucket_days
FROM (
    SELECT *, CASE WHEN days <= 93 THEN 1 ELSE 7 * ((days + 650) / 651) END AS bucket_days
    FROM (
        SELECT first_day, (last_day - first_day + 43200) / 86400 + 1 AS days
        FROM (
            SELECT
                coalesce(:first_day, min(day_time)) AS first_day,
                coalesce(:last_day, max(day_time)) AS last_day
            FROM temp.day_summary)));

-- name: calendar
SELECT
    first_day AS first_date,
    bucket_days,
    buckets,
    CASE bucket_days WHEN 1 THEN 'day' WHEN 7 THEN 'week' ELSE (bucket_days / 7) || ' weeks' END
        AS bucket
FROM temp.page_calendar;

-- name: scope
SELECT
    coalesce(:cluster, group_concat(cluster, ', ')) AS cluster_names,
    count(*) > 1 AS has_clusters,
    :undated AS is_all_time,
    CASE :group_by WHEN 'account' THEN 'Account' ELSE 'Group' END AS group_word
FROM (SELECT DISTINCT cluster FROM temp.cluster_summary WHERE jobs > 0 ORDER BY cluster);

-- name: owners
SELECT owner FROM temp.page_owners WHERE kind = :kind;

-- name: totals
SELECT
    coalesce(sum(jobs), 0) AS jobs,
    count(DISTINCT user) AS user_count,
    replace(group_concat(DISTINCT cluster), ',', ', ') AS cluster_names,
    count(DISTINCT cluster) > 1 AS has_clusters,
    nullif(sum(core_hours), 0) AS core_hours,
    nullif(round(sum(gpu_hours)), 0) AS gpu_hours,
    round(100 * sum(cpu_hours) / sum(measured_core_hours)) AS cpu_pct,
    sum(idle_core_hours) AS idle_core_hours,
    CASE WHEN sum(measured_core_hours) < 0.95 * sum(core_hours)
        THEN max(1, round(100 * sum(measured_core_hours) / sum(core_hours))) END AS measured_pct,
    sum(mem_reserved_gib_hours) AS mem_reserved_gib_hours,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours)) AS memory_pct,
    sum(failed_jobs) AS failed_jobs,
    CASE WHEN sum(completed_jobs + failed_jobs) > 0
        THEN 100.0 * sum(failed_jobs) / sum(jobs) END AS failed_pct,
    sum(measured_core_hours) > 0 AS knows_cpu,
    sum(cpu_hours) > 1.1 * sum(measured_core_hours) AS is_overloaded,
    sum(mem_reserved_gib_hours) > 0 AS knows_memory,
    sum(completed_jobs + failed_jobs) > 0 AS knows_states,
    sum(core_hours) - total(measured_core_hours) > 0.005 * sum(core_hours) AS has_unmeasured
FROM temp.page_members
WHERE kind = :kind AND owner IS :owner;

-- name: verdict
SELECT
    total(level > 0) AS warnings,
    total(level > 0) = 1 AS has_one_warning,
    total(is_pressing) AS pressing,
    total(is_pressing) = 1 AS has_one_pressing,
    total(is_pressing AND level = 2) AS critical,
    total(is_pressing AND standing = 'new') AS new,
    count(DISTINCT CASE WHEN is_pressing THEN user END) AS pressed_users,
    (SELECT count(*) FROM temp.page_owners WHERE :kind = 'cluster' AND kind = 'user') AS user_pages,
    total(level = 0) AS notes,
    max(count(*) - 40, 0) AS unlisted_topics,
    max(total(level > 0) - 300, 0) AS unlisted_warnings
FROM temp.page_topics
WHERE kind = :kind AND owner IS :owner;

-- name: topics
SELECT
    rowid AS id, *,
    row_number() OVER (ORDER BY level DESC, cost DESC, rowid) <= 3 AS is_leading,
    findings > 1 AS has_others,
    max(findings - 5, 0) AS unlisted_findings
FROM temp.page_topics
WHERE kind = :kind AND owner = :owner
ORDER BY level DESC, cost DESC, rowid
LIMIT 40;

-- name: findings
SELECT f.rule, f.workload, f.summary, f.gain, f.fix AS fix_lines
FROM temp.page_topics AS t
CROSS JOIN temp.page_findings AS p
    ON p.kind = t.kind AND p.owner = t.owner AND p.user = t.user AND p.rule = t.rule
    AND p.cluster IS t.cluster AND p.harm_unit = t.harm_unit
CROSS JOIN temp.findings AS f ON f.rowid = p.finding
WHERE t.rowid = :topic
ORDER BY p.is_remainder, p.level DESC, p.cost DESC, p.finding
LIMIT 5;

-- name: ended
-- Findings that are gone. Only the admins are told of those that merely stopped.
SELECT
    s.cluster, s.user, r.title, s.standing, s.earlier_harm, r.harm_unit,
    (SELECT page FROM temp.page_owners WHERE kind = 'user' AND owner = s.user) AS page
FROM temp.standings AS s
JOIN temp.rules AS r USING (rule)
WHERE s.rowid IN (
        SELECT rowid FROM temp.standings WHERE :kind = 'cluster'
        UNION ALL
        SELECT rowid FROM temp.standings
        WHERE user IN (SELECT user FROM temp.page_members WHERE kind = :kind AND owner = :owner))
  AND s.severity IS NULL
  AND s.earlier_severity <> 'note'
  AND (:kind = 'cluster' OR s.standing = 'fixed' AND r.audience = 'user')
ORDER BY s.standing, s.earlier_harm DESC
LIMIT 100;

-- name: days
SELECT
    (day_time - first_day + 43200) / 86400 / bucket_days AS bucket,
    min(day_time) AS day_date,
    sum(jobs) AS jobs,
    sum(completed_jobs) AS completed_jobs,
    sum(failed_jobs) AS failed_jobs,
    sum(jobs - completed_jobs - failed_jobs) AS other_jobs,
    total(core_hours) AS core_hours,
    max(total(measured_core_hours) - total(idle_core_hours), 0) AS busy_core_hours,
    total(idle_core_hours) AS idle_core_hours,
    round(max(total(core_hours) - total(measured_core_hours), 0), 4) AS unmeasured_core_hours,
    total(mem_used_gib_hours) AS mem_used_gib_hours,
    max(total(mem_reserved_gib_hours) - total(mem_used_gib_hours), 0) AS mem_unused_gib_hours
FROM temp.day_summary AS d, temp.page_calendar
WHERE d.rowid IN (
    SELECT rowid FROM temp.day_summary WHERE :kind = 'cluster'
    UNION ALL
    SELECT rowid FROM temp.day_summary WHERE :kind = 'user' AND user = :owner
    UNION ALL
    SELECT rowid FROM temp.day_summary WHERE :kind = 'group' AND group_name = :owner)
GROUP BY 1
ORDER BY 1;

-- name: gaps
SELECT
    cluster,
    start_time AS first_date,
    end_time - 1 AS last_date,
    days > 1 AS is_long,
    1.0 * ((start_time - first_day + 43200) / 86400) / bucket_days AS from_bucket,
    1.0 * ((end_time - first_day + 43200) / 86400) / bucket_days AS to_bucket
FROM temp.data_gaps, temp.page_calendar
WHERE :kind = 'cluster'
   OR cluster IN (SELECT cluster FROM temp.page_members WHERE kind = :kind AND owner = :owner)
ORDER BY days DESC, start_time
LIMIT 12;

-- name: workloads
WITH owned AS (
    SELECT id, core_hours, jobs FROM temp.workload_summary WHERE :kind = 'user' AND user = :owner
    UNION ALL
    SELECT id, core_hours, jobs FROM temp.workload_summary
    WHERE :kind = 'group' AND +group_name = :owner
      AND user IN (SELECT user FROM temp.page_members WHERE kind = :kind AND owner = :owner))
SELECT
    cluster, user, name, queue, last_job_id, w.jobs, nullif(w.core_hours, 0) AS core_hours,
    coalesce(cores_req, cores) AS cores, load_p50 AS load,
    mem_req_bytes, mem_peak_max_bytes, wall_req_s, wall_max_s,
    failed_jobs + timeout_jobs + out_of_memory_jobs AS failed_jobs,
    CASE WHEN row_number() OVER (ORDER BY w.core_hours DESC, w.jobs DESC, id) = 1
        THEN max((SELECT count(*) FROM owned) - 25, 0) END AS unlisted
FROM (SELECT id FROM owned ORDER BY core_hours DESC, jobs DESC, id LIMIT 25)
CROSS JOIN temp.workload_summary AS w USING (id)
ORDER BY w.core_hours DESC, w.jobs DESC, id;

-- name: members
SELECT
    m.user,
    sum(jobs) AS jobs,
    sum(core_hours) AS core_hours,
    round(100 * sum(core_hours) / sum(sum(core_hours)) OVER (), 1) AS share_pct,
    round(100 * sum(cpu_hours) / sum(measured_core_hours)) AS cpu_pct,
    sum(idle_core_hours) AS idle_core_hours,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours)) AS memory_pct,
    sum(failed_jobs) AS failed_jobs,
    (SELECT count(*) FROM temp.page_topics AS t
     WHERE t.kind = :kind AND t.owner = :owner AND t.user = m.user AND level > 0) AS warnings
FROM temp.page_members AS m
WHERE kind = :kind AND owner = :owner
GROUP BY m.user
ORDER BY 3 DESC, 2 DESC, 1
LIMIT 500;

-- name: unchecked
SELECT DISTINCT r.title
FROM temp.blind_rules AS b
JOIN temp.rules AS r USING (rule)
WHERE r.audience = 'user'
  AND (b.cluster IS NULL
       OR b.cluster IN (SELECT cluster FROM temp.page_members WHERE kind = :kind AND owner = :owner))
ORDER BY r.title;
