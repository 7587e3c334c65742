-- What signals_prepare leaves for rules, queries and reports.

-- name: begin
-- Takes no write lock: only TEMP tables are written.
BEGIN DEFERRED;

-- name: stand_in_for_summaries
-- The little that the views below use of an analysis. Only --cluster, --group or a per-user table
-- makes them read any job.
CREATE TEMP VIEW user_summary AS
SELECT cluster, user, count(*) AS jobs FROM selected_jobs GROUP BY cluster, user;
CREATE TEMP VIEW member_summary AS SELECT DISTINCT user, grouping AS group_name FROM selected_jobs;
CREATE TEMP VIEW cluster_summary AS SELECT DISTINCT cluster FROM origins;

-- name: create
-- File-server load in the period. Only the node is filtered here: read selected_nfs_load.
CREATE TEMP TABLE IF NOT EXISTS nfs_load (
    cluster TEXT,
    user TEXT, -- NULL if unattributed
    mount TEXT NOT NULL,
    -- sole: the user was alone on the node, or the server named the user. shared: the user's part
    -- of a shared node's load, estimated by core-seconds. unattributed: no job was there.
    class TEXT NOT NULL,
    by_server INTEGER NOT NULL, -- from Lustre or a per-user table, not from snapshots
    read_bytes INTEGER,
    write_bytes INTEGER,
    ops INTEGER,
    meta_ops INTEGER
);

-- Sole load in pieces: one node for as long as the same job is its oldest, one hour of a job
-- on Lustre, or one row of a per-user table. Small pieces of the first two kinds are left out.
CREATE TEMP TABLE IF NOT EXISTS nfs_spells (
    cluster TEXT,
    user TEXT NOT NULL,
    workload INTEGER, -- id of the table workloads, if there was just one
    host TEXT, -- NULL unless from snapshots
    mount TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    bytes REAL,
    ops REAL,
    meta_ops REAL,
    -- What the node sent just before or after, while no known job was on it.
    background_meta_ops_per_s REAL NOT NULL,
    background_bytes_per_s REAL NOT NULL,
    source TEXT NOT NULL, -- nfs, lustre or table
    run INTEGER, -- id of the table runs: the job, or the node's oldest
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    nodes REAL NOT NULL
);

-- The nodes on which each cluster's jobs ran, if any sample bears on the period.
CREATE TEMP TABLE IF NOT EXISTS cluster_hosts (
    host TEXT NOT NULL,
    cluster TEXT NOT NULL,
    PRIMARY KEY (host, cluster)
);

-- Each file server's load in equal bins of time. A bin with no row was not sampled. This and the
-- next two are empty when a user or a group is selected.
CREATE TEMP TABLE IF NOT EXISTS server_load (
    server TEXT NOT NULL, -- an NFS server, a Lustre file system, or the source of a per-user table
    measure TEXT NOT NULL, -- operations (on metadata) or bytes
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    place INTEGER NOT NULL, -- 1 to 5 for the period's leading users, 6 for others, 7 for unattributed
    kind TEXT NOT NULL, -- user, others or unattributed
    user TEXT,
    per_s REAL NOT NULL
);

CREATE TEMP TABLE IF NOT EXISTS server_peaks (
    server TEXT NOT NULL,
    measure TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    per_s REAL NOT NULL,
    usual_per_s REAL NOT NULL -- the median of the sampled bins
);

-- At each peak, the users with most load, then the others with most jobs running.
CREATE TEMP TABLE IF NOT EXISTS server_peak_users (
    server TEXT NOT NULL,
    measure TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    place INTEGER NOT NULL,
    user TEXT NOT NULL,
    share_pct REAL, -- NULL if none of the load is known to be theirs
    evidence TEXT NOT NULL, -- measured, if most of their part was; else estimated
    running_jobs INTEGER NOT NULL
);

-- Where each user runs most, for evidence that names no cluster.
CREATE TEMP VIEW IF NOT EXISTS home_clusters AS
SELECT user, cluster, max(jobs) AS jobs
FROM temp.user_summary
GROUP BY user;

-- With --cluster, the users who have jobs, but none there in the period.
CREATE TEMP VIEW IF NOT EXISTS strangers AS
SELECT DISTINCT w.user
FROM temp.selection AS s
CROSS JOIN workloads AS w
WHERE s.cluster IS NOT NULL AND w.user IS NOT NULL
  AND w.user NOT IN (SELECT user FROM temp.user_summary WHERE user IS NOT NULL);

-- The users that the filters select, for evidence that names no group.
CREATE TEMP VIEW IF NOT EXISTS selected_members AS
SELECT DISTINCT m.user
FROM temp.selection AS s
JOIN temp.member_summary AS m ON m.group_name = s.group_name;

