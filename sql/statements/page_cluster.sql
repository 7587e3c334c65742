-- What only the cluster page shows. A `page` is the folder of a user's or group's page, if any.

-- name: attention
SELECT
    t.*,
    o.page,
    t.audience = 'admin' AS is_admin_only,
    (SELECT third_person(f.summary)
     FROM temp.page_findings AS p CROSS JOIN temp.findings AS f ON f.rowid = p.finding
     WHERE p.kind = 'cluster' AND p.owner IS NULL AND p.user IS t.user AND p.rule = t.rule
       AND p.cluster IS t.cluster AND p.audience = t.audience AND p.harm_unit = t.harm_unit
     ORDER BY p.is_remainder, p.level DESC, p.cost DESC LIMIT 1) AS summary
FROM temp.page_topics AS t
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = t.user
WHERE t.kind = 'cluster' AND level > 0
ORDER BY is_pressing DESC, level DESC, cost DESC, t.rowid
LIMIT 300;

-- name: rules
SELECT
    rule,
    title,
    count(DISTINCT CASE WHEN level > 0 THEN coalesce(user, '') END) AS warned_users,
    count(DISTINCT CASE WHEN level = 0 THEN coalesce(user, '') END) AS noted_users,
    sum(harm) AS harm,
    harm_unit,
    sum(cost) AS cost
FROM temp.page_topics
WHERE kind = 'cluster'
GROUP BY rule, harm_unit
ORDER BY sum(cost) DESC, rule;

-- name: repeaters
SELECT t.cluster, t.user, o.page, title, periods, since_date, harm, harm_unit, cost
FROM temp.page_topics AS t
JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = t.user
WHERE t.kind = 'cluster' AND level > 0 AND periods > 1
ORDER BY periods DESC, cost DESC
LIMIT 100;

-- name: users
SELECT
    o.owner AS user,
    o.page,
    (SELECT group_name FROM temp.member_summary WHERE user = o.owner
     ORDER BY jobs DESC LIMIT 1) AS group_name,
    coalesce(sum(jobs), 0) AS jobs,
    sum(core_hours) AS core_hours,
    round(100 * sum(core_hours) / sum(sum(core_hours)) OVER (), 1) AS share_pct,
    round(100 * sum(cpu_hours) / sum(measured_core_hours)) AS cpu_pct,
    sum(idle_core_hours) AS idle_core_hours,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours)) AS memory_pct,
    round(100.0 * sum(completed_jobs) / sum(jobs)) AS completed_pct,
    sum(failed_jobs) AS failed_jobs,
    (SELECT count(*) FROM temp.page_topics AS t
     WHERE t.kind = o.kind AND t.owner = o.owner AND level > 0) AS warnings
FROM temp.page_owners AS o
LEFT JOIN temp.page_members AS m ON m.kind = o.kind AND m.owner = o.owner
WHERE o.kind = 'user'
GROUP BY o.owner
ORDER BY sum(core_hours) DESC, sum(jobs) DESC, o.owner;

-- name: groups
SELECT
    o.owner AS group_name,
    o.page,
    count(DISTINCT user) AS members,
    coalesce(sum(jobs), 0) AS jobs,
    sum(core_hours) AS core_hours,
    round(100 * sum(core_hours) / sum(sum(core_hours)) OVER (), 1) AS share_pct,
    round(100 * sum(cpu_hours) / sum(measured_core_hours)) AS cpu_pct,
    sum(idle_core_hours) AS idle_core_hours,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours)) AS memory_pct,
    sum(failed_jobs) AS failed_jobs,
    (SELECT count(*) FROM temp.page_topics AS t
     WHERE t.kind = o.kind AND t.owner = o.owner AND level > 0) AS warnings
FROM temp.page_owners AS o
LEFT JOIN temp.page_members AS m ON m.kind = o.kind AND m.owner = o.owner
WHERE o.kind = 'group'
GROUP BY o.owner
ORDER BY sum(core_hours) DESC, sum(jobs) DESC, o.owner;

-- name: queues
SELECT *, round(100.0 * wait_p90_s / max(wait_p90_s) OVER ()) AS wait_share
FROM temp.queue_summary
WHERE wait_p50_s IS NOT NULL
ORDER BY wait_p90_s DESC, jobs DESC
LIMIT 100;

-- name: file_servers
-- Data and metadata hurt a server in different ways, so the leaders in either are listed.
SELECT
    l.*,
    o.page,
    CASE class WHEN 'sole' THEN 'measured' WHEN 'shared' THEN 'estimated' ELSE class END AS evidence
FROM (
    SELECT
        *,
        row_number() OVER (ORDER BY coalesce(read_bytes, 0) + coalesce(write_bytes, 0) DESC)
            AS data_rank,
        row_number() OVER (ORDER BY coalesce(meta_ops, ops) DESC) AS metadata_rank
    FROM temp.selected_nfs_load) AS l
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = l.user
WHERE min(data_rank, metadata_rank) <= 20
ORDER BY min(data_rank, metadata_rank), data_rank;

-- name: directories
SELECT f.path, f.user, o.page, harm AS entries, max(d.added_entries) AS added_entries
FROM temp.findings AS f
LEFT JOIN crowded_directories AS d ON d.path = f.path AND d.entries = f.harm
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = f.user
WHERE rule = 'oversized-directory' AND f.path IS NOT NULL
GROUP BY f.rowid
ORDER BY harm DESC
LIMIT 50;

-- name: directory_owners
SELECT root, user, o.page, directories, entries, added_entries, scan_time AS scan_date
FROM directory_owners
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = user
WHERE coalesce(cluster = (SELECT cluster FROM temp.selection), 1)
ORDER BY entries DESC
LIMIT 20;

-- name: stale
-- Not on the page of an earlier period, whose records are all there.
SELECT cluster, last_time AS last_date, stale_days
FROM temp.cluster_spans
WHERE stale_days AND coalesce(last_time < (SELECT period_end FROM temp.selection), 1)
ORDER BY cluster;

-- name: clusters
SELECT
    cluster,
    CASE scheduler
        WHEN 'slurm' THEN 'Slurm'
        WHEN 'sge' THEN 'Grid Engine'
        WHEN 'condor' THEN 'HTCondor'
        ELSE upper(scheduler)
    END AS scheduler,
    count(DISTINCT user) AS user_count,
    sum(jobs) AS jobs,
    sum(core_hours) AS core_hours,
    round(100 * sum(cpu_hours) / sum(measured_core_hours)) AS cpu_pct,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours)) AS memory_pct,
    max(last_end_time) AS newest_time
FROM temp.workload_summary
GROUP BY cluster, scheduler
ORDER BY sum(core_hours) DESC;

-- name: blind_rules
SELECT clusters, reason, cure, group_concat(rule, ', ') AS rules
FROM (
    SELECT rule, reason, cure, group_concat(cluster, ', ') AS clusters
    FROM (SELECT * FROM temp.blind_rules ORDER BY cluster)
    GROUP BY rule, reason, cure)
GROUP BY clusters, reason, cure
ORDER BY clusters IS NULL, clusters, rules;
