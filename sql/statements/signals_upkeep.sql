-- name: prune_nfs_days
DELETE FROM nfs_days WHERE day <= :before / 86400 AND last_time < :before;

-- name: prune_nfs_user_loads
DELETE FROM nfs_user_loads WHERE end_time <= :before;

-- name: prune_process_names
DELETE FROM process_names WHERE day < :before / 86400;

-- name: prune_process_samples
DELETE FROM process_samples WHERE time < :before;

-- name: prune_scheduler_requests
DELETE FROM scheduler_requests WHERE time < :before;

-- name: prune_module_loads
DELETE FROM module_loads WHERE time_us / 1000000 < :before;

-- name: status
SELECT * FROM (
    SELECT 'NFS snapshots' AS kind, sum(snapshots) AS records, min(first_time) AS first_time,
        max(last_time) AS last_time
    FROM nfs_days
    UNION ALL
    SELECT 'NFS per-user rows', count(*), min(start_time), max(end_time) FROM nfs_user_loads
    UNION ALL
    SELECT 'process names', count(*), min(day) * 86400, max(day) * 86400 FROM process_names
    UNION ALL
    SELECT 'busy processes', count(*), min(time), max(time) FROM process_samples
    UNION ALL
    SELECT 'sdiag snapshots', count(DISTINCT time), min(time), max(time) FROM scheduler_requests
    UNION ALL
    SELECT 'module loads', count(*), min(time_us) / 1000000, max(time_us) / 1000000
    FROM module_loads
)
WHERE records > 0;
