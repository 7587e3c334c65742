-- What signals_prepare leaves for rules, queries and reports.

-- name: create
-- File-server load in the period. Only the node is filtered here: read selected_nfs_load.
CREATE TEMP TABLE IF NOT EXISTS nfs_load (
    cluster TEXT,
    user TEXT, -- NULL if unattributed
    mount TEXT NOT NULL,
    -- sole: the user was alone on the node, or the server named the user. shared: the user's part
    -- of a shared node's load, estimated by core-seconds. unattributed: no job was there.
    class TEXT NOT NULL,
    by_server INTEGER NOT NULL, -- from a per-user table, not from snapshots
    read_bytes INTEGER,
    write_bytes INTEGER,
    ops INTEGER,
    meta_ops INTEGER
);

-- Sole load in pieces: one node for as long as the same job is its oldest, or one row of a
-- per-user table. Small pieces of the first kind are left out.
CREATE TEMP TABLE IF NOT EXISTS nfs_spells (
    cluster TEXT,
    user TEXT NOT NULL,
    workload INTEGER, -- id of the table workloads, if there was just one
    host TEXT, -- NULL from a per-user table
    mount TEXT NOT NULL,
    seconds INTEGER NOT NULL,
    bytes REAL,
    ops REAL,
    meta_ops REAL,
    -- What the node sent just before or after, while no known job was on it.
    background_meta_ops_per_s REAL NOT NULL,
    background_bytes_per_s REAL NOT NULL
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
    WHERE (s.cluster IS NULL OR coalesce(l.cluster, s.cluster) = s.cluster)
      AND (s.user IS NULL OR l.user = s.user)
      AND (s.group_name IS NULL OR l.user IN selected_members)
    GROUP BY l.user, mount, class, by_server
)
GROUP BY user, mount, class
HAVING max(ops) > 0 OR max(meta_ops) > 0 OR max(read_bytes) > 0 OR max(write_bytes) > 0;

-- The names of the processes on login nodes, on the UTC days that the period touches.
CREATE TEMP VIEW IF NOT EXISTS seen_processes AS
SELECT p.cluster, p.user, p.name, nullif(max(p.host), '') AS host,
    min(p.day) * 86400 AS first_day_time, count(DISTINCT p.day) AS days
FROM temp.selection AS s
CROSS JOIN process_names AS p
WHERE p.day BETWEEN s.period_start / 86400 AND (s.period_end - 1) / 86400
  AND (s.node IS NULL OR hostlist_has(p.host, s.node))
GROUP BY p.user, p.name, p.cluster;

DELETE FROM temp.nfs_load;
DELETE FROM temp.nfs_spells;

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
    coalesce(r.end_time, r.start_time + w.wall_req_s, :until),
    r.workload,
    max(1, coalesce(r.cores, w.cores_req, 1) / max(1, coalesce(r.nodes, 1))),
    w.cluster,
    w.user,
    t.text
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
CROSS JOIN texts AS t ON t.id = r.hosts
WHERE (r.end_time > :from OR r.end_time IS NULL AND r.state = 2) AND r.start_time < :until;

-- name: add_total
INSERT INTO temp.nfs_load
VALUES (:cluster, :user, :mount, :class, 0, :read_bytes, :write_bytes, :ops, :meta_ops);

-- name: add_spell
INSERT INTO temp.nfs_spells
VALUES (:cluster, :user, :workload, :host, :mount, :seconds, :read_bytes + :write_bytes, :ops,
    :meta_ops, :background_meta_ops_per_s, :background_bytes_per_s);

-- name: add_server_reports
CREATE TEMP VIEW IF NOT EXISTS server_reports AS
SELECT
    l.*,
    min(end_time, period_end) - max(start_time, period_start) AS seconds,
    1.0 * (min(end_time, period_end) - max(start_time, period_start)) / (end_time - start_time)
    AS part
FROM temp.selection AS s
CROSS JOIN nfs_user_loads AS l
WHERE end_time > period_start AND start_time < period_end AND s.node IS NULL;

INSERT INTO temp.nfs_load
SELECT cluster, user, filesystem, 'sole', 1, round(sum(read_bytes * part)),
    round(sum(write_bytes * part)), round(sum(ops * part)), round(sum(meta_ops * part))
FROM server_reports
GROUP BY cluster, user, filesystem;

INSERT INTO temp.nfs_spells
SELECT coalesce(r.cluster, h.cluster), r.user, NULL, NULL, filesystem, seconds,
    (coalesce(read_bytes, 0) + coalesce(write_bytes, 0)) * part, ops * part, meta_ops * part, 0, 0
FROM server_reports AS r
LEFT JOIN home_clusters AS h ON h.user = r.user;
