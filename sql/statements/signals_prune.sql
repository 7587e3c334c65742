-- Removing samples and scans, for `prune`.

-- name: before
DELETE FROM nfs_days WHERE day <= :before / 86400 AND last_time < :before;
DELETE FROM nfs_user_loads WHERE end_time <= :before;
DELETE FROM lustre_samples WHERE active_time < :before;
DELETE FROM lustre_listings WHERE time < :before;
DELETE FROM process_names WHERE day < :before / 86400;
DELETE FROM process_samples WHERE time < :before;
DELETE FROM thinned_process_snapshots WHERE time < :before;
DELETE FROM scheduler_requests WHERE time < :before;
DELETE FROM module_loads WHERE time_us / 1000000 < :before;
DELETE FROM module_days WHERE day < :before / 86400;

DELETE FROM directory_counts WHERE scan / 1000000 < :before;
DELETE FROM scan_subtrees WHERE scan / 1000000 < :before;
DELETE FROM scan_holdings WHERE scan / 1000000 < :before;
DELETE FROM scan_gaps WHERE scan / 1000000 < :before;
DELETE FROM scan_owners WHERE scan / 1000000 < :before;
DELETE FROM scan_shards WHERE scan / 1000000 < :before;
DELETE FROM tree_scans WHERE time_us / 1000000 < :before;

-- name: orphans
-- After either kind of pruning.
DELETE FROM directory_paths WHERE id NOT IN (SELECT directory FROM directory_counts);
DELETE FROM sized_paths WHERE id NOT IN (SELECT directory FROM scan_subtrees);
DELETE FROM module_sets
WHERE id NOT IN (SELECT module_set FROM module_loads WHERE module_set IS NOT NULL);
DELETE FROM module_set_members WHERE module_set NOT IN (SELECT id FROM module_sets);

-- name: user
-- What removed users' files take stays in the totals, as nobody's. A path goes if it holds their
-- name, or if they own it or a directory above it.
DELETE FROM process_names WHERE is_removed(user, day * 86400);
DELETE FROM process_samples WHERE is_removed(user, time);
DELETE FROM scheduler_requests WHERE is_removed(user, time);
DELETE FROM nfs_user_loads WHERE is_removed(user, start_time) OR names_removed(filesystem, start_time);
DELETE FROM module_loads
WHERE is_removed(user, time_us / 1000000) OR names_removed(module, time_us / 1000000)
   OR module_set IN (SELECT module_set FROM module_set_members WHERE names_removed(module, NULL));

UPDATE nfs_mounts
SET export = '/removed-' || id, path = '/removed-' || id
WHERE names_removed(export, NULL) OR names_removed(path, NULL);

DELETE FROM tree_scans WHERE names_removed(root, time_us / 1000000);
DELETE FROM scan_shards WHERE scan NOT IN (SELECT time_us FROM tree_scans);
DELETE FROM scan_owners WHERE scan NOT IN (SELECT time_us FROM tree_scans);
DELETE FROM scan_gaps
WHERE scan NOT IN (SELECT time_us FROM tree_scans) OR names_removed(prefix, scan / 1000000);

DELETE FROM directory_counts
WHERE is_removed(user, scan / 1000000)
   OR names_removed((SELECT path FROM directory_paths WHERE id = directory), scan / 1000000);

UPDATE scan_subtrees SET user = NULL WHERE parent IS NULL AND is_removed(user, scan / 1000000);

DELETE FROM scan_subtrees
WHERE scan NOT IN (SELECT time_us FROM tree_scans) OR (scan, directory) IN (
    SELECT d.scan, below.id
    FROM scan_subtrees AS d
    CROSS JOIN sized_paths AS p ON p.id = d.directory
    CROSS JOIN sized_paths AS below
        ON below.path = p.path OR below.path > p.path || '/' AND below.path < p.path || '0'
    WHERE is_removed(d.user, d.scan / 1000000) OR names_removed(p.path, d.scan / 1000000));

DELETE FROM scan_holdings
WHERE is_removed(user, scan / 1000000) OR NOT EXISTS (
    SELECT 1 FROM scan_subtrees WHERE scan = scan_holdings.scan AND directory = scan_holdings.directory);

INSERT INTO scan_owners (scan, user, directories, entries, size_bytes, cold_bytes)
SELECT scan, '', directories, entries, size_bytes, cold_bytes
FROM scan_owners
WHERE is_removed(user, scan / 1000000)
ON CONFLICT (scan, user) DO UPDATE
SET directories = directories + excluded.directories, entries = entries + excluded.entries,
    size_bytes = coalesce(size_bytes + excluded.size_bytes, size_bytes, excluded.size_bytes),
    cold_bytes = coalesce(cold_bytes + excluded.cold_bytes, cold_bytes, excluded.cold_bytes);
DELETE FROM scan_owners WHERE is_removed(user, scan / 1000000);
