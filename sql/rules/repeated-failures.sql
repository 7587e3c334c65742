-- title: Jobs keep failing
-- explanation: A job that fails still waits in the queue, holds its cores and counts against your
--   share.
-- gain: One test job finds the fault in minutes.
-- unit: failed jobs
-- fix: test-first
-- priced: lost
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
    (
        SELECT these_runs(run, 1 + core_hours)
        FROM measured_runs
        WHERE workload_id = w.id AND state = state('failed') AND NOT on_bad_node
    ) AS runs,
    some_jobs(failed_jobs, jobs, name) || ' failed'
    || CASE WHEN failed_core_hours >= 1
        THEN ', losing ' || counted(failed_core_hours, 'core-hour') ELSE '' END || '.'
    || coalesce((
        SELECT CASE WHEN max(alike) >= w.failed_jobs THEN ' The cause: ' || cause
            ELSE ' By cause: ' || group_concat(cause || ' (' || human_number(alike) || ')', ', ')
            END || '.'
        FROM (
            SELECT count(*) AS alike, CASE end_cause(r.cause, r.state, r.exit_code, r.flags)
                WHEN 'exit_code' THEN 'exit code ' || r.exit_code
                WHEN 'signal' THEN 'signal ' || (r.exit_code - 128)
                WHEN 'output_file' THEN 'the output file could not be opened'
                WHEN 'working_directory' THEN 'the working directory could not be entered'
                WHEN 'some_limit' THEN 'killed at a limit'
                ELSE replace(end_cause(r.cause, r.state, r.exit_code, r.flags), '_', ' ')
            END AS cause
            FROM measured_runs AS m
            CROSS JOIN main.runs AS r ON r.id = m.id
            WHERE m.workload_id = w.id AND m.state = state('failed') AND NOT m.on_bad_node
            GROUP BY 2
            ORDER BY alike DESC
            LIMIT 3)
        WHERE cause IS NOT NULL), '') AS summary
FROM workload_shares AS w
WHERE failed_jobs > 0 AND is_batch AND failed_jobs >= jobs * setting('ratio', cluster, queue);

-- part: judged
SELECT cluster, user, jobs AS judged FROM user_summary;
