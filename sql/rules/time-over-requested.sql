-- title: Jobs ask for far more time than they take
-- explanation: The scheduler fills gaps with jobs whose limits fit them, so a long limit waits
--   longer.
-- gain: Jobs with a closer limit start sooner.
-- unit: core-hours asked and not needed
-- cost: 0.005
-- needs: wall time_request
-- fix: request
-- advises: time
-- setting: ratio 0.2 the longest run must stay under this share of the limit
-- setting: min_limit_s 600 limits up to this are never too long

-- part: findings
SELECT
    cluster,
    user,
    workload,
    completed_jobs AS jobs,
    completed_jobs * coalesce(cores, 1) * (wall_req_s - wall_max_s) / 3600.0 AS harm,
    (
        SELECT these_runs(run)
        FROM measured_runs
        WHERE workload_id = w.id AND state = state('completed')
    ) AS runs,
    some_jobs(completed_jobs, jobs, name) || ' asked for ' || human_duration(wall_req_s)
    || CASE WHEN advised_wall_s IS NULL
        THEN ' and took at most ' || human_duration(wall_max_s)
        ELSE ' and used at most ' || (100 * wall_max_s / wall_req_s + 1) || '% of it'
    END || '. ' || coalesce(wall_basis, 'The records do not show how much less would be safe.')
        AS summary
FROM workload_shares AS w
WHERE 2 * completed_jobs > started_jobs AND time_killed_jobs = 0 AND is_batch
  AND NOT time_is_default
  AND wall_max_s < wall_req_s * setting('ratio', cluster, queue)
  AND wall_req_s > setting('min_limit_s', cluster, queue);

-- part: judged
SELECT cluster, user, completed_core_hours AS judged FROM user_summary;
