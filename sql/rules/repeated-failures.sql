-- title: Jobs keep failing
-- explanation: A job that fails still waits in the queue, holds its cores and counts against your
--   share.
-- gain: One test job finds the fault in minutes.
-- unit: failed jobs
-- fix: test-first
-- setting: ratio 0.1 the share of a workload's jobs that must fail for its failures to count
-- setting: note_jobs 20 failures for a note
-- setting: many_jobs 500 failures for a warning
-- setting: min_jobs 20 or this many, if they are also
-- setting: min_share_pct 50 this share of the user's jobs
-- setting: min_core_hours 100 and this many core-hours
-- note: jobs >= note_jobs
-- warning: jobs >= many_jobs
-- warning: jobs >= min_jobs, share_pct >= min_share_pct, failed_core_hours >= min_core_hours

-- part: findings
SELECT
    cluster,
    user,
    workload,
    failed_jobs AS jobs,
    100.0 * failed_jobs / user_jobs AS share_pct,
    failed_core_hours,
    0.1 + failed_core_hours / failed_jobs AS cost,
    some_jobs(failed_jobs, jobs, name) || ' failed'
    || CASE WHEN failed_core_hours >= 1
        THEN ', losing ' || counted(failed_core_hours, 'core-hour') ELSE '' END || '.' AS summary
FROM workload_summary
WHERE failed_jobs > 0 AND is_batch AND failed_jobs >= jobs * setting('ratio', cluster, queue);

-- part: judged
SELECT cluster, user, total(jobs) AS judged
FROM workload_summary
GROUP BY user, cluster;
