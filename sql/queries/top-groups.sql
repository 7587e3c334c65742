-- summary: groups by core-hours
-- needs: totals
SELECT
    group_name,
    count(DISTINCT user) AS users,
    sum(jobs) AS jobs,
    round(total(core_hours), 2) AS core_hours,
    round(100 * total(core_hours) / sum(total(core_hours)) OVER (), 1) AS share_pct,
    round(sum(gpu_hours), 2) AS gpu_hours
FROM day_usage
GROUP BY group_name
ORDER BY core_hours DESC, group_name;
