-- More fields of a job (core/job_fields.h), and the mending of what schema 1 let in.

ALTER TABLE runs ADD COLUMN raw_number INTEGER;
ALTER TABLE runs ADD COLUMN cause INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN reason TEXT;
ALTER TABLE runs ADD COLUMN ended_by TEXT;
ALTER TABLE runs ADD COLUMN billing INTEGER;
ALTER TABLE runs ADD COLUMN idle_nodes INTEGER;
ALTER TABLE runs ADD COLUMN gpu_use_basis INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN gpu_mem_peak_bytes INTEGER;
ALTER TABLE runs ADD COLUMN idle_gpus INTEGER;
ALTER TABLE runs ADD COLUMN readers_version INTEGER NOT NULL DEFAULT 1;

ALTER TABLE run_parts ADD COLUMN raw_number INTEGER;
ALTER TABLE run_parts ADD COLUMN cause INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run_parts ADD COLUMN reason TEXT;
ALTER TABLE run_parts ADD COLUMN ended_by TEXT;
ALTER TABLE run_parts ADD COLUMN billing INTEGER;
ALTER TABLE run_parts ADD COLUMN idle_nodes INTEGER;
ALTER TABLE run_parts ADD COLUMN gpu_use_basis INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run_parts ADD COLUMN gpu_mem_peak_bytes INTEGER;
ALTER TABLE run_parts ADD COLUMN idle_gpus INTEGER;
ALTER TABLE run_parts ADD COLUMN readers_version INTEGER NOT NULL DEFAULT 1;

ALTER TABLE contexts ADD COLUMN time_resource TEXT;
ALTER TABLE contexts ADD COLUMN gpu_type TEXT;

-- Slurm's figure is a peak, and HTCondor's a mean.
UPDATE runs
SET gpu_use_basis = 1 + (origin NOT IN (SELECT id FROM origins WHERE scheduler = 'slurm'))
WHERE gpu_use_pct IS NOT NULL;

UPDATE run_parts
SET gpu_use_basis = 1 + (origin NOT IN (SELECT id FROM origins WHERE scheduler = 'slurm'))
WHERE gpu_use_pct IS NOT NULL;

-- Interrupted runs without any date are now told apart by their usage: see run_stamp.
UPDATE runs
SET stamp = -1 - (max(coalesce(wall_s, 0), 0) % 99999989 * 1000003
                  + max(coalesce(cpu_ms, 0), 0) % 99999989) % 99999989
WHERE stamp IN (0, -1) AND coalesce(submit_time, start_time, end_time) IS NULL
  AND state IN (state('requeued'), state('preempted'), state('node_fail'));

UPDATE run_parts
SET stamp = -1 - (max(coalesce(wall_s, 0), 0) % 99999989 * 1000003
                  + max(coalesce(cpu_ms, 0), 0) % 99999989) % 99999989
WHERE stamp IN (0, -1) AND coalesce(submit_time, start_time, end_time) IS NULL
  AND state IN (state('requeued'), state('preempted'), state('node_fail'));

-- Records that ingest/jobs/impossible.c now rejects become rejects too. The present is no earlier
-- than the last load, so that a clock that is wrong today takes no job away.
CREATE TEMP TABLE horizon AS
SELECT max(CAST(strftime('%s', 'now') AS INTEGER), coalesce(max(time), 0)) + 2 * 86400 AS time
FROM loads;

CREATE TEMP TABLE impossible AS
SELECT * FROM (
    SELECT is_part, r.id, r.end_time, w.cluster, job_id(w.scheduler, number, task, flags) AS job_id,
        CASE
            WHEN last_time > (SELECT time FROM horizon) THEN 'is dated in the future'
            WHEN max(last_time - coalesce(start_time, last_time),
                     last_time - coalesce(end_time, last_time),
                     coalesce(wall_s, 0)) > 3650 * 86400
                THEN 'has times that lie more than ten years apart'
            WHEN max(coalesce(cores, 0), coalesce(cores_req, 0), coalesce(nodes, 0),
                     coalesce(gpus, 0)) > 1 << 24
                THEN 'has more cores, nodes or GPUs than any machine'
        END AS flaw
    FROM (
        SELECT *, max(coalesce(submit_time, 0), coalesce(start_time, 0), coalesce(end_time, 0))
            AS last_time
        FROM (
            SELECT 0 AS is_part, id, workload, number, task, flags, submit_time, start_time,
                end_time, wall_s, cores, nodes
            FROM runs
            UNION ALL
            SELECT 1, id, workload, number, task, flags, submit_time, start_time, end_time, wall_s,
                cores, nodes
            FROM run_parts)) AS r
    JOIN workloads AS w ON w.id = r.workload)
