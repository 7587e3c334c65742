-- How much of the period, and of the nodes, each collector covers. A rule whose collector stopped
-- is blind: its findings are not fixed. Days are UTC days since 1970.

-- name: create
-- The period's days that lie between the first job and the last. Samples of the 45 days before tell
-- a collector that stopped from one that was never set up.
CREATE TEMP VIEW IF NOT EXISTS period_days AS
SELECT
    period_start / 86400 AS first_day,
    (min(period_end, 1 << 40) - 1) / 86400 AS last_day,
    period_start / 86400 - 45 AS earliest_day,
    max(period_start, (SELECT min(end_time) FROM runs)) / 86400 AS first_job_day,
    min(period_end - 1, (SELECT max(end_time) FROM runs)) / 86400 AS last_job_day
FROM temp.selection;

-- A node belongs to the cluster that its load named, else to each that ran jobs there.
CREATE TEMP VIEW IF NOT EXISTS sampled_hosts AS
SELECT DISTINCT b.host, coalesce(b.cluster, h.cluster) AS cluster
FROM nfs_boots AS b
LEFT JOIN temp.cluster_hosts AS h ON h.host = b.host AND b.cluster IS NULL;

CREATE TEMP TABLE IF NOT EXISTS signal_days (
    source TEXT NOT NULL, -- nfs, lustre, table, processes, requests or modules
    cluster TEXT, -- NULL if it may be any
    day INTEGER NOT NULL
);
DELETE FROM temp.signal_days;

INSERT INTO temp.signal_days
SELECT DISTINCT 'nfs', h.cluster, day
FROM period_days
CROSS JOIN sampled_hosts AS h
CROSS JOIN nfs_days AS d ON d.host = h.host AND day BETWEEN earliest_day AND last_day;

INSERT INTO temp.signal_days
SELECT DISTINCT 'lustre', t.cluster, time / 86400
FROM period_days
CROSS JOIN lustre_targets AS t
CROSS JOIN lustre_listings AS l
    ON l.target = t.id AND time >= earliest_day * 86400 AND time < (last_day + 1) * 86400;

-- A row may cover many days.
WITH RECURSIVE covered (cluster, day, until_day) AS (
    SELECT DISTINCT cluster, max(earliest_day, start_time / 86400),
        min(last_day, (end_time - 1) / 86400)
    FROM period_days
    CROSS JOIN nfs_user_loads
    WHERE end_time > earliest_day * 86400 AND start_time < (last_day + 1) * 86400
    UNION
    SELECT cluster, day + 1, until_day FROM covered WHERE day < until_day
)
INSERT INTO temp.signal_days SELECT DISTINCT 'table', cluster, day FROM covered;

INSERT INTO temp.signal_days
SELECT DISTINCT 'processes', cluster, day
FROM period_days
CROSS JOIN process_names ON day BETWEEN earliest_day AND last_day;

INSERT INTO temp.signal_days
SELECT DISTINCT 'requests', cluster, time / 86400
FROM period_days
CROSS JOIN scheduler_requests ON time >= earliest_day * 86400 AND time < (last_day + 1) * 86400;

INSERT INTO temp.signal_days
SELECT 'modules', NULL, day
FROM period_days
CROSS JOIN (
    SELECT day FROM module_days
    UNION
    SELECT time_us / 86400000000 FROM module_loads INDEXED BY module_loads_to_roll_up
    WHERE module_set IS NULL)
WHERE day BETWEEN earliest_day AND last_day;

-- A row for each source with any such sample: for each selected cluster that it may be about, and,
-- with a NULL cluster, for all of them together.
CREATE TEMP TABLE IF NOT EXISTS signal_coverage (
    source TEXT NOT NULL,
    cluster TEXT,
    days INTEGER NOT NULL, -- of the period, with samples
    all_days INTEGER NOT NULL,
    last_time INTEGER NOT NULL, -- noon of the last day with samples
    -- NULL unless it covers under four fifths of the days, or none of the last three. Else words
    -- that follow the name of the samples.
    shortfall TEXT
);
DELETE FROM temp.signal_coverage;

WITH counted AS (
    SELECT source, c.cluster, count(DISTINCT CASE WHEN day >= first_day THEN day END) AS days,
        max(day) AS last_sample_day, last_job_day,
        max(0, coalesce(last_job_day - first_job_day + 1, 0)) AS job_days
    FROM period_days
    CROSS JOIN temp.selection AS s
    CROSS JOIN (SELECT cluster FROM temp.cluster_summary UNION SELECT NULL) AS c
    JOIN temp.signal_days AS d ON coalesce(d.cluster = coalesce(c.cluster, s.cluster), 1)
    GROUP BY source, c.cluster
)
INSERT INTO temp.signal_coverage
SELECT source, cluster, days, max(days, job_days), last_sample_day * 86400 + 43200,
    CASE
        WHEN days = 0 THEN 'stopped on ' || date(last_sample_day * 86400, 'unixepoch')
        WHEN days < 0.8 * job_days OR job_days > 0 AND last_sample_day <= last_job_day - 3
            THEN 'cover only ' || days || ' of ' || max(days, job_days) || ' days, the last on '
                || date(last_sample_day * 86400, 'unixepoch')
    END
FROM counted;

-- Of the nodes on which a cluster's jobs ran, how many took NFS snapshots in the period.
CREATE TEMP VIEW IF NOT EXISTS node_coverage AS
SELECT cluster, sum(is_sampled) AS nodes, count(*) AS all_nodes
FROM (
    SELECT cluster, host, max(is_sampled) AS is_sampled
    FROM (
        SELECT cluster, host, 0 AS is_sampled FROM temp.cluster_hosts
        UNION ALL
        SELECT cluster, host, 1
        FROM period_days
        CROSS JOIN sampled_hosts AS h
        WHERE EXISTS (SELECT 1 FROM nfs_days WHERE host = h.host AND day BETWEEN first_day AND last_day))
    GROUP BY cluster, host)
GROUP BY cluster;

-- For the pages: a row for each source of file-server load. Nodes are those of the selected clusters
-- that have any snapshot.
CREATE TEMP VIEW IF NOT EXISTS server_coverage AS
SELECT c.source, sum(n.nodes) AS nodes, sum(n.all_nodes) AS all_nodes, days, all_days, last_time
FROM temp.selection AS s
CROSS JOIN temp.signal_coverage AS c
LEFT JOIN node_coverage AS n ON c.source = 'nfs' AND n.nodes > 0 AND coalesce(n.cluster = s.cluster, 1)
WHERE c.cluster IS NULL AND c.source IN ('nfs', 'lustre', 'table')
GROUP BY c.source;
