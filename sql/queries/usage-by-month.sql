-- summary: jobs and core-hours of each month that is loaded
-- needs: totals
-- period: all
SELECT
    substr(local_date(day_time), 1, 7) AS month,
    cluster,
    count(DISTINCT user) AS users,
    sum(jobs) AS jobs,
    round(sum(core_hours), 2) AS core_hours,
    round(sum(gpu_hours), 2) AS gpu_hours,
    round(100 * sum(cpu_hours) / sum(measured_core_hours), 1) AS cpu_efficiency_pct
FROM day_usage
WHERE day_time IS NOT NULL
GROUP BY month, cluster
ORDER BY month, cluster;
