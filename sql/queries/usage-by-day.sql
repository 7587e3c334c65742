-- summary: jobs and core-hours of each day
-- needs: totals
SELECT
    local_date(day_time) AS day,
    count(DISTINCT user) AS users,
    sum(jobs) AS jobs,
    sum(failed_jobs) AS failed_jobs,
    round(total(core_hours), 2) AS core_hours,
    round(100 * sum(cpu_hours) / sum(measured_core_hours), 1) AS cpu_efficiency_pct
FROM day_usage
WHERE day_time IS NOT NULL
GROUP BY day_time
ORDER BY day_time;
