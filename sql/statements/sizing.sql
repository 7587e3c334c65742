-- name: workload
SELECT cluster, scheduler, user, queue, stem, cores_req, gpus, mem_req_bytes, wall_req_s
FROM workloads
WHERE id = :workload;

-- name: context
-- Always one row.
SELECT pe, mem_resource FROM (SELECT 1) LEFT JOIN contexts ON id = :context;

-- name: runs
-- The group and the node only mark runs, since they must leave the advice as it is.
-- analyze/sizing/sized_runs.c names what is visited.
SELECT 1
FROM (
    SELECT * FROM runs WHERE :undated AND end_time IS NULL
    UNION ALL
    SELECT * FROM runs WHERE NOT :undated AND end_time >= :period_start AND end_time < :period_end
)
WHERE workload % :parts = :part
  AND (coalesce(:cluster, :user) IS NULL OR +workload IN (
        SELECT id FROM workloads
        WHERE (:cluster IS NULL OR cluster = :cluster) AND (:user IS NULL OR user = :user)))
  AND visit(
    :visitor, workload, context, state, flags, end_time, wall_s, cpu_ms, cores, nodes,
    mem_peak_bytes, peak_basis, io_bytes,
    coalesce(submit_time, start_time, end_time - wall_s, end_time),
    CASE WHEN flags & flag('nextflow', 'snakemake') THEN CASE typeof(name)
        WHEN 'text' THEN name
        ELSE (SELECT coalesce(replace(stem, '#', name), stem) FROM workloads WHERE id = workload)
    END END,
    CASE WHEN coalesce(:group, :node) IS NULL THEN 1 ELSE
        (:group IS NULL OR :group = (
            SELECT CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
            FROM contexts WHERE id = context))
        AND (:node IS NULL OR hostlist_has((SELECT text FROM texts WHERE id = hosts), :node))
    END);

-- name: run_count
SELECT max(id) FROM runs;

-- name: memory_kill
-- A row if the cluster killed a run of the period for memory.
SELECT 1
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
WHERE (r.end_time >= :period_start AND r.end_time < :period_end OR :undated AND r.end_time IS NULL)
  AND (r.state = state('out_of_memory') OR r.flags & flag('hit_mem_limit'))
  AND w.cluster = :cluster
LIMIT 1;

-- name: is_surveyed
SELECT count(*) FROM sqlite_temp_master WHERE name = 'queue_shapes';

-- name: largest_node
-- NULL unless an inventory gives every node's size: the largest grant seen is no limit.
SELECT CASE WHEN count(mem_bytes) = count(*) AND NOT max(is_estimate) THEN max(mem_bytes) END
    AS mem_bytes
FROM temp.queue_shapes
WHERE cluster = :cluster AND queue IS :queue;

-- name: newest_end
SELECT max(end_time) AS end_time
FROM runs
WHERE end_time >= :period_start AND end_time < :period_end;

-- name: basis
-- Pruning moves the first end time.
SELECT printf('%d %d %d %s', :period_end,
    (SELECT min(end_time) FROM runs WHERE end_time >= :period_start),
    (SELECT sum(changes) FROM end_days
     WHERE day BETWEEN :period_start / 86400 AND (:period_end - 1) / 86400),
    :method) AS basis;

-- name: kept_basis
SELECT basis FROM sizing_weeks WHERE start_time = :period_start;

-- name: kept_tallies
SELECT cluster, user, tallies FROM sizing_tallies
WHERE :user IS NULL AND start_time = :period_start
UNION ALL
SELECT cluster, user, tallies FROM sizing_tallies
WHERE start_time = :period_start AND user = :user;

-- name: forget_tallies
DELETE FROM sizing_tallies WHERE start_time = :week_start;

-- name: keep_week
INSERT OR REPLACE INTO sizing_weeks VALUES (:week_start, :basis);

-- name: keep_tallies
INSERT INTO sizing_tallies VALUES (:week_start, coalesce(:cluster, ''), coalesce(:user, ''), :tallies);

-- name: kept_trial
SELECT cluster, need, advised_jobs, killed_jobs
FROM sizing_trials
WHERE start_time = :week_start AND basis = coalesce(:basis, basis);

-- name: forget_trial
DELETE FROM sizing_trials WHERE start_time = :week_start;

-- name: keep_trial
INSERT INTO sizing_trials
VALUES (:week_start, coalesce(:cluster, ''), :need, :basis, :advised_jobs, :killed_jobs);

-- name: replay_extent
SELECT
    (SELECT min(end_time) FROM runs WHERE end_time >= :period_start AND end_time < :period_end)
        AS first_end,
    (SELECT max(end_time) FROM runs WHERE end_time >= :period_start AND end_time < :period_end)
        AS last_end;
