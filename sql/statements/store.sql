-- name: tune
PRAGMA page_size = 8192;
PRAGMA cache_size = -32768;

-- name: version
PRAGMA user_version;

-- name: newest_end
SELECT end_time
FROM runs
WHERE end_time IS NOT NULL
  AND (:cluster IS NULL OR +workload IN (SELECT id FROM workloads WHERE cluster = :cluster))
ORDER BY end_time DESC
LIMIT 1;
