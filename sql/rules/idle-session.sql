-- title: Interactive sessions hold much and do next to nothing
-- explanation: A session keeps all that it asked for until it is ended, even with the browser or the
--   terminal closed.
-- gain: Small sessions start at once, and take far less of your share.
-- unit: core-hours' worth of idle cores and GPUs
-- needs: cpu cores
-- covers: cpu gpu memory
-- fix: session
-- setting: ratio 0.1 a session is idle if it uses less than this share of its GPUs or else its cores
-- setting: min_cores 4 a smaller session without a GPU is not judged
-- setting: min_hours 1 nor is a shorter one
-- setting: gpu_weight 20 the core-hours that a GPU-hour counts as
-- setting: min_core_hours 1000 idle core-hours for a warning
-- setting: min_gpu_hours 50 or idle GPU-hours
-- warning: idle_core_hours >= min_core_hours
-- warning: idle_gpu_hours >= min_gpu_hours

-- part: findings
WITH
sessions AS (
    SELECT
        w.id AS share,
        r.*,
        -- Unmeasured GPUs are taken for idle only if hardly any CPU time can have fed them.
        coalesce(r.gpu_most < r.gpus * setting('ratio', w.cluster, w.queue),
            r.gpus > 0 AND r.load < 0.05 AND NOT doubted(r.gpu_doubts, 'gpu-slice')) AS has_idle_gpus,
        r.cores >= setting('min_cores', w.cluster, w.queue)
        AND r.load < r.cores * setting('ratio', w.cluster, w.queue)
        -- Work on a GPU, or on data that fills the memory, may well keep only one core busy.
        AND (r.load < 0.25 OR NOT doubted(r.cpu_doubts, 'gpu-job')
             AND coalesce(r.mem_most_bytes < max(r.mem_bytes / 2, r.cores << 30), 1))
            AS has_idle_cores
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.is_session AND r.hours >= setting('min_hours', w.cluster, w.queue)
      AND NOT doubted(r.cpu_doubts, 'bad-node', 'wall-derived', 'hidden-ranks')
),
weighed AS (
    SELECT *,
        CASE WHEN has_idle_cores THEN (cores - load) * hours END AS unused_core_hours,
        CASE WHEN has_idle_gpus THEN (gpus - coalesce(gpu_most, 0)) * hours END AS unused_gpu_hours
    FROM sessions
    WHERE has_idle_gpus OR gpu_most IS NULL AND has_idle_cores
),
idle AS (
    SELECT
        share,
        count(*) AS idle_jobs,
        sum(time_killed) AS expired_jobs,
        total(unused_core_hours) AS idle_core_hours,
        total(unused_gpu_hours) AS idle_gpu_hours,
        total(load * hours) / sum(hours * (load IS NOT NULL)) AS mean_load,
        max(has_idle_gpus AND (gpu_most IS NULL OR doubted(gpu_doubts, 'last-gpu') AND load >= 0.25))
            AS is_estimate,
        max(doubted(mem_doubts, 'resident-only')) AS caps_address_space,
        these_runs(run, cores * hours) AS runs
    FROM weighed
    GROUP BY share
)
SELECT
    w.cluster,
    w.user,
    w.workload,
    idle_jobs AS jobs,
    i.idle_core_hours + idle_gpu_hours * setting('gpu_weight', w.cluster, w.queue) AS harm,
    i.idle_core_hours,
    idle_gpu_hours,
    runs,
    CASE WHEN is_estimate THEN 'estimated' END AS evidence,
    -- Twice what the busiest of all these sessions used: a mean hides their bursts of work.
    CASE WHEN 2 + CAST(2 * load_max AS INTEGER) < w.cores_req
        THEN 2 + CAST(2 * load_max AS INTEGER) END AS advised_cores,
    CASE WHEN max(4 * mem_needed_bytes, 8 << 30) <= mem_req_bytes AND NOT caps_address_space
        THEN max(1 + (2 * mem_needed_bytes >> 30), 4) << 30 END AS advised_mem_bytes,
    CASE WHEN wall_req_s > 4 * 3600 AND idle_jobs * 2 > w.jobs THEN 4 * 3600 END AS advised_wall_s,
    (SELECT CASE
        WHEN count(gpu_most) < count(*) THEN NULL
        WHEN max(gpu_most) = 0 AND total(gpu_mem_peak_bytes >= 1 << 30) = 0 THEN 0
        WHEN max(gpu_most) <= 1 AND w.gpus > 1 THEN 1
     END FROM sessions WHERE share = w.id AND w.gpus > 0) AS advised_gpus,
    some_jobs(idle_jobs, w.jobs, w.name) || ' held ' || counted(w.cores, 'core')
    || CASE WHEN w.gpus > 0 THEN ' and ' || counted(w.gpus, 'GPU') ELSE '' END
    || coalesce(', at a load of ' || human_number(mean_load), '') || ', leaving ' || CASE
        WHEN idle_gpu_hours = 0 THEN counted(i.idle_core_hours, 'core-hour')
        WHEN i.idle_core_hours = 0 THEN counted(idle_gpu_hours, 'GPU-hour')
        ELSE counted(idle_gpu_hours, 'GPU-hour') || ' and ' || counted(i.idle_core_hours, 'core-hour')
    END || ' idle.'
    || CASE WHEN expired_jobs = 0 THEN '' WHEN idle_jobs = 1 THEN ' It was left open to its limit.'
        ELSE ' Of these, ' || human_number(expired_jobs) || ' stayed open to the time limit.' END
    || CASE WHEN idle_gpu_hours = 0 THEN '' ELSE ' A GPU-hour is worth '
        || counted(setting('gpu_weight', w.cluster, w.queue), 'core-hour') || '.' END
        AS summary
FROM idle AS i
JOIN workload_shares AS w ON w.id = share;

-- part: judged
SELECT cluster, user, session_core_hours AS judged FROM user_summary;