-- A row per user, mount and class. Snapshots and a per-user table may have seen the same load, so
-- the larger of the two stands for it.
CREATE TEMP VIEW IF NOT EXISTS selected_nfs_load AS
SELECT user, mount, class, max(read_bytes) AS read_bytes, max(write_bytes) AS write_bytes,
    max(ops) AS ops, max(meta_ops) AS meta_ops
FROM (
    SELECT l.user, mount, class, sum(read_bytes) AS read_bytes, sum(write_bytes) AS write_bytes,
        sum(ops) AS ops, sum(meta_ops) AS meta_ops
    FROM temp.selection AS s
    CROSS JOIN temp.nfs_load AS l
    WHERE (s.cluster IS NULL OR l.cluster = s.cluster
           OR l.cluster IS NULL AND (l.user IS NULL OR l.user NOT IN strangers))
      AND (s.user IS NULL OR l.user = s.user)
      AND (s.group_name IS NULL OR l.user IN selected_members)
    GROUP BY l.user, mount, class, by_server
)
GROUP BY user, mount, class
HAVING max(ops) > 0 OR max(meta_ops) > 0 OR max(read_bytes) > 0 OR max(write_bytes) > 0;

-- Users whose load on a file server is only estimated, for the admins: their part of shared nodes,
-- and the I/O of their jobs, which may not have gone to a file server at all.
CREATE TEMP VIEW IF NOT EXISTS server_suspects AS
SELECT l.cluster, l.user, mount, 'their part of shared nodes, by core-seconds' AS basis,
    sum(read_bytes + write_bytes) AS bytes, sum(meta_ops) AS meta_ops
FROM temp.selection AS s
CROSS JOIN temp.nfs_load AS l
WHERE class = 'shared' AND l.user IS NOT NULL AND coalesce(l.cluster = s.cluster, 1)
GROUP BY l.cluster, l.user, mount
HAVING sum(read_bytes + write_bytes) >= 1 << 30 OR sum(meta_ops) >= 100000
UNION ALL
SELECT f.cluster, f.user, f.path, 'the I/O that the scheduler counted for their jobs',
    sum((SELECT io_bytes FROM temp.workload_summary WHERE workload = f.workload)), NULL
FROM temp.findings AS f
WHERE f.rule = 'nfs-heavy' AND f.evidence = 'estimated'
GROUP BY f.cluster, f.user, f.path;

CREATE TEMP VIEW IF NOT EXISTS server_reports AS
SELECT
    l.*,
    max(start_time, period_start) AS first_time,
    min(end_time, period_end) AS last_time,
    1.0 * (min(end_time, period_end) - max(start_time, period_start)) / (end_time - start_time)
    AS part
FROM temp.selection AS s
CROSS JOIN nfs_user_loads AS l
WHERE end_time > period_start AND start_time < period_end AND s.node IS NULL
  AND (s.cluster IS NULL OR l.cluster = s.cluster OR l.cluster IS NULL AND l.user NOT IN strangers);

-- The names of the processes on login nodes, on the UTC days that the period touches.
CREATE TEMP VIEW IF NOT EXISTS seen_processes AS
SELECT p.cluster, p.user, p.name, count(DISTINCT p.day) AS days
FROM temp.selection AS s
CROSS JOIN process_names AS p
WHERE p.day BETWEEN s.period_start / 86400 AND (s.period_end - 1) / 86400
  AND (s.node IS NULL OR hostlist_has(p.host, s.node))
GROUP BY p.user, p.name, p.cluster;

DELETE FROM temp.nfs_load;
DELETE FROM temp.nfs_spells;
DELETE FROM temp.cluster_hosts;
DELETE FROM temp.server_load;
DELETE FROM temp.server_peaks;
DELETE FROM temp.server_peak_users;

-- name: sampled_span
-- A Lustre entry can have begun, and an interval between snapshots lie, outside the period's samples.
SELECT min(first_time) AS first_time, max(last_time) AS last_time
FROM (
    SELECT
        (SELECT first_time FROM nfs_days WHERE host = b.host ORDER BY day LIMIT 1) AS first_time,
        (SELECT last_time FROM nfs_days WHERE host = b.host ORDER BY day DESC LIMIT 1) AS last_time
    FROM (SELECT DISTINCT host FROM nfs_boots WHERE :node IS NULL OR hostlist_has(host, :node)) AS b
    UNION ALL
    SELECT
        (SELECT min(active_time) FROM lustre_samples) - 86400,
        (SELECT max(active_time) FROM lustre_samples)
    UNION ALL
    SELECT min(first_time), max(last_time) FROM server_reports)
