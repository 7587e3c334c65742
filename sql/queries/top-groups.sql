-- summary: groups by core-hours
-- needs: analysis
SELECT
    group_name,
    count(DISTINCT user) AS users,
    sum(jobs) AS jobs,
    round(sum(core_hours), 2) AS core_hours,
    round(100 * sum(core_hours) / sum(sum(core_hours)) OVER (), 1) AS share_pct,
    round(sum(gpu_hours), 2) AS gpu_hours
FROM member_summary
GROUP BY group_name
ORDER BY core_hours DESC, group_name;
