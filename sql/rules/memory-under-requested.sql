-- title: Jobs need more memory than they ask for
-- explanation: A job that passes its memory request is killed, or takes memory that was promised
--   to the other jobs on its node.
-- gain: Your jobs finish at the first try.
-- unit: runs
-- needs: mem_request
-- fix: request
-- advises: memory
-- setting: ratio 1.1 a peak must pass the request by this factor
-- setting: min_runs 3 runs killed for a warning; or runs over their request, if they are also
-- setting: min_share_pct 10 this share of the user's jobs
-- setting: min_excess_mib 32 and over by this many MiB for each core
-- warning: mem_killed_jobs >= min_runs
-- warning: harmful_jobs >= min_runs, share_pct >= min_share_pct

-- part: findings
SELECT
    cluster,
    user,
    workload,
    mem_killed_jobs + mem_exceeded_jobs AS jobs,
    mem_killed_jobs,
    mem_killed_jobs + mem_exceeded_jobs * coalesce(
        (mem_peak_max_bytes - mem_req_bytes) / (1 << 20)
        >= setting('min_excess_mib', cluster, queue) * coalesce(cores, 1), 0) AS harmful_jobs,
    100.0 * (mem_killed_jobs + mem_exceeded_jobs) / user_jobs AS share_pct,
    1 + (mem_killed_core_hours + mem_exceeded_gib_hours / 4) / (mem_killed_jobs + mem_exceeded_jobs)
        AS cost,
    CASE WHEN mem_killed_jobs > 0 THEN
        some_jobs(mem_killed_jobs, jobs, name) || ' ran out of memory'
        || coalesce(' at ' || human_bytes(mem_req_bytes), '')
        || CASE WHEN mem_killed_core_hours >= 1
            THEN ', losing ' || counted(mem_killed_core_hours, 'core-hour') ELSE '' END
        || CASE WHEN mem_exceeded_jobs > 0
            THEN ', and ' || human_number(mem_exceeded_jobs) || ' more went over it' ELSE '' END
    ELSE
        some_jobs(mem_exceeded_jobs, jobs, name) || ' asked for ' || human_bytes(mem_req_bytes)
        || ' of memory and used up to ' || human_bytes(mem_peak_max_bytes)
    END || '. ' || coalesce(
        mem_basis,
        'The records do not show how much is enough: try one job with a larger request.'
    ) AS summary
FROM workload_summary
WHERE mem_killed_jobs + mem_exceeded_jobs > 0 AND is_batch;

-- part: judged
SELECT cluster, user, total(started_jobs) AS judged
FROM workload_summary
GROUP BY user, cluster;
