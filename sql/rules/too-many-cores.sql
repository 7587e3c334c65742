-- title: Jobs are wider than this site allows
-- explanation: Few programs speed up in step with their cores, and a wide job waits for a node to
--   drain.
-- gain: Narrower jobs start sooner, and more of them run at once.
-- unit: core-hours over the cap
-- cost: 0.5
-- needs: cores
-- shows: cpu
-- fix: request
-- advises: cores
-- setting: max_cores 0 the most cores that one job may ask for; 0 is no cap
-- setting: min_jobs 1 jobs for a warning
-- warning: jobs >= min_jobs

-- part: findings
-- The cores of --cpus-per-gpu are granted but not recorded as asked for. Hardware threads can only
-- double a grant.
WITH widths AS (
    SELECT *,
        CASE WHEN gpus > 0 AND least_cores > 2 * cores_req AND NOT flags & flag('exclusive')
            THEN least_cores ELSE cores_req END AS width
    FROM workload_shares
)
SELECT
    cluster,
    user,
    workload,
    jobs,
    core_hours * (1 - setting('max_cores', cluster, queue) / width) AS harm,
    (SELECT these_runs(run, hours) FROM measured_runs WHERE workload_id = w.id) AS runs,
    CASE WHEN advised_cores > setting('max_cores', cluster, queue)
            OR advised_cores IS NULL AND is_batch AND coalesce(nodes, 1) = 1
        THEN setting('max_cores', cluster, queue)
    END AS advised_cores,
    some_jobs(jobs, jobs, name) || CASE WHEN width > cores_req THEN ' took ' ELSE ' asked for ' END
    || counted(width, 'core')
    || ', and the cap here is ' || human_number(setting('max_cores', cluster, queue)) || '.'
    || coalesce((
        SELECT ' Typical run times: ' || group_concat(timing, ', ') || '.'
        FROM (
            SELECT human_duration(total(wall_p50_s * completed_jobs) / total(completed_jobs))
                || ' on ' || counted(cores_req, 'core') AS timing
            FROM workload_shares AS other
            WHERE other.user IS w.user AND other.cluster = w.cluster AND other.name IS w.name
              AND other.group_name IS w.group_name AND completed_jobs > 0 AND wall_p50_s IS NOT NULL
              AND w.width = w.cores_req
            GROUP BY cores_req
            ORDER BY cores_req
            LIMIT 8
        )
    ), '') || coalesce(' ' || cores_basis, '') AS summary
FROM widths AS w
WHERE width > nullif(setting('max_cores', cluster, queue), 0) AND started_jobs > 0;

-- part: judged
SELECT cluster, user, core_hours AS judged FROM user_summary;
