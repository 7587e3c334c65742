-- summary: jobs and core-hours of each month that is loaded
-- period: all
SELECT
    substr(local_date(end_time), 1, 7) AS month,
    cluster,
    count(DISTINCT user) AS users,
    count(*) AS jobs,
    round(sum(cores * 1.0 * wall_s) / 3600, 2) AS core_hours,
    round(sum(gpus * 1.0 * wall_s) / 3600, 2) AS gpu_hours,
    round(100 * sum(cpu_s) / sum(cores * 1.0 * wall_s * (cpu_s IS NOT NULL)), 1)
        AS cpu_efficiency_pct
FROM selected_jobs
WHERE end_time IS NOT NULL
GROUP BY month, cluster
ORDER BY month, cluster;
