-- title: Jobs hold GPUs and do not use them
-- explanation: GPUs are the scarcest thing on the cluster, and other jobs wait for them.
-- gain: Your jobs either run far faster on their GPUs, or start sooner without them.
-- unit: idle GPU-hours
-- cost: 20
-- needs: gpus gpu_use
-- covers: gpu
-- fix: gpu-idle
-- setting: idle_pct 1 a job's GPUs are idle up to this use, in percent of one GPU
-- setting: cancelled_hours 2 a job that was cancelled is judged if it ran this long
-- setting: min_gpu_hours 24 idle GPU-hours for a warning
-- warning: harm >= min_gpu_hours

-- part: findings
WITH idle AS (
    SELECT
        w.*,
        count(*) AS idle_jobs,
        total(r.gpus * r.hours) AS idle_hours,
        these_runs(r.run, r.gpus * r.hours) AS runs,
        sum(r.state = state('cancelled')) AS cancelled_idle_jobs,
        100 * max(r.gpu_most) AS most_pct,
        max(doubted(r.gpu_doubts, 'last-gpu')) AS saw_one_gpu,
        -- Readings of a whole device include what its driver holds.
        max(CASE WHEN r.gpu_is_peak OR r.gpu_mem_peak_bytes >= r.gpus << 30
            THEN nullif(r.gpu_mem_peak_bytes, 0) END) AS held_bytes
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.gpus > 0 AND w.is_batch
      AND 100 * r.gpu_most <= setting('idle_pct', w.cluster, w.queue)
      AND NOT doubted(r.gpu_doubts, 'bad-node', 'too-short', 'hidden-ranks')
      -- Outside a GPU queue, a job that wants a whole node may get GPUs that it never asked for.
      AND (w.queue_kind = 'gpu' OR NOT doubted(r.gpu_doubts, 'whole-node') OR (
          SELECT min(coalesce(gpus, 0) > 0 AND NOT is_estimate)
          FROM queue_shapes
          WHERE cluster = w.cluster AND queue IS w.queue))
      AND (NOT doubted(r.gpu_doubts, 'unfinished') OR r.state = state('timeout')
           OR r.state = state('cancelled')
              AND r.hours >= setting('cancelled_hours', w.cluster, w.queue))
    GROUP BY w.id
)
SELECT
    cluster,
    i.user,
    i.workload,
    idle_jobs AS jobs,
    idle_hours AS harm,
    runs,
    CASE WHEN saw_one_gpu THEN 'estimated' END AS evidence,
    -- Dropping the GPU would break a program that does reach it.
    CASE WHEN held_bytes > 0 OR cancelled_idle_jobs = idle_jobs OR EXISTS (
        SELECT 1 FROM measured_runs WHERE workload_id = i.id AND gpu_most > 0
    ) THEN 'gpu-stalled' END AS fix_kind,
    c.production_queue AS fix_queue,
    some_jobs(idle_jobs, i.jobs, name) || ' held ' || counted(gpus, 'GPU')
    || coalesce(' and up to ' || human_bytes(held_bytes) || ' of GPU memory', '') || CASE
        WHEN most_pct > 0 THEN ', with at most ' || human_number(most_pct) || '% use measured'
        WHEN held_bytes IS NULL THEN ', measured at 0% use'
        WHEN idle_jobs = 1 THEN ', and was never seen computing'
        ELSE ', and were never seen computing'
    END || ', for ' || counted(idle_hours, 'GPU-hour') || ' in all.'
    || CASE WHEN cancelled_idle_jobs = 0 THEN '' ELSE ' Jobs that hang keep their GPUs until they'
        || ' are cancelled, as ' || human_number(cancelled_idle_jobs) || ' of these did.' END
    || CASE WHEN saw_one_gpu THEN ' This cluster may measure only one of a job''s GPUs.' ELSE '' END
        AS summary
FROM idle AS i
JOIN cluster_summary AS c USING (cluster);

-- part: judged
SELECT cluster, user, gpu_judged_hours AS judged FROM user_summary;
