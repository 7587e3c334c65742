-- What `status` tells. It follows the search for blind rules.

-- name: create
CREATE TEMP VIEW other_inputs AS
SELECT * FROM (
    SELECT 'NFS snapshots' AS kind, sum(snapshots) AS records, min(first_time) AS first_time,
        max(last_time) AS last_time
    FROM nfs_days
    UNION ALL
    SELECT 'NFS per-user rows', count(*), min(start_time), max(end_time) FROM nfs_user_loads
    UNION ALL
    SELECT 'process names', count(*), min(day) * 86400, max(day) * 86400 FROM process_names
    UNION ALL
    SELECT 'busy processes', count(*), min(time), max(time) FROM process_samples
    UNION ALL
    SELECT 'sdiag snapshots', count(DISTINCT time), min(time), max(time) FROM scheduler_requests
    UNION ALL
    SELECT 'module loads', count(*), min(time_us) / 1000000, max(time_us) / 1000000
    FROM module_loads
    UNION ALL
    SELECT 'Lustre listings', count(*), min(time), max(time) FROM lustre_listings
    UNION ALL
    SELECT 'directory scans', count(*), min(scan_time), max(scan_time) FROM scans
)
WHERE records > 0;

CREATE TEMP TABLE loaded_clusters AS
SELECT c.*, span.first_time, span.last_time
FROM (
    SELECT
        cluster,
        (SELECT min(scheduler) FROM origins WHERE cluster = d.cluster) AS scheduler,
        count(DISTINCT user) AS users,
        CAST(sum(jobs) AS INTEGER) AS jobs
    FROM temp.day_usage AS d
    GROUP BY cluster
) AS c
LEFT JOIN temp.cluster_spans AS span USING (cluster);

CREATE TEMP TABLE brakes (cluster TEXT, resource TEXT, killed_jobs INTEGER, detail TEXT);

-- name: add_brake
INSERT INTO temp.brakes
SELECT
    :cluster, :resource, :killed_jobs,
    'Smaller ' || :resource || ' requests are withheld for now: in the last six months they would '
    || 'have killed ' || human_number(:killed_jobs) || ' of ' || counted(:advised_jobs, 'job')
    || '. "jobaudit replay" shows the record.'
FROM temp.selection
WHERE coalesce(cluster = :cluster, 1);

-- name: rows
SELECT
    'cluster' AS topic, cluster, scheduler AS name, jobs AS count, first_time, last_time,
    NULL AS detail, NULL AS cure
FROM temp.loaded_clusters
UNION ALL
SELECT 'input', NULL, kind, records, first_time, last_time, NULL, NULL FROM temp.other_inputs
UNION ALL
SELECT 'stale', cluster, NULL, stale_days, NULL, last_time, NULL, NULL
FROM temp.cluster_spans WHERE stale_days
UNION ALL
SELECT 'gap', cluster, NULL, days, start_time, end_time - 1, NULL, NULL FROM temp.data_gaps
UNION ALL
SELECT 'rejects', NULL, file, count(*), min(time), max(time), NULL, NULL FROM rejects GROUP BY file
UNION ALL
SELECT 'brake', cluster, resource, killed_jobs, NULL, NULL, detail, NULL FROM temp.brakes
UNION ALL
SELECT 'blind', cluster, rule, NULL, NULL, NULL, reason, cure FROM temp.blind_rules;

-- name: overview
SELECT
    (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS size_bytes,
    (SELECT max(time) FROM loads) AS load_time,
    (SELECT count(*) FROM rejects) AS rejects,
    EXISTS (SELECT 1 FROM temp.loaded_clusters) AS has_jobs,
    (SELECT nullif(period_start, 0) FROM temp.selection) AS first_date,
    (SELECT period_end - 1 FROM temp.selection WHERE NOT undated) AS last_date;

-- name: clusters
SELECT cluster, scheduler, jobs, users, first_time AS first_date, last_time, stale_days
FROM temp.loaded_clusters LEFT JOIN (SELECT cluster, stale_days FROM temp.cluster_spans) USING (cluster)
ORDER BY cluster;

-- name: inputs
SELECT kind, records, first_time AS first_date, last_time AS last_date FROM temp.other_inputs;

-- name: gaps
SELECT cluster, start_time AS first_date, end_time - 1 AS last_date, days > 1 AS is_range
FROM temp.data_gaps
ORDER BY cluster, start_time;

-- name: brakes
SELECT cluster, detail FROM temp.brakes;

-- name: blind
SELECT cluster, group_concat(rule, ', ') AS rules, reason, cure
FROM (SELECT * FROM temp.blind_rules ORDER BY rule)
GROUP BY cluster, reason, cure
ORDER BY cluster IS NULL, cluster, rules;
