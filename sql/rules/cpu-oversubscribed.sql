-- title: Jobs use more cores than they ask for
-- explanation: A job that runs more threads than it has cores slows itself, and every other job
--   on its node.
-- gain: Your jobs get the cores they need to themselves, and run at a steady speed.
-- unit: excess core-hours
-- cost: 10
-- needs: cpu cores
-- fix: request
-- advises: cores
-- setting: ratio 1.1 the load must pass the cores granted by this factor
-- setting: margin_cores 0.25 and by this many cores
-- setting: min_core_hours 24 excess core-hours for a warning
-- warning: harm >= min_core_hours

-- part: findings
SELECT
    cluster,
    user,
    workload,
    overloaded_jobs AS jobs,
    excess_core_hours AS harm,
    some_jobs(overloaded_jobs, jobs, name) || ' kept about ' || counted(overloaded_load, 'core')
    || ' busy with ' || cores || ' granted, taking ' || counted(excess_core_hours, 'core-hour')
    || ' from other jobs.' || coalesce(' ' || cores_basis, '') AS summary
FROM workload_summary
WHERE overloaded_jobs > 0;

-- part: judged
SELECT cluster, user, total(sampled_core_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;

-- part: blind
SELECT
    cluster,
    'this cluster appears to confine jobs to their CPUs, so oversubscription cannot be seen'
    AS reason,
    'none in job records: a confined job with too many threads slows only itself' AS cure
FROM cluster_summary
WHERE confines_cpus;
