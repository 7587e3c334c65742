-- title: Jobs use little of their GPUs
-- explanation: A GPU that waits for data, or that a program never gives work to, is lost to the jobs
--   that queue for it.
-- gain: Jobs with fewer or smaller GPUs start sooner, and a well-fed GPU finishes sooner.
-- unit: idle GPU-hours
-- cost: 20
-- needs: gpus gpu_use
-- covers: gpu
-- fix: gpu-underused
-- setting: ratio 0.25 mean use, or a peak that bounds it, must be under this share of the GPUs held
-- setting: idle_pct 1 up to this use, in percent of one GPU, a job is left to gpu-idle
-- setting: cancelled_hours 2 a job that was cancelled is judged if it ran this long
-- setting: gpu_gib 16 memory that any GPU has: the GPUs advised must hold what the jobs held
-- setting: min_gpu_hours 100 idle GPU-hours for a warning
-- warning: harm >= min_gpu_hours

-- part: findings
WITH
readings AS (
    SELECT
        w.id AS share,
        r.*,
        CAST(r.gpu_most + 0.999 AS INTEGER) AS whole_gpus,
        r.gpu_most < r.gpus * setting('ratio', w.cluster, w.queue) AS is_low,
        doubted(r.gpu_doubts, 'last-gpu') AS saw_one_gpu,
        100 * r.gpu_most > setting('idle_pct', w.cluster, w.queue)
        AND NOT doubted(r.gpu_doubts, 'bad-node', 'too-short', 'hidden-ranks')
        AND (NOT doubted(r.gpu_doubts, 'unfinished') OR r.state = state('timeout')
             OR r.state = state('cancelled')
                AND r.hours >= setting('cancelled_hours', w.cluster, w.queue)) AS is_judged
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.gpus > 0 AND w.is_batch
),
gpu_runs AS (
    SELECT *,
        -- The peaks of 8 GPUs add up to 290%: most likely three work and the rest do not. Over half
        -- of the GPUs' worth says nothing, since a sound job that never fills a GPU reads the same.
        gpu_is_peak AND whole_gpus BETWEEN 1 AND gpus / 2
        AND gpu_most >= CASE WHEN whole_gpus = 1 AND gpus >= 4 THEN 0.7 ELSE 0.9 * whole_gpus END
            AS looks_like_few,
        -- A Slurm that reads only the last GPU still adds up the tasks of several nodes.
        coalesce(whole_gpus > 1 AND whole_gpus = tasks AND nodes > 1, 0) AS may_be_last_gpus
    FROM readings
),
underused AS (
    SELECT
        share,
        count(*) AS low_jobs,
        total(CASE WHEN is_low OR looks_like_few THEN gpus - gpu_most ELSE idle_gpus END * hours)
            AS idle_hours,
        these_runs(run, (gpus - gpu_most) * hours) AS runs,
        100 * total(gpu_most * hours) / total(gpus * hours) AS use_pct,
        min(coalesce(idle_gpus, 0)) AS untouched_gpus,
        max(gpu_is_peak) AS is_peak,
        count(*) = count(idle_gpus) AS saw_each_gpu,
        min(looks_like_few) AS looks_like_few,
        max(whole_gpus) AS whole_gpus,
        min(may_be_last_gpus AND NOT is_low AND idle_gpus IS NULL) AS may_be_last_gpus,
        max(is_low OR coalesce(idle_gpus, 0) > 0) AS is_certain,
        max(saw_one_gpu) AS saw_one_gpu
    FROM gpu_runs
    WHERE is_judged AND (is_low OR idle_gpus > 0 OR looks_like_few AND NOT saw_one_gpu)
    GROUP BY share
),
-- What the hungriest of all the workload's runs needed. NULL if one of them does not tell.
needs AS (
    SELECT
        share,
        max(gpu_most) AS most_use,
        max(gpu_mem_peak_bytes) AS most_bytes,
        count(*) >= 5 AND min(mem_judged AND mem_doubts = 0) AS knows_memory,
        CASE WHEN count(*) = count(needed_gpus) THEN max(needed_gpus) END AS needed_gpus
    FROM (
        SELECT r.*, CASE
            WHEN r.nodes > 1 OR saw_one_gpu THEN NULL
            WHEN idle_gpus > 0 THEN max(r.gpus - idle_gpus, 1)
            WHEN looks_like_few THEN CASE WHEN whole_gpus = 1
                OR gpu_mem_peak_bytes / 1073741824 <= whole_gpus * setting('gpu_gib', w.cluster, w.queue)
                THEN whole_gpus END
            ELSE 1 + CAST(max(gpu_most / 0.8,
                gpu_mem_peak_bytes / 1073741824 / setting('gpu_gib', w.cluster, w.queue)) AS INTEGER)
        END AS needed_gpus
        FROM gpu_runs AS r
        JOIN workload_shares AS w ON w.id = r.share
        WHERE is_judged
    )
    GROUP BY share
)
SELECT
    w.cluster,
    w.user,
    w.workload,
    low_jobs AS jobs,
    idle_hours AS harm,
    runs,
    CASE WHEN saw_one_gpu OR NOT is_certain THEN 'estimated' END AS evidence,
    -- Where only the last GPU may be counted, a sound job with a busy last GPU reads the same.
    CASE WHEN saw_one_gpu AND use_pct * w.gpus >= 100 * setting('ratio', w.cluster, w.queue)
        OR may_be_last_gpus THEN 'note' END AS severity,
    -- Where some GPUs may be idle and the records cannot say which, feeding them is no cure.
    CASE WHEN needed_gpus < w.gpus THEN NULL
        WHEN looks_like_few OR untouched_gpus > 0 THEN 'gpu-count'
        WHEN w.gpus > 1 AND NOT saw_each_gpu THEN 'gpu-count gpu-underused'
    END AS fix_kind,
    CASE WHEN needed_gpus < w.gpus THEN needed_gpus END AS advised_gpus,
    -- Fewer GPUs with all the old cores and memory would block the GPUs that were given up.
    CASE WHEN needed_gpus < w.gpus AND 2 * (1 + load_max) <= w.cores_req
        THEN max(1 + CAST(1.25 * load_max AS INTEGER), w.cores_req * needed_gpus / w.gpus)
    END AS advised_cores,
    CASE WHEN needed_gpus < w.gpus AND knows_memory AND 3 * mem_needed_bytes < w.mem_req_bytes
            AND w.mem_req_bytes >= 16 << 30
        THEN max(coalesce(w.advised_mem_bytes, 0), max(
            1 + (3 * mem_needed_bytes / 2 >> 30), w.mem_req_bytes * needed_gpus / w.gpus >> 30) << 30)
    END AS advised_mem_bytes,
    -- The smallest MIG slice, such as 2g.20gb, with room to spare. A card has seven compute parts.
    CASE WHEN needed_gpus = 1 THEN (
        SELECT gpu_type FROM (
            SELECT gpu_type,
                CAST(substr(gpu_type, instr(gpu_type, 'g.') - 1) AS INTEGER) AS parts,
                CAST(substr(gpu_type, instr(gpu_type, 'g.') + 2) AS INTEGER) AS gb
            FROM queue_shapes
            WHERE cluster = w.cluster AND queue IS w.queue AND gpu_type GLOB '*[1-4]g.[0-9]*gb'
              AND gpu_type NOT GLOB '*,*' AND cores >= w.cores AND mem_bytes >= w.mem_req_bytes)
        WHERE parts / 7.0 >= most_use AND gb * 0.8e9 >= most_bytes
        ORDER BY parts, gb
    ) END AS fix_gpu_type,
    some_jobs(low_jobs, w.jobs, w.name) || ' held ' || counted(w.gpus, 'GPU') || CASE
        WHEN untouched_gpus > 0 THEN ' and never used ' || untouched_gpus || ' of them'
        WHEN looks_like_few THEN ' and, at the busiest moment, did the work of '
            || CASE whole_gpus WHEN 1 THEN 'one' ELSE whole_gpus END
        WHEN is_peak THEN ', which at the busiest moment ' || CASE w.gpus WHEN 1 THEN 'was '
            ELSE 'were ' END || human_number(round(use_pct)) || '% busy'
        ELSE ' and kept ' || CASE w.gpus WHEN 1 THEN 'it ' ELSE 'them ' END
            || human_number(round(use_pct)) || '% busy on average'
    END || ', leaving ' || CASE WHEN is_peak AND NOT saw_one_gpu THEN 'at least ' ELSE '' END
    || counted(idle_hours, 'GPU-hour') || ' idle.'
    || CASE WHEN saw_one_gpu THEN ' This cluster may measure only one of a job''s GPUs, so look'
        || ' at nvidia-smi while a job runs before you change anything.' ELSE '' END AS summary
FROM underused
JOIN needs USING (share)
JOIN workload_shares AS w ON w.id = share;

-- part: judged
SELECT cluster, user, gpu_judged_hours AS judged FROM user_summary;
