-- title: Interactive sessions hold much and do next to nothing
-- explanation: A session keeps all that it asked for until it is ended, even with the browser or the
--   terminal closed.
-- gain: Small sessions start at once, and take far less of your share.
-- unit: core-hours' worth of idle cores, GPUs and memory
-- needs: cpu cores
-- covers: cpu gpu memory
-- fix: session
-- setting: ratio 0.1 a session is idle if it uses less than this share of its GPUs, or else of its
--   cores or memory
-- setting: min_cores 4 a smaller session without a GPU is not judged
-- setting: min_hours 1 nor is a shorter one
-- setting: min_gib 64 memory is judged only where a session leaves this much unused
-- setting: busy_min_gib 512 or this much, if its cores are at work
-- setting: gib_weight 0.25 the core-hours that a GiB-hour counts as
-- setting: gpu_weight 20 the core-hours that a GPU-hour counts as
-- setting: min_core_hours 1000 idle core-hours for a warning
-- setting: min_gpu_hours 50 or idle GPU-hours
-- setting: min_gib_hours 4000 or unused GiB-hours
-- warning: idle_core_hours >= min_core_hours
-- warning: idle_gpu_hours >= min_gpu_hours
-- warning: idle_gib_hours >= min_gib_hours

-- part: findings
WITH
sessions AS (
    SELECT
        w.id AS share,
        r.*,
        coalesce(r.gpu_most < r.gpus * setting('ratio', w.cluster, w.queue), 0) AS has_low_gpus,
        -- Without a mean, GPUs are taken for idle only if hardly any CPU time can have fed them.
        coalesce(r.gpus > 0 AND (r.gpu_most IS NULL OR r.gpu_is_peak) AND r.load < 0.05
            AND NOT doubted(r.gpu_doubts, 'gpu-slice'), 0) AS has_unfed_gpus,
        -- It works on a GPU, and holds others that it leaves alone.
        coalesce(r.gpus > 1 AND r.gpu_most IS NOT NULL AND (2 * r.idle_gpus >= r.gpus
            OR r.gpu_is_peak AND r.gpu_most <= max(1, r.gpus / 4.0)
               AND NOT doubted(r.gpu_doubts, 'last-gpu')), 0) AS has_spare_gpus,
        r.cores >= setting('min_cores', w.cluster, w.queue)
        AND r.load < r.cores * setting('ratio', w.cluster, w.queue)
        -- Work on a GPU, or on data that fills the memory, may well keep only one core busy.
        AND (r.load < 0.25 OR NOT doubted(r.cpu_doubts, 'gpu-job')
             AND coalesce(r.mem_most_bytes < max(r.mem_bytes / 2, r.cores << 30), 1))
            AS has_idle_cores,
        CASE WHEN w.mem_needed_bytes < r.mem_bytes * setting('ratio', w.cluster, w.queue)
            AND r.mem_most_bytes IS NOT NULL AND NOT w.mem_is_default
            AND NOT doubted(r.mem_doubts, 'whole-node', 'resident-only')
            AND (r.mem_bytes - w.mem_needed_bytes) / (1 << 30) >= CASE
                WHEN r.load < max(0.25, r.cores * setting('ratio', w.cluster, w.queue))
                THEN setting('min_gib', w.cluster, w.queue)
                ELSE setting('busy_min_gib', w.cluster, w.queue) END
            THEN (r.mem_bytes - w.mem_needed_bytes) / (1 << 30) * r.hours
        END AS unused_gib_hours
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.is_session AND r.hours >= setting('min_hours', w.cluster, w.queue)
      AND NOT doubted(r.cpu_doubts, 'bad-node', 'wall-derived', 'hidden-ranks')
),
weighed AS (
    SELECT *,
        CASE WHEN has_idle_cores THEN (cores - load) * hours END AS unused_core_hours,
        CASE WHEN has_low_gpus OR has_unfed_gpus OR has_spare_gpus
            THEN (gpus - CASE WHEN has_unfed_gpus THEN min(coalesce(gpu_most, 0), load) ELSE gpu_most END)
                * hours
        END AS unused_gpu_hours,
        has_low_gpus OR has_unfed_gpus OR has_idle_cores OR load < 0.25 AS is_unattended
    FROM sessions
    WHERE has_low_gpus OR has_unfed_gpus OR has_spare_gpus
       OR gpu_most IS NULL AND (has_idle_cores OR unused_gib_hours > 0)
),
idle AS (
    SELECT
        share,
        count(*) AS idle_jobs,
        total(is_unattended) AS unattended_jobs,
        sum(time_killed) AS expired_jobs,
        total(unused_core_hours) AS idle_core_hours,
        total(unused_gpu_hours) AS idle_gpu_hours,
        total(unused_gib_hours) AS idle_gib_hours,
        total(load * hours) / sum(hours * (load IS NOT NULL)) AS mean_load,
        max(CASE WHEN has_low_gpus THEN doubted(gpu_doubts, 'last-gpu') AND load >= 0.25
            ELSE has_unfed_gpus END) AS is_estimate,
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
    i.idle_core_hours + idle_gpu_hours * setting('gpu_weight', w.cluster, w.queue)
    + idle_gib_hours * setting('gib_weight', w.cluster, w.queue) AS harm,
    i.idle_core_hours,
    idle_gpu_hours,
    idle_gib_hours,
    runs,
    CASE WHEN is_estimate THEN 'estimated' END AS evidence,
    -- Twice what the busiest of all these sessions used: a mean hides their bursts of work.
    CASE WHEN 2 + CAST(2 * load_max AS INTEGER) < w.cores_req
        THEN 2 + CAST(2 * load_max AS INTEGER) END AS advised_cores,
    CASE WHEN max(4 * mem_needed_bytes, 8 << 30) <= mem_req_bytes AND NOT caps_address_space
        THEN max(1 + (2 * mem_needed_bytes >> 30), 4) << 30 END AS advised_mem_bytes,
    CASE WHEN wall_req_s > 4 * 3600 AND unattended_jobs * 2 > w.jobs THEN 4 * 3600 END AS advised_wall_s,
    (SELECT CASE
        WHEN count(gpu_most) < count(*) THEN NULL
        WHEN max(gpu_most) = 0 AND total(gpu_mem_peak_bytes >= 1 << 30) = 0 THEN 0
        WHEN max(gpu_most) <= 1 AND w.gpus > 1 THEN 1
     END FROM sessions WHERE share = w.id AND w.gpus > 0) AS advised_gpus,
    some_jobs(idle_jobs, w.jobs, w.name) || ' held ' || counted(w.cores, 'core')
    || CASE WHEN w.gpus > 0 THEN ' and ' || counted(w.gpus, 'GPU') ELSE '' END
    || coalesce(', at a load of ' || human_number(mean_load), '') || ', leaving ' || substr(
        coalesce(' and ' || counted(nullif(idle_gpu_hours, 0), 'GPU-hour'), '')
        || coalesce(' and ' || counted(nullif(i.idle_core_hours, 0), 'core-hour'), '')
        || coalesce(' and ' || counted(nullif(idle_gib_hours, 0), 'GiB-hour'), ''), 6) || ' idle.'
    || CASE WHEN idle_gib_hours = 0 THEN '' ELSE ' Of ' || human_bytes(mem_req_bytes)
        || ' of memory, at most ' || human_bytes(mem_needed_bytes) || ' was used.' END
    || CASE WHEN expired_jobs = 0 THEN '' WHEN idle_jobs = 1 THEN ' The session was left open to its limit.'
        ELSE ' Of these sessions, ' || human_number(expired_jobs) || ' stayed open to the time limit.' END
    || CASE WHEN idle_gpu_hours = 0 THEN '' ELSE ' A GPU-hour is worth '
        || counted(setting('gpu_weight', w.cluster, w.queue), 'core-hour') || '.' END
        AS summary
FROM idle AS i
JOIN workload_shares AS w ON w.id = share;

-- part: blind
SELECT
    cluster,
    'counted for each slot, some jobs have more GPUs than any node, so no rule judges the GPUs of'
    || ' parallel jobs, and their GPU-hours in totals and bills are too high' AS reason,
    'Name the GPU resource in sge_per_job_resources and load the records into a new database. If'
    || ' those jobs did span nodes, add their parallel environment to distributed_pes.' AS cure
FROM cluster_summary
WHERE overcounts_gpus;

-- part: judged
SELECT cluster, user, session_core_hours AS judged FROM user_summary;
