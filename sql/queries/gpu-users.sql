-- summary: users by GPU-hours, with how busy the GPUs were where that was measured
SELECT
    cluster,
    user,
    count(*) AS jobs,
    round(sum(gpus * 1.0 * wall_s) / 3600, 2) AS gpu_hours,
    round(sum(gpu_use_pct * 1.0 * wall_s) / sum(gpus * 1.0 * wall_s * (gpu_use_pct IS NOT NULL)), 1)
        AS gpu_use_pct
FROM selected_jobs
WHERE gpus > 0
GROUP BY cluster, user
ORDER BY gpu_hours DESC, user;
