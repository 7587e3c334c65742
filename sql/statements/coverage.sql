-- name: create
CREATE TEMP TABLE IF NOT EXISTS data_gaps (
    cluster TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    days INTEGER NOT NULL
);
DELETE FROM temp.data_gaps;

-- name: clusters
SELECT * FROM (
    SELECT
        cluster,
        (SELECT end_time FROM runs CROSS JOIN workloads AS w ON w.id = workload
         WHERE end_time IS NOT NULL AND w.cluster = c.cluster
         ORDER BY end_time LIMIT 1) AS first_time,
        (SELECT end_time FROM runs CROSS JOIN workloads AS w ON w.id = workload
         WHERE end_time IS NOT NULL AND w.cluster = c.cluster
         ORDER BY end_time DESC LIMIT 1) AS last_time
    FROM (SELECT DISTINCT cluster FROM workloads WHERE :cluster IS NULL OR cluster = :cluster) AS c
)
WHERE first_time IS NOT NULL;

-- name: count
SELECT count(*) FROM (
    SELECT 1 FROM runs CROSS JOIN workloads AS w ON w.id = workload
    WHERE end_time >= :start AND end_time < :end AND w.cluster = :cluster
    LIMIT :enough
);

-- name: insert
INSERT INTO temp.data_gaps VALUES (:cluster, :start, :end, :days);
