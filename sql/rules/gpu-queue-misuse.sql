-- title: Jobs without GPUs run in a GPU queue
-- explanation: They take the cores and memory that GPU jobs need, and so leave GPUs idle.
-- gain: Your jobs can use the many nodes without GPUs.
-- unit: core-hours
-- cost: 2
-- needs: queue gpus
-- fix: gpu-queue
-- setting: min_core_hours 100 core-hours for a warning
-- warning: harm >= min_core_hours

-- part: findings
SELECT
    cluster,
    w.user,
    w.workload,
    w.started_jobs AS jobs,
    w.core_hours AS harm,
    c.production_queue AS fix_queue,
    some_jobs(w.started_jobs, w.jobs, w.name) || ' ran in the GPU queue ' || w.queue
    || ' without asking for a GPU, for ' || counted(w.core_hours, 'core-hour') || '.' AS summary
FROM workload_summary AS w
JOIN cluster_summary AS c USING (cluster)
WHERE w.queue_kind = 'gpu' AND w.gpus = 0 AND w.core_hours > 0 AND w.is_batch AND c.has_gpus;

-- part: judged
SELECT cluster, user, total(core_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;
