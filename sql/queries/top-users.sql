-- summary: users by core-hours, with their efficiency
-- needs: analysis
SELECT
    cluster,
    user,
    group_name,
    jobs,
    round(core_hours, 2) AS core_hours,
    round(100 * core_hours / sum(core_hours) OVER (PARTITION BY cluster), 1) AS share_pct,
    round(cpu_efficiency_pct, 1) AS cpu_efficiency_pct,
    round(mem_efficiency_pct, 1) AS mem_efficiency_pct,
    failed_jobs
FROM user_summary
ORDER BY core_hours DESC, user;
