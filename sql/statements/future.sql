-- Stored signals, scans and inventories that are dated after :horizon. See core/future.h.

-- name: any
-- Every command asks this, so each large table is searched by an index.
SELECT 1
WHERE EXISTS (SELECT 1 FROM nfs_days WHERE NOT is_rolled_up AND day > :horizon / 86400)
   OR EXISTS (SELECT 1 FROM nfs_user_loads WHERE end_time > :horizon)
   OR EXISTS (SELECT 1 FROM process_names WHERE day > :horizon / 86400)
   OR EXISTS (SELECT 1 FROM scheduler_requests WHERE time > :horizon)
   OR EXISTS (SELECT 1 FROM module_loads WHERE module_set IS NULL AND time_us > :horizon * 1000000)
   OR EXISTS (SELECT 1 FROM lustre_listings WHERE target IN (SELECT id FROM lustre_targets) AND time > :horizon)
   OR EXISTS (SELECT 1 FROM lustre_samples WHERE active_time > :horizon)
   OR EXISTS (SELECT 1 FROM gpu_spans WHERE last_time > :horizon)
   OR EXISTS (SELECT 1 FROM inventories WHERE time > :horizon)
   OR EXISTS (SELECT 1 FROM tree_scans WHERE time_us > :horizon * 1000000);

-- name: last_load_time
SELECT max(time) FROM (SELECT time FROM loads UNION ALL SELECT loaded_time FROM tree_scans);

-- name: reject
INSERT INTO rejects (fingerprint, time, file, line, reason)
SELECT 0, strftime('%s', 'now'), 'an earlier load', 0, what || ' is dated in the future'
FROM (
    SELECT 'an NFS snapshot' AS what
    FROM nfs_days WHERE NOT is_rolled_up AND day > :horizon / 86400
    UNION SELECT 'a file server''s row'
    FROM nfs_user_loads WHERE end_time > :horizon
    UNION SELECT 'a process'
    FROM process_names WHERE day > :horizon / 86400
    UNION SELECT 'an sdiag snapshot'
    FROM scheduler_requests WHERE time > :horizon
    UNION SELECT 'a module load'
    FROM module_loads WHERE module_set IS NULL AND time_us > :horizon * 1000000
    UNION SELECT 'a Lustre listing'
    FROM lustre_listings WHERE target IN (SELECT id FROM lustre_targets) AND time > :horizon
    UNION SELECT 'a Lustre entry'
    FROM lustre_samples WHERE active_time > :horizon
    UNION SELECT 'a GPU snapshot'
    FROM gpu_spans WHERE last_time > :horizon
    UNION SELECT 'an inventory'
    FROM inventories WHERE time > :horizon
    UNION SELECT 'a scan'
    FROM tree_scans WHERE time_us > :horizon * 1000000);

DELETE FROM nfs_days WHERE day > :horizon / 86400;
DELETE FROM nfs_boots WHERE host NOT IN (SELECT host FROM nfs_days);
DELETE FROM nfs_user_loads WHERE end_time > :horizon;
DELETE FROM process_names WHERE day > :horizon / 86400;
DELETE FROM process_samples WHERE time > :horizon;
DELETE FROM scheduler_requests WHERE time > :horizon;
DELETE FROM module_loads WHERE time_us > :horizon * 1000000;

DELETE FROM lustre_listings WHERE time > :horizon;
DELETE FROM lustre_samples WHERE active_time > :horizon OR first_listed > :horizon;
UPDATE lustre_samples SET last_listed = first_listed WHERE last_listed > :horizon;
DELETE FROM lustre_targets WHERE id NOT IN (SELECT target FROM lustre_listings);

-- Sums cannot be taken apart, so one that began in the past only loses its end.
DELETE FROM gpu_stays WHERE first_time > :horizon;
DELETE FROM gpu_stay_devices WHERE stay NOT IN (SELECT id FROM gpu_stays);
UPDATE gpu_stays SET last_time = first_time WHERE last_time > :horizon;
DELETE FROM gpu_spans WHERE first_time > :horizon;
UPDATE gpu_spans
SET last_time = max(
    first_time, coalesce((SELECT max(last_time) FROM gpu_stays WHERE host = gpu_spans.host), 0))
WHERE last_time > :horizon;

DELETE FROM inventories WHERE time > :horizon;
DELETE FROM inventory_nodes WHERE node_set NOT IN (SELECT node_set FROM inventories);
DELETE FROM inventory_queues WHERE node_set NOT IN (SELECT node_set FROM inventories);

DELETE FROM directory_counts WHERE scan > :horizon * 1000000;
DELETE FROM scan_subtrees WHERE scan > :horizon * 1000000;
DELETE FROM scan_holdings WHERE scan > :horizon * 1000000;
DELETE FROM scan_gaps WHERE scan > :horizon * 1000000;
DELETE FROM scan_owners WHERE scan > :horizon * 1000000;
DELETE FROM scan_shards WHERE scan > :horizon * 1000000;
DELETE FROM tree_scans WHERE time_us > :horizon * 1000000;
