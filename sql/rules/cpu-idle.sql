-- title: Jobs leave most of their cores idle
-- explanation: Cores that a job holds and does not use are lost to everyone, and count against
--   your share.
-- gain: Smaller jobs start sooner, and cost you less of your share.
-- unit: idle core-hours
-- needs: cpu cores
-- fix: request
-- advises: cores
-- setting: ratio 0.5 the load must stay under this share of the cores asked for
-- setting: min_cores 2 narrower jobs are not judged
-- setting: gib_per_core 8 a job that needs this much memory for each core advised keeps its cores
-- setting: min_core_hours 500 idle core-hours for a warning, if they are also
-- setting: min_share_pct 25 this share of the user's core-hours
-- setting: many_core_hours 10000 or this many, whatever their share
-- warning: harm >= min_core_hours, share_pct >= min_share_pct
-- warning: harm >= many_core_hours

-- part: findings
SELECT
    cluster,
    user,
    workload,
    underloaded_jobs AS jobs,
    underloaded_core_hours AS harm,
    100 * underloaded_core_hours / (
        SELECT core_hours FROM user_summary WHERE user IS w.user AND cluster = w.cluster
    ) AS share_pct,
    some_jobs(underloaded_jobs, jobs, name) || ' asked for ' || counted(cores_req, 'core')
    || ' and kept about ' || human_number(underloaded_load) || ' busy, leaving '
    || counted(underloaded_core_hours, 'core-hour') || ' idle. '
    || coalesce(cores_basis, 'Check that the program is told to use all its cores.') AS summary
FROM workload_summary AS w
WHERE underloaded_jobs > 0 AND is_batch;

-- part: judged
SELECT cluster, user, total(cpu_judged_core_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;
