-- summary: jobs, core-hours and mean wait by the number of cores
SELECT
    cluster,
    cores,
    count(*) AS jobs,
    round(sum(cores * 1.0 * wall_s) / 3600, 2) AS core_hours,
    round(avg(wall_s)) AS mean_wall_s,
    round(avg(wait_s)) AS mean_wait_s
FROM selected_jobs
GROUP BY cluster, cores
ORDER BY cluster, cores;
