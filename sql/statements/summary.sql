-- name: census
-- Gives no rows: count_run does the work.
SELECT 1 FROM runs WHERE end_time IS NULL AND :undated AND count_run(id, workload)
UNION ALL
SELECT 1 FROM runs
WHERE end_time >= :period_start AND end_time < :period_end AND count_run(id, workload);

-- name: workload
SELECT cluster, scheduler, queue, user, stem, hash, cores_req, gpus, mem_req_bytes, wall_req_s
FROM workloads
WHERE id = :id;

-- name: runs
-- Those of the period, or the one with :id.
SELECT
    id, number, task, origin, workload, context, state, flags, submit_time, held_s, start_time,
    end_time, wall_s, cpu_ms, lost_wall_s, cores, nodes, tasks, mem_peak_bytes, peak_basis,
    io_bytes, gpu_use_pct, workdir
FROM (
    SELECT * FROM runs WHERE id = :id
    UNION ALL
    SELECT * FROM runs WHERE :id IS NULL AND end_time IS NULL AND :undated
    UNION ALL
    SELECT * FROM runs WHERE :id IS NULL AND end_time >= :period_start AND end_time < :period_end
)
WHERE workload_is_wanted(workload)
  AND (:group IS NULL OR :group = (
        SELECT CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
        FROM contexts
        WHERE contexts.id = context
    ))
  AND (:node IS NULL OR hostlist_has((SELECT text FROM texts WHERE texts.id = hosts), :node));

-- name: context
SELECT
    CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END,
    account, qos, pe, resources, mem_resource
FROM contexts
WHERE id = :id;

-- name: details
SELECT
    printf('w%015x', w.hash),
    r.number || CASE
        WHEN r.task < 0 THEN ''
        WHEN w.scheduler <> 'slurm' THEN '.' || r.task
        WHEN r.flags & (1 << 13) THEN '+' || r.task
        ELSE '_' || r.task
    END,
    r.end_time,
    r.workdir,
    r.output_dir,
    r.log_dir,
    'Ask for ' || counted(:cores, 'core') || ', with the same total memory: ' || CASE :reason
        WHEN 'load' THEN 'that covers the busier runs'' load of ' || human_number(:usual_load) || '.'
        WHEN 'fewer' THEN 'that covers a load of ' || human_number(:high_load) || '.'
        ELSE 'that is the most that this site allows. Set the program''s number of threads to '
            || 'match, and check that the time limit is still enough.'
    END
FROM runs AS r
JOIN workloads AS w ON w.id = r.workload
WHERE r.id = :run;