WHERE flaw IS NOT NULL;

INSERT INTO rejects (fingerprint, time, file, line, reason)
SELECT 0, strftime('%s', 'now'), 'an earlier load of ' || cluster, 0,
    'job ' || job_id || ' ' || flaw
FROM impossible
WHERE NOT is_part;

UPDATE end_days SET changes = changes + 1 WHERE day IN (SELECT end_time / 86400 FROM impossible);
DELETE FROM runs WHERE id IN (SELECT id FROM impossible WHERE NOT is_part);
DELETE FROM run_parts WHERE id IN (SELECT id FROM impossible WHERE is_part);

-- What was concluded about the month of such a job.
DELETE FROM kept_findings WHERE period_start > (SELECT time FROM horizon);
DELETE FROM past_periods WHERE period_start > (SELECT time FROM horizon);
DELETE FROM past_totals WHERE period_start > (SELECT time FROM horizon);

DROP TABLE impossible;
DROP TABLE horizon;

DROP VIEW jobs;

CREATE VIEW jobs AS
SELECT
    w.cluster,
    w.scheduler,
    r.number || CASE
        WHEN r.task < 0 THEN ''
        WHEN w.scheduler <> 'slurm' THEN '.' || r.task
        WHEN r.flags & (1 << 13) THEN '+' || r.task
        ELSE '_' || r.task
    END AS job_id,
    r.number AS job_number,
    w.user,
    (SELECT group_name FROM contexts WHERE id = r.context) AS group_name,
    (SELECT account FROM contexts WHERE id = r.context) AS account,
    w.queue,
    (SELECT qos FROM contexts WHERE id = r.context) AS qos,
    CASE typeof(r.name)
        WHEN 'integer' THEN replace(w.stem, '#', r.name)
        ELSE coalesce(r.name, w.stem)
    END AS name,
    (SELECT text FROM texts WHERE id = r.hosts) AS hosts,
    (SELECT text FROM texts WHERE id = r.workdir) || coalesce(r.workdir_rest, '') AS workdir,
    printf('w%015x', w.hash) AS workload,
    CASE r.state
        WHEN 1 THEN 'pending'
        WHEN 2 THEN 'running'
        WHEN 3 THEN 'completed'
        WHEN 4 THEN 'failed'
        WHEN 5 THEN 'cancelled'
        WHEN 6 THEN 'timeout'
        WHEN 7 THEN 'out_of_memory'
        WHEN 8 THEN 'requeued'
        WHEN 9 THEN 'preempted'
        WHEN 10 THEN 'node_fail'
    END AS state,
    r.exit_code,
    r.submit_time,
    r.start_time,
    r.end_time,
    r.wall_s,
    w.wall_req_s,
    r.cpu_ms / 1000.0 AS cpu_s,
    r.cpu_ms / 1000.0 / nullif(r.wall_s, 0) AS load,
    coalesce(r.cores, w.cores_req) AS cores,
    r.nodes,
    -- A site that does not account GPUs shows none, even in its GPU queues.
    CASE WHEN w.gpus = 0 AND w.queue LIKE '%gpu%'
        AND w.cluster NOT IN (SELECT cluster FROM workloads WHERE gpus > 0) THEN NULL
        ELSE w.gpus
    END AS gpus,
    w.mem_req_bytes,
    r.mem_peak_bytes,
    r.io_bytes,
    w.cores_req,
    max(r.start_time - r.submit_time - coalesce(r.held_s, 0), 0) AS wait_s,
    r.gpu_use_pct,
    (SELECT nullif(schedd, '') FROM origins WHERE id = r.origin) AS schedd,
    (SELECT gpu_type FROM contexts WHERE id = r.context) AS gpu_type,
    r.gpu_mem_peak_bytes,
    CASE WHEN r.gpu_use_pct IS NULL THEN NULL WHEN r.gpu_use_basis = 1 THEN 'peak' ELSE 'mean' END
        AS gpu_use_basis,
    r.billing
FROM runs AS r
JOIN workloads AS w ON w.id = r.workload;
