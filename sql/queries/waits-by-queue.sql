-- summary: use of each queue, and how long its jobs waited
SELECT
    cluster,
    queue,
    count(*) AS jobs,
    round(total(cores * 1.0 * wall_s) / 3600, 2) AS core_hours,
    quantile(wait_s, 0.5) AS wait_p50_s,
    quantile(wait_s, 0.9) AS wait_p90_s,
    max(wait_s) AS wait_max_s
FROM selected_jobs
GROUP BY cluster, queue
ORDER BY cluster, core_hours DESC, queue;
