-- summary: users by core-hours, with their efficiency
-- needs: totals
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
FROM (
    -- Beside max(), group_name is taken from the row that has it: the group with the most jobs.
    SELECT
        cluster, user, group_name, max(jobs), sum(jobs) AS jobs, sum(failed_jobs) AS failed_jobs,
        total(core_hours) AS core_hours,
        100 * sum(cpu_hours) / sum(measured_core_hours) AS cpu_efficiency_pct,
        100 * sum(used_gib_hours) / sum(measured_gib_hours) AS mem_efficiency_pct
    FROM (
        SELECT
            cluster, user, group_name, sum(jobs) AS jobs, sum(failed_jobs) AS failed_jobs,
            sum(core_hours) AS core_hours, sum(cpu_hours) AS cpu_hours,
            sum(measured_core_hours) AS measured_core_hours, sum(used_gib_hours) AS used_gib_hours,
            sum(measured_gib_hours) AS measured_gib_hours
        FROM day_usage
        GROUP BY cluster, user, group_name)
    GROUP BY cluster, user)
ORDER BY core_hours DESC, user;
