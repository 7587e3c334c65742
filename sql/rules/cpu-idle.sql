-- title: Jobs leave most of their cores idle
-- explanation: Cores that a job holds and does not use are lost to everyone, and count against
--   your share.
-- gain: Smaller jobs start sooner, and take less of your share.
-- unit: idle core-hours
-- needs: cpu cores
-- covers: cpu
-- fix: request
-- advises: cores
-- setting: ratio 0.5 the load must stay under this share of the cores asked for
-- setting: min_cores 2 narrower jobs are not judged
-- setting: gib_per_core 8 a job that needs this much memory for each core advised keeps its cores
-- setting: timeout_hours 4 a job that was killed at its time limit is judged if it ran this long
-- setting: min_core_hours 500 idle core-hours for a warning, if they are also
-- setting: min_share_pct 25 this share of the user's core-hours
-- setting: many_core_hours 10000 or this many, whatever their share
-- warning: harm >= min_core_hours, share_pct >= min_share_pct
-- warning: harm >= many_core_hours

-- part: findings
WITH busy_given_longer AS (
    SELECT w.id
    FROM workload_shares AS w
    WHERE w.timeout_jobs > 0 AND w.load_high >= 0.5
      AND w.load_high * 1.1 < w.cores_req * setting('ratio', w.cluster, w.queue)
      AND EXISTS (
        SELECT 1 FROM workload_summary AS other
        WHERE other.user IS w.user AND other.cluster = w.cluster AND +other.name IS w.name
          AND other.load_high * 1.1 >= w.cores_req * setting('ratio', w.cluster, w.queue))
)
SELECT
    w.cluster,
    w.user,
    w.workload,
    count(*) AS jobs,
    total((w.cores_req - r.load) * r.hours) AS harm,
    these_runs(r.run, (w.cores_req - r.load) * r.hours) AS runs,
    100 * total((w.cores_req - r.load) * r.hours) / (
        SELECT core_hours FROM user_summary WHERE user IS w.user AND cluster = w.cluster
    ) AS share_pct,
    CASE WHEN NOT max(r.cpu_judged) THEN 'estimated' END AS evidence,
    CASE
        WHEN NOT w.is_batch THEN 'session'
        WHEN w.cores_req < setting('min_cores', w.cluster, w.queue)
            OR w.cores_req <= w.queue_fewest_cores THEN 'fewest-cores'
        -- Or it fills most of a request that is large for its cores.
        WHEN w.mem_resident_max_bytes / w.cores_req >= (1 << 30)
                * setting('gib_per_core', w.cluster, w.queue) * setting('ratio', w.cluster, w.queue)
            OR w.mem_resident_max_bytes >= max(1.5 * (1 << 30) * w.cores_req, 0.7 * w.mem_req_bytes)
            THEN 'cores-for-memory'
        WHEN w.has_overloaded_namesake THEN 'busy-namesake'
    END AS excuse,
    CASE WHEN w.advised_cores IS NULL THEN w.fewer_cores END AS advised_cores,
    some_jobs(count(*), w.jobs, w.name) || ' asked for ' || counted(w.cores_req, 'core')
    || ' and kept about ' || human_number(avg(r.load)) || ' busy, leaving '
    || counted(total((w.cores_req - r.load) * r.hours), 'core-hour') || ' idle. '
    || coalesce(w.cores_basis, 'Check that the program is told to use all its cores.') AS summary
FROM workload_shares AS w
JOIN measured_runs AS r ON r.workload_id = w.id
-- Sampling loses a little CPU time: one thread on each pair of hyperthreads reads just under half.
WHERE w.cpu_judged_jobs + w.timeout_jobs > 0
  AND w.load_high * 1.1 < w.cores_req * setting('ratio', w.cluster, w.queue)
  AND r.load <= w.load_high
  -- A kill can lose a job's CPU time, so under half a core proves nothing. Nor does a serial start,
  -- if the program went on to use its cores when it was given longer.
  AND (r.cpu_judged
       OR r.state = state('timeout') AND r.load >= 0.5
          AND r.hours >= setting('timeout_hours', w.cluster, w.queue)
          AND NOT doubted(r.cpu_doubts, 'bad-node', 'too-short', 'session', 'wall-derived',
              'hidden-ranks', 'whole-node', 'gpu-job')
          AND w.id NOT IN busy_given_longer)
GROUP BY w.id;

-- part: judged
SELECT cluster, user, cpu_judged_core_hours AS judged FROM user_summary;