WHERE first_time < :period_end AND last_time >= :period_start;

-- name: hosts
SELECT DISTINCT host
FROM nfs_boots AS b
WHERE (:node IS NULL OR hostlist_has(host, :node))
  AND EXISTS (SELECT 1 FROM nfs_days WHERE host = b.host AND day >= :period_start / 86400)
  AND EXISTS (SELECT 1 FROM nfs_days WHERE host = b.host AND day <= :period_end / 86400);

-- name: mounts
SELECT id, server, export, path FROM nfs_mounts;

-- name: named_boots
SELECT id, cluster FROM nfs_boots WHERE cluster IS NOT NULL;

-- name: days
-- With the day on each side, which holds the other end of an interval that crosses midnight.
SELECT samples
FROM nfs_days
WHERE host = :host
  AND day >= coalesce(
      (SELECT max(day) FROM nfs_days WHERE host = :host AND day < :period_start / 86400), 0)
  AND day <= coalesce(
      (SELECT min(day) FROM nfs_days WHERE host = :host AND day > :period_end / 86400),
      :period_end / 86400)
ORDER BY day;

-- name: stays
-- A job that was last seen running is taken to go on, up to its time limit.
SELECT
    r.start_time,
    coalesce(r.end_time, r.start_time + w.wall_req_s, min(:until, 1 << 40)) AS end_time,
    r.id AS run,
    coalesce(r.raw_number, r.number) AS number,
    r.workload,
    max(1, coalesce(r.nodes, 1)) AS nodes,
    max(1, coalesce(r.cores, w.cores_req, 1) / max(1, coalesce(r.nodes, 1))) AS cores,
    w.cluster,
    w.user,
    t.text AS hosts
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
LEFT JOIN texts AS t ON t.id = r.hosts
WHERE (r.end_time > :from OR r.end_time IS NULL AND r.state = state('running'))
  AND r.start_time < :until;

-- name: lustre_samples
SELECT active_time, target, job, target || ' ' || job AS entry, start_time, first_listed,
    last_listed, ops, meta_ops, read_bytes, write_bytes, follows, t.filesystem, t.cluster
FROM lustre_samples AS s
CROSS JOIN lustre_targets AS t ON t.id = s.target
WHERE active_time >= :from AND active_time < :until
ORDER BY active_time;

-- name: lustre_listed_between
SELECT 1 FROM lustre_listings WHERE target = :target AND time > :after AND time < :before;

-- name: server_reports
SELECT coalesce(nullif(source, ''), filesystem) || ' (its own figures)' AS server, user, start_time,
    end_time, coalesce(meta_ops, ops, 0) AS operations,
    coalesce(read_bytes, 0) + coalesce(write_bytes, 0) AS bytes
FROM server_reports;

-- name: add_total
INSERT INTO temp.nfs_load
VALUES (
    :cluster, :user, :mount, :class, :source <> 'nfs', :read_bytes, :write_bytes, :ops, :meta_ops);

-- name: add_spell
INSERT INTO temp.nfs_spells
VALUES (
    :cluster, :user, :workload, :host, :mount, :seconds, :read_bytes + :write_bytes, :ops, :meta_ops,
    :background_meta_ops_per_s, :background_bytes_per_s, :source, :run, :start_time, :end_time,
    :nodes);

-- name: add_cluster_host
INSERT INTO temp.cluster_hosts VALUES (:host, :cluster);

-- name: add_server_load
INSERT INTO temp.server_load
VALUES (:server, :measure, :start_time, :end_time, :place, :kind, :user, :per_s);

-- name: add_peak
INSERT INTO temp.server_peaks
VALUES (:server, :measure, :start_time, :end_time, :per_s, :usual_per_s);

-- name: add_peak_user
INSERT INTO temp.server_peak_users
VALUES (:server, :measure, :start_time, :place, :user, :share_pct, :evidence, :running_jobs);

-- name: add_server_reports
INSERT INTO temp.nfs_load
SELECT cluster, user, filesystem, 'sole', 1, round(sum(read_bytes * part)),
    round(sum(write_bytes * part)), round(sum(ops * part)), round(sum(meta_ops * part))
FROM server_reports
GROUP BY cluster, user, filesystem;

INSERT INTO temp.nfs_spells
SELECT coalesce(r.cluster, h.cluster), r.user, NULL, NULL, filesystem, last_time - first_time,
    (coalesce(read_bytes, 0) + coalesce(write_bytes, 0)) * part, ops * part, meta_ops * part, 0, 0,
    'table', NULL, first_time, last_time, 1
FROM server_reports AS r
LEFT JOIN home_clusters AS h ON h.user = r.user;
