-- summary: users by GPU-hours, with how busy the GPUs were: a mean, or only a peak that bounds it
WITH
gpu_workloads AS (
    SELECT id FROM workloads WHERE gpus > 0 AND (:cluster IS NULL OR cluster = :cluster)
),
-- The index holds the workload, so the rows of jobs without GPUs are never read.
gpu_runs AS (
    SELECT * FROM runs
    WHERE end_time >= :period_start AND end_time < :period_end AND +workload IN gpu_workloads
    UNION ALL
    SELECT * FROM runs WHERE end_time IS NULL AND :undated AND +workload IN gpu_workloads
),
kinds AS (
    SELECT w.cluster, w.user, c.gpu_type, r.gpu_use_basis,
        CASE
            WHEN :user NOT NULL AND :user IS NOT w.user THEN 0
            WHEN :group NOT NULL AND :group IS NOT CASE :group_by
                WHEN 'account' THEN c.account ELSE coalesce(c.group_name, c.account) END THEN 0
            WHEN :node NOT NULL THEN hostlist_has((SELECT text FROM texts WHERE id = r.hosts), :node)
            ELSE 1
        END AS is_selected,
        count(*) AS jobs,
        total(w.gpus * 1.0 * r.wall_s) / 3600 AS hours,
        total(w.gpus * 1.0 * r.wall_s * (r.gpu_use_pct IS NOT NULL)) / 3600 AS read_hours,
        total(min(r.gpu_use_pct / 100.0, w.gpus) * r.wall_s) / 3600 AS busy_hours
    FROM gpu_runs AS r
    CROSS JOIN workloads AS w ON w.id = r.workload
    CROSS JOIN contexts AS c ON c.id = r.context
    GROUP BY 1, 2, 3, 4, 5
),
-- A scheduler that cannot read a type of GPU records 0 for every job on it. Of GpuUseBasis in
-- core/job.h, 1 is a peak, and those over 2 are not the scheduler's.
measured AS (
    SELECT *, CASE WHEN gpu_use_basis > 2 OR max(busy_hours) OVER (PARTITION BY cluster, gpu_type) > 0
        THEN nullif(read_hours, 0) END AS measured_hours
    FROM kinds
)
SELECT
    cluster,
    user,
    sum(jobs) AS jobs,
    round(sum(hours), 2) AS gpu_hours,
    round(100 * sum(busy_hours) / sum(measured_hours), 1) AS gpu_use_pct,
    -- With any peak among them, the figure is only an upper bound.
    max(CASE WHEN measured_hours > 0 THEN CASE gpu_use_basis WHEN 1 THEN 'peak' ELSE 'mean' END END)
        AS gpu_use_basis,
    round(total(measured_hours), 2) AS measured_gpu_hours
FROM measured
WHERE is_selected
GROUP BY cluster, user
ORDER BY gpu_hours DESC, user;
