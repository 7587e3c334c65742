-- title: Jobs ask for only a few minutes
-- explanation: A limit of a few minutes leaves no room for a slow start or a busy file server, and
--   the scheduler works hardest on such jobs.
-- gain: A slow node no longer kills your jobs.
-- cost: 0.05
-- needs: time_request
-- fix: request
-- advises: time
-- setting: min_limit_s 600 the shortest limit to ask for
-- setting: note_jobs 10 jobs for a note
-- setting: min_jobs 100 jobs for a warning
-- note: jobs >= note_jobs
-- warning: jobs >= min_jobs

-- part: findings
SELECT
    cluster,
    user,
    workload,
    jobs,
    (SELECT these_runs(run, wall_s) FROM measured_runs WHERE workload_id = w.id) AS runs,
    CASE WHEN NOT coalesce(advised_wall_s, 0) >= setting('min_limit_s', cluster, queue)
        THEN setting('min_limit_s', cluster, queue)
    END AS advised_wall_s,
    some_jobs(jobs, jobs, name) || ' asked for only ' || human_duration(wall_req_s)
    || '. That leaves no room for a slow start.' AS summary
FROM workload_shares AS w
WHERE wall_req_s > 0 AND is_batch AND queue_kind <> 'test' AND NOT time_is_default
  AND wall_req_s < setting('min_limit_s', cluster, queue);

-- part: judged
SELECT cluster, user, jobs AS judged FROM user_summary;
