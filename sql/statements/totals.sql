-- name: add
-- {table} is day_totals or counted_totals.
INSERT INTO {table} (
    day_time, cluster, user, group_name, account, queue, gpu_type, jobs, failed_jobs, memory_kills,
    core_jobs, core_s, measured_core_s, cpu_ms, gpu_jobs, gpu_s, billing_jobs, billing_s, mib_s,
    measured_mib_s, used_mib_s, shared_mib_s)
VALUES (
    :day_time, :cluster, :user, :group_name, :account, :queue, :gpu_type, :jobs, :failed_jobs,
    :memory_kills, :core_jobs, :core_s, :measured_core_s, :cpu_ms, :gpu_jobs, :gpu_s, :billing_jobs,
    :billing_s, :mib_s, :measured_mib_s, :used_mib_s, :shared_mib_s)
ON CONFLICT (day_time, cluster, user, group_name, account, queue, gpu_type) DO UPDATE SET
    jobs = jobs + :jobs, failed_jobs = failed_jobs + :failed_jobs,
    memory_kills = memory_kills + :memory_kills, core_jobs = core_jobs + :core_jobs,
    core_s = core_s + :core_s, measured_core_s = measured_core_s + :measured_core_s,
    cpu_ms = cpu_ms + :cpu_ms, gpu_jobs = gpu_jobs + :gpu_jobs, gpu_s = gpu_s + :gpu_s,
    billing_jobs = billing_jobs + :billing_jobs, billing_s = billing_s + :billing_s,
    mib_s = mib_s + :mib_s, measured_mib_s = measured_mib_s + :measured_mib_s,
    used_mib_s = used_mib_s + :used_mib_s, shared_mib_s = shared_mib_s + :shared_mib_s;

-- name: runs
SELECT
    w.scheduler, w.cluster, w.user, c.group_name AS "group", c.account, w.queue, c.gpu_type,
    r.state, r.flags, r.end_time, w.cores_req, r.cores, w.gpus, r.billing, r.wall_s, r.cpu_ms,
    r.io_bytes, w.mem_req_bytes, r.mem_peak_bytes, r.peak_basis
FROM (
    SELECT * FROM runs WHERE end_time >= :start AND end_time < :end
    UNION ALL
    SELECT * FROM runs WHERE end_time IS NULL AND :start IS NULL
) AS r
CROSS JOIN workloads AS w ON w.id = r.workload
CROSS JOIN contexts AS c ON c.id = r.context
WHERE :node IS NULL OR hostlist_has((SELECT text FROM texts WHERE id = r.hosts), :node);

-- name: first_end
SELECT min(end_time) FROM runs WHERE end_time >= :start;

-- name: count_runs
SELECT count(*) FROM runs WHERE end_time >= :start AND end_time < :end;

-- name: is_kept
SELECT count(*) FROM total_days WHERE day_time = :start AND end_time = :end AND version = :version;

-- name: keep_day
INSERT OR REPLACE INTO total_days (day_time, end_time, version) VALUES (:start, :end, :version);

-- name: drop_empty_rows
DELETE FROM day_totals WHERE day_time = :start AND jobs = 0;

-- name: forget_rows
DELETE FROM day_totals
WHERE day_time IN (SELECT day_time FROM total_days WHERE day_time < :end AND end_time > :start);

-- name: forget_days
DELETE FROM total_days WHERE day_time < :end AND end_time > :start;

-- name: begin
SAVEPOINT totals;

-- name: end
RELEASE totals;

-- name: create
-- The kept days that serve, and the totals that were added up from runs for the rest.
CREATE TEMP TABLE IF NOT EXISTS used_days (day_time INTEGER PRIMARY KEY);
CREATE TEMP TABLE IF NOT EXISTS counted_totals AS SELECT * FROM day_totals WHERE 0;
CREATE UNIQUE INDEX IF NOT EXISTS temp.counted_totals_by_key
    ON counted_totals (day_time, cluster, user, group_name, account, queue, gpu_type);

CREATE TEMP TABLE IF NOT EXISTS usage_filter (
    cluster TEXT,
    user TEXT,
    group_name TEXT,
    group_by TEXT
);

DELETE FROM temp.used_days;
DELETE FROM temp.counted_totals;
DELETE FROM temp.usage_filter;

CREATE TEMP VIEW IF NOT EXISTS period_totals AS
SELECT t.* FROM used_days AS d CROSS JOIN day_totals AS t ON t.day_time = d.day_time
UNION ALL
SELECT * FROM counted_totals;

-- A row for each day, user, group, account, queue and GPU type. Unknown figures are NULL. Money is
-- cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours).
CREATE TEMP VIEW IF NOT EXISTS day_usage AS
SELECT
    t.day_time, -- the midnight before the runs' end; NULL for those with no end
    t.cluster,
    nullif(t.user, '') AS user,
    nullif(CASE WHEN f.group_by = 'account' OR t.group_name = '' THEN t.account
                ELSE t.group_name END, '') AS group_name,
    nullif(t.account, '') AS account,
    nullif(t.queue, '') AS queue,
    nullif(t.gpu_type, '') AS gpu_type,
    CAST(t.jobs AS INTEGER) AS jobs,
    CAST(t.failed_jobs AS INTEGER) AS failed_jobs,
    CASE WHEN t.core_jobs > 0 THEN t.core_s / 3600 END AS core_hours,
    CASE WHEN t.gpu_jobs > 0 THEN t.gpu_s / 3600 END AS gpu_hours,
    CASE WHEN t.billing_jobs > 0 THEN t.billing_s / 3600 END AS billing_hours,
    nullif(t.mib_s, 0) / 1024 / 3600 AS gib_hours,
    t.measured_core_s / 3600 AS measured_core_hours,
    t.cpu_ms / 1000 / 3600 AS cpu_hours,
    t.measured_mib_s / 1024 / 3600 AS measured_gib_hours,
    (t.used_mib_s - CASE
        WHEN t.shared_mib_s > 0
            AND t.cluster IN (SELECT cluster FROM period_totals WHERE memory_kills > 0)
        THEN t.shared_mib_s ELSE 0
    END) / 1024 / 3600 AS used_gib_hours
FROM usage_filter AS f
CROSS JOIN period_totals AS t
WHERE (f.cluster IS NULL OR t.cluster = f.cluster)
  AND (f.user IS NULL OR t.user = f.user)
  AND (f.group_name IS NULL OR f.group_name = CASE
        WHEN f.group_by = 'account' OR t.group_name = '' THEN t.account ELSE t.group_name END);

-- name: use_day
INSERT INTO temp.used_days VALUES (:start);

-- name: select
INSERT INTO temp.usage_filter VALUES (:cluster, :user, :group, :group_by);
