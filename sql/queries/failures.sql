-- summary: jobs that failed or were killed, by workload and cause; try it with --user
SELECT
    cluster,
    user,
    name,
    state,
    exit_code,
    count(*) AS jobs,
    round(sum(cores * 1.0 * wall_s) / 3600, 2) AS core_hours,
    job_id AS last_job_id,
    max(end_time) AS last_time
FROM selected_jobs
WHERE state IN ('failed', 'timeout', 'out_of_memory', 'node_fail')
GROUP BY workload, state, exit_code
ORDER BY jobs DESC, last_time DESC;
