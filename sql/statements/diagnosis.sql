-- Each row of temp.reviewed is explained by one of its runs, `telling_run`.

-- name: rows
SELECT rowid AS row FROM temp.reviewed WHERE cluster = :cluster AND user IS :user;

-- name: may_have_bad_node
-- Whether a kept finding names a node on which one of the runs ended badly.
SELECT 1
FROM temp.reviewed AS j
CROSS JOIN runs AS r ON r.id = j.telling_run
CROSS JOIN main.kept_findings AS f
WHERE j.cluster = :cluster AND j.user IS :user
  AND r.state NOT IN (state('pending'), state('running'), state('completed'))
  AND f.rule = 'bad-node' AND f.cluster = :cluster AND f.period_start = :period_start
  AND (j.jobs > 1 OR hostlist_has(j.hosts, f.path));

-- name: blame_bad_nodes
-- Among an array's failures, those on bad nodes are told if they are at least half.
WITH blamed AS (
    SELECT j.rowid AS row, count(*) AS jobs, max(b.run) AS run, b.node
    FROM temp.bad_node_runs AS b
    CROSS JOIN runs AS r ON r.id = b.run
    CROSS JOIN temp.reviewed AS j
        ON j.workload_id = r.workload AND j.origin = r.origin
        AND (j.jobs > 1 OR j.run = r.id)
    WHERE r.number = (SELECT number FROM temp.reviewed) AND j.cluster = :cluster AND j.user IS :user
      AND r.state <> state('completed')
    GROUP BY j.rowid
    HAVING 2 * count(*) >= j.telling_jobs + j.other_ill_jobs
)
UPDATE temp.reviewed
SET (telling_run, telling_jobs, other_ill_jobs, bad_node) = (
    SELECT run, jobs, max(telling_jobs + other_ill_jobs - jobs, 0), node
    FROM blamed
    WHERE row = reviewed.rowid)
WHERE rowid IN (SELECT row FROM blamed);

-- name: run
SELECT
    *,
    state = state('completed') AND cause = 0 AS is_well,
    state = state('pending') AND cause > 0 AS is_on_hold,
    state = state('running') AND reason = 'Suspended' AS is_suspended,
    restarts_in_place AND state = state('cancelled') AND cause_name NOT IN ('cancelled', 'policy')
        AS is_removed_on_hold,
    -- A reason that is one word is Slurm's, which the sentences give in their own places.
    CASE WHEN reason LIKE '% %' AND (restarts_in_place OR state <> state('pending'))
        THEN rtrim(reason, '.') END AS quote,
    CASE WHEN reason NOT LIKE '% %' THEN reason WHEN nodes = 1 THEN hosts END AS failed_node,
    flags & flag('hit_mem_limit') AND cause_name NOT IN ('out_of_memory', 'step_out_of_memory')
        AS hit_mem_limit,
    flags & flag('hit_time_limit') AND cause_name <> 'out_of_time' AS hit_time_limit,
    NULL AS like_jobs
FROM (
    SELECT
        job_id(w.scheduler, r.number, r.task, r.flags) AS job_id, w.user, r.state, r.cause, r.flags,
        r.exit_code, r.reason, r.ended_by, r.wall_s, r.nodes, w.wall_req_s, w.mem_req_bytes,
        (SELECT text FROM texts WHERE id = r.hosts) AS hosts,
        coalesce(end_cause(r.cause, r.state, r.exit_code, r.flags), '') AS cause_name,
        CASE WHEN r.state = state('completed') OR r.wall_s >= 600 THEN r.idle_nodes END
            AS idle_nodes,
        r.flags & flag('nodes_measured') AS nodes_measured,
        r.flags & flag('interactive') AS is_session,
        CASE WHEN r.wall_s >= 600 AND NOT r.flags & flag('wall_derived')
            AND NOT coalesce(r.gpu_use_pct > 1, 0) THEN r.cpu_ms / 1000.0 / r.wall_s END AS load,
        coalesce(r.cores, w.cores_req) AS cores,
        r.exit_code IS NOT NULL AS has_exit_code,
        r.exit_code > 128 AS is_signalled,
        coalesce(r.wall_s > 0, r.start_time IS NOT NULL) AS has_started,
        scheduler_trait(w.scheduler, 'title') AS scheduler,
        scheduler_trait(w.scheduler, 'restarts_in_place') AS restarts_in_place,
        j.bad_node, j.jobs, j.telling_jobs, j.other_ill_jobs, j.telling_jobs = 1 AS is_one,
        j.telling_jobs < j.jobs AS is_some, j.jobs > 1 AND j.telling_jobs = j.jobs AS is_all
    FROM temp.reviewed AS j
    CROSS JOIN runs AS r ON r.id = j.telling_run
    CROSS JOIN workloads AS w ON w.id = r.workload
    WHERE j.rowid = :row);

-- name: like_waits
-- Like jobs ran in its queue, on half to twice its cores, and with GPUs if it has any. A pending
-- job may name several queues.
SELECT
    CASE WHEN count(*) >= 3 THEN count(*) END AS like_jobs,
    nullif(quantile(wait_s, 0.5), 0) AS like_median_s,
    nullif(quantile(wait_s, 0.9), 0) AS like_long_s
FROM (
    SELECT max(start_time - submit_time - coalesce(held_s, 0), 0) AS wait_s
    FROM runs
    WHERE end_time IS NOT NULL AND start_time - submit_time IS NOT NULL
      AND +workload IN (
          SELECT other.id
          FROM temp.reviewed AS j
          CROSS JOIN workloads AS own ON own.id = j.workload_id
          CROSS JOIN workloads AS other ON other.cluster = own.cluster
          WHERE j.rowid = :row
            AND coalesce(instr(',' || own.queue || ',', ',' || other.queue || ','),
                         own.queue IS other.queue)
            AND coalesce(other.cores_req BETWEEN own.cores_req / 2.0 AND own.cores_req * 2, 1)
            AND (coalesce(other.gpus, 0) > 0) = (coalesce(own.gpus, 0) > 0))
    ORDER BY end_time DESC
    LIMIT 200);

-- name: may_be_of_slurm
SELECT NOT EXISTS (SELECT 1 FROM origins) OR EXISTS (SELECT 1 FROM origins WHERE scheduler = 'slurm');

-- name: set
UPDATE temp.reviewed SET diagnosis = :diagnosis, remedy = :remedy, cause = :cause WHERE rowid = :row;
