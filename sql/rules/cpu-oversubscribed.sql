-- title: Jobs use more cores than they ask for
-- explanation: A job that runs more threads than it has cores slows itself, and every other job
--   on its node.
-- gain: Your jobs get the cores they need to themselves, and run at a steady speed.
-- unit: excess core-hours
-- cost: 10
-- needs: cpu cores
-- shows: cpu
-- fix: request
-- advises: cores
-- setting: ratio 1.1 the load must pass the cores granted by this factor
-- setting: margin_cores 0.25 and by this many cores
-- setting: min_core_hours 24 excess core-hours for a warning
-- warning: harm >= min_core_hours

-- part: findings
SELECT
    w.cluster,
    w.user,
    w.workload,
    count(*) AS jobs,
    total((r.load - r.cores) * r.hours) AS harm,
    these_runs(r.run, (r.load - r.cores) * r.hours) AS runs,
    cost(w.cluster, w.queue, NULL, total((r.load - r.cores) * r.hours), NULL, NULL, NULL) AS price,
    some_jobs(count(*), w.jobs, w.name) || ' kept about ' || counted(avg(r.load), 'core')
    || ' busy with ' || max(r.cores) || ' granted, taking '
    || counted(total((r.load - r.cores) * r.hours), 'core-hour') || ' from other jobs.'
    || coalesce(' ' || w.cores_basis, '') AS summary
FROM workload_shares AS w
JOIN measured_runs AS r ON r.workload_id = w.id
WHERE w.load_max > w.least_cores * setting('ratio', w.cluster, w.queue)
  AND r.cores > 0 AND r.load > r.cores * setting('ratio', w.cluster, w.queue)
  AND r.load > r.cores + setting('margin_cores', w.cluster, w.queue)
  AND NOT doubted(r.cpu_doubts, 'too-short') AND NOT r.flags & flag('exclusive')
GROUP BY w.id;

-- part: judged
SELECT cluster, user, sampled_core_hours AS judged FROM user_summary;

-- part: blind
SELECT
    cluster,
    'this cluster appears to confine jobs to their CPUs, so oversubscription cannot be seen'
    AS reason,
    'Nothing needs doing: a confined job with too many threads slows only itself.' AS cure
FROM cluster_summary
WHERE confines_cpus
  AND cluster NOT IN (SELECT cluster FROM workload_summary WHERE overloaded_jobs > 0);
