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
-- setting: many_core_hours 10000 or failures that lose this many, if they are also
-- setting: hours_share_pct 25 this share of the user's core-hours
-- setting: costly_jobs 5 and this many jobs
-- setting: limit_ratio 0.9 a job that fails after this share of its time limit may have saved its work
-- note: jobs >= note_jobs
-- note: failed_core_hours >= many_core_hours
-- warning: jobs >= many_jobs
-- warning: jobs >= min_jobs, share_pct >= min_share_pct, failed_core_hours >= min_core_hours
-- warning: early_core_hours >= many_core_hours, early_pct >= hours_share_pct, early_jobs >= costly_jobs

-- part: findings
-- Many logs record a job that is stopped at its limit, or that saves its state and exits just before,
-- as failed. So only the hours of earlier failures are surely lost.
WITH failures AS (
    SELECT
        w.id AS share,
        these_runs(r.run, 1 + r.core_hours) AS runs,
        total(r.wall_s >= nullif(w.wall_req_s, 0) * setting('limit_ratio', w.cluster, w.queue))
            AS late_jobs,
        total(r.core_hours
            * (r.wall_s >= nullif(w.wall_req_s, 0) * setting('limit_ratio', w.cluster, w.queue)))
            AS late_core_hours
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.failed_jobs > 0 AND w.is_batch
      AND w.failed_jobs >= w.jobs * setting('ratio', w.cluster, w.queue)
      AND r.state = state('failed') AND NOT r.on_bad_node
    GROUP BY w.id
)
SELECT
    cluster,
    user,
    workload,
    failed_jobs AS jobs,
    100.0 * failed_jobs / user_jobs AS share_pct,
    failed_core_hours,
    failed_jobs - late_jobs AS early_jobs,
    failed_core_hours - late_core_hours AS early_core_hours,
    100 * (failed_core_hours - late_core_hours) / (
        SELECT core_hours FROM user_summary WHERE user IS w.user AND cluster = w.cluster
    ) AS early_pct,
    0.1 + failed_core_hours / failed_jobs AS cost,
    runs,
    some_jobs(failed_jobs, jobs, name) || ' failed'
    || CASE
        WHEN failed_core_hours < 1 THEN ''
        WHEN late_jobs = 0 THEN ', losing ' || counted(failed_core_hours, 'core-hour')
        ELSE ', after ' || counted(failed_core_hours, 'core-hour') || '. '
            || CASE WHEN failed_jobs = 1 THEN 'It' WHEN late_jobs = failed_jobs THEN 'All'
                ELSE 'Of these, ' || human_number(late_jobs) END
            || ' ran up to the time limit of ' || human_duration(wall_req_s)
            || ' or past it, and may have been stopped there; work that was saved is not lost'
    END || '.'
    || coalesce((
        SELECT CASE WHEN max(alike) >= w.failed_jobs THEN ' The cause: ' || cause
            ELSE CASE WHEN sum(alike) < w.failed_jobs THEN ' Commonest causes: ' ELSE ' By cause: ' END
                || group_concat(cause || ' (' || human_number(alike) || ')', ', ')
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
FROM failures
CROSS JOIN workload_shares AS w ON w.id = share;

-- part: judged
SELECT cluster, user, jobs AS judged FROM user_summary;
