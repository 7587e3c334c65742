-- summary: users by GPU-hours, with how busy the GPUs were: a mean, or only a peak that bounds it
WITH
kinds AS (
    SELECT cluster, user, gpu_type, gpu_use_basis, count(*) AS jobs,
        total(gpus * 1.0 * wall_s) / 3600 AS hours,
        total(gpus * 1.0 * wall_s * (gpu_use_pct IS NOT NULL)) / 3600 AS read_hours,
        total(min(gpu_use_pct, 100 * gpus) / 100.0 * wall_s) / 3600 AS busy_hours
    FROM selected_jobs
    WHERE gpus > 0
    GROUP BY cluster, user, gpu_type, gpu_use_basis
),
-- A scheduler that cannot read a type of GPU records 0 for every job on it.
read_types AS (
    SELECT DISTINCT w.cluster, c.gpu_type
    FROM runs AS r
    CROSS JOIN workloads AS w ON w.id = r.workload
    CROSS JOIN contexts AS c ON c.id = r.context
    WHERE +r.workload IN (SELECT id FROM workloads WHERE gpus > 0) AND r.gpu_use_pct > 0
      AND (r.end_time >= :period_start AND r.end_time < :period_end
           OR r.end_time IS NULL AND :undated)
),
measured AS (
    SELECT k.*, CASE WHEN t.cluster IS NOT NULL THEN nullif(read_hours, 0) END AS measured_hours
    FROM kinds AS k
    LEFT JOIN read_types AS t ON t.cluster = k.cluster AND t.gpu_type IS k.gpu_type
)
SELECT
    cluster,
    user,
    sum(jobs) AS jobs,
    round(sum(hours), 2) AS gpu_hours,
    round(100 * sum(busy_hours) / sum(measured_hours), 1) AS gpu_use_pct,
    -- With any peak among them, the figure is only an upper bound.
    max(CASE WHEN measured_hours > 0 THEN gpu_use_basis END) AS gpu_use_basis,
    round(total(measured_hours), 2) AS measured_gpu_hours
FROM measured
GROUP BY cluster, user
ORDER BY gpu_hours DESC, user;
