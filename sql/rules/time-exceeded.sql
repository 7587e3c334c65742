-- title: Jobs are killed at their time limit
-- explanation: Unless a job saves its state as it goes, all its work is lost when it is killed.
-- gain: Your jobs finish, and you need not wait for them twice.
-- unit: core-hours
-- needs: wall
-- priced: lost
-- fix: checkpoint
-- advises: time
-- setting: min_runs 3 killed runs for a warning
-- setting: min_core_hours 500 and their core-hours
-- setting: min_share_pct 10 and their share of the user's jobs
-- warning: jobs >= min_runs, harm >= min_core_hours, share_pct >= min_share_pct

-- part: findings
WITH killed AS (
    SELECT
        w.*,
        these_runs(r.run, r.core_hours) AS runs,
        sum(r.stalled) AS stalled_jobs,
        2 * sum(r.stalled) > count(*) AS stalls
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.time_killed_jobs > 0 AND w.is_batch AND r.time_killed AND NOT r.on_bad_node
    GROUP BY w.id
)
SELECT
    cluster,
    user,
    workload,
    time_killed_jobs AS jobs,
    time_killed_core_hours AS harm,
    runs,
    100.0 * time_killed_jobs / user_jobs AS share_pct,
    CASE WHEN is_chain THEN 'note' END AS severity,
    CASE WHEN is_chain THEN 0.01 END AS cost,
    CASE WHEN is_chain THEN 0 END AS price,
    CASE
        WHEN stalls THEN 'Read the end of one job''s output, to see where it waits: a job that hangs'
            || ' runs to any limit. End a server or a session when you stop using it. A job that'
            || ' must only wait, for a download or for other jobs, needs just one core.'
        WHEN is_chain THEN 'Check that each job resumes from the last one''s checkpoint.'
    END AS fix_instructions,
    some_jobs(time_killed_jobs, jobs, name) || ' ran into the time limit'
    || CASE WHEN (is_chain OR wall_basis IS NULL) AND wall_req_s > 0
        THEN ' of ' || human_duration(wall_req_s) ELSE '' END || ', after '
    || counted(time_killed_core_hours, 'core-hour') || ' in all.'
    || CASE
        WHEN stalls THEN ' The records show next to no CPU use in ' || CASE
                WHEN time_killed_jobs = 1 THEN 'it, so it was'
                WHEN stalled_jobs = time_killed_jobs THEN 'them, so they were'
                ELSE human_number(stalled_jobs) || ' of them, so those were'
            END || ' probably idle or hung.'
        WHEN is_chain THEN ' They follow one another: if each resumes from a checkpoint, all is well.'
        ELSE coalesce(' ' || wall_basis, '')
    END AS summary
FROM killed;

-- part: judged
SELECT cluster, user, core_hours AS judged FROM user_summary;
