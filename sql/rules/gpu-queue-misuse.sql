-- title: Jobs without GPUs run in a GPU queue
-- explanation: They take the cores and memory that GPU jobs need, and so leave GPUs idle.
-- gain: Your jobs can use the many nodes without GPUs.
-- unit: core-hours
-- cost: 2
-- needs: queue gpus
-- priced: held
-- shows: cpu
-- fix: gpu-queue
-- setting: min_core_hours 100 core-hours for a warning
-- warning: harm >= min_core_hours

-- part: findings
SELECT
    cluster,
    w.user,
    w.workload,
    count(*) AS jobs,
    total(r.core_hours) AS harm,
    these_runs(r.run, r.core_hours) AS runs,
    c.production_queue AS fix_queue,
    some_jobs(count(*), w.jobs, w.name) || ' ran in the GPU queue ' || w.queue
    || ' without asking for a GPU, for ' || counted(total(r.core_hours), 'core-hour') || '.'
        AS summary
FROM workload_shares AS w
JOIN cluster_summary AS c USING (cluster)
JOIN measured_runs AS r ON r.workload_id = w.id
WHERE w.queue_kind = 'gpu' AND w.gpus = 0 AND w.is_batch
  -- A run's count is unknown, not 0, if it shared a GPU or the cluster did not yet account them.
  AND r.gpus = 0 AND r.core_hours > 0
GROUP BY w.id;

-- part: judged
SELECT cluster, user, core_hours AS judged FROM user_summary;
