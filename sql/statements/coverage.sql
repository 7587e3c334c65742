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

-- name: create_spans
CREATE TEMP TABLE IF NOT EXISTS cluster_spans (
    cluster TEXT NOT NULL,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL,
    stale_days INTEGER
);
DELETE FROM temp.cluster_spans;

-- name: insert_span
INSERT INTO temp.cluster_spans VALUES (:cluster, :first, :last, :stale_days);

-- name: stale
SELECT cluster, last_time, stale_days FROM temp.cluster_spans WHERE stale_days ORDER BY cluster;

-- name: count
SELECT count(*) AS jobs FROM (
    SELECT 1 FROM runs CROSS JOIN workloads AS w ON w.id = workload
    WHERE end_time >= :start AND end_time < :end AND w.cluster = :cluster
    LIMIT :enough
);

-- name: insert
INSERT INTO temp.data_gaps VALUES (:cluster, :start, :end, :days);
