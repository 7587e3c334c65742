-- title: Jobs hold GPUs and do not use them
-- explanation: GPUs are the scarcest thing on the cluster, and other jobs wait for them.
-- gain: Your jobs either run far faster on their GPUs, or start sooner without them.
-- unit: idle GPU-hours
-- cost: 20
-- needs: gpus gpu_use
-- fix: gpu-idle
-- setting: idle_pct 1 a job's GPUs are idle up to this use, in percent of one GPU
-- setting: min_gpu_hours 24 idle GPU-hours for a warning
-- warning: harm >= min_gpu_hours

-- part: findings
SELECT
    cluster,
    w.user,
    w.workload,
    w.gpu_idle_jobs AS jobs,
    w.gpu_idle_hours AS harm,
    c.production_queue AS fix_queue,
    some_jobs(w.gpu_idle_jobs, w.jobs, w.name) || ' held ' || counted(w.gpus, 'GPU')
    || ' with no use measured, for ' || counted(w.gpu_idle_hours, 'GPU-hour') || ' in all.'
        AS summary
FROM workload_summary AS w
JOIN cluster_summary AS c USING (cluster)
-- A monitor that cannot read a cluster's GPUs records zero for every job.
WHERE w.gpu_idle_jobs > 0 AND w.is_batch AND c.has_gpu_use;

-- part: judged
SELECT cluster, user, total(gpu_judged_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;
