-- Storing signals. Whatever the order of two records of one thing, the same row results.

-- name: add_user_load
INSERT OR IGNORE INTO nfs_user_loads
VALUES (:end_time, :start_time, :user, :filesystem, coalesce(:source, ''), :cluster, :ops,
    :meta_ops, :read_bytes, :write_bytes);

-- name: improve_user_load
UPDATE nfs_user_loads
SET cluster = coalesce(cluster, :cluster),
    ops = coalesce(max(ops, :ops), ops, :ops),
    meta_ops = coalesce(max(meta_ops, :meta_ops), meta_ops, :meta_ops),
    read_bytes = coalesce(max(read_bytes, :read_bytes), read_bytes, :read_bytes),
    write_bytes = coalesce(max(write_bytes, :write_bytes), write_bytes, :write_bytes)
WHERE end_time = :end_time AND start_time = :start_time AND user = :user
  AND filesystem = :filesystem AND source = coalesce(:source, '')
  AND (cluster IS NULL AND :cluster IS NOT NULL
       OR :ops > coalesce(ops, -1)
       OR :meta_ops > coalesce(meta_ops, -1)
       OR :read_bytes > coalesce(read_bytes, -1)
       OR :write_bytes > coalesce(write_bytes, -1));

-- name: add_name
INSERT OR IGNORE INTO process_names
VALUES (:time / 86400, :user, coalesce(:name, ''), coalesce(:host, ''), :cluster);

-- name: improve_name
UPDATE process_names
SET cluster = :cluster
WHERE day = :time / 86400 AND user = :user AND name = coalesce(:name, '')
  AND host = coalesce(:host, '') AND cluster IS NULL AND :cluster IS NOT NULL;

-- name: add_process
INSERT OR IGNORE INTO process_samples (
    time, host, pid, uid, user, name, cluster, elapsed_s, cpu_s, rss_bytes)
SELECT :time, coalesce(:host, ''), :pid, :uid, :user, coalesce(:name, ''), :cluster, :elapsed_s,
    :cpu_s, :rss_bytes
WHERE NOT EXISTS (SELECT 1 FROM thinned_process_snapshots WHERE time = :time AND host = :host);

-- name: improve_process
UPDATE process_samples
SET cluster = coalesce(cluster, :cluster),
    name = max(name, coalesce(:name, '')),
    elapsed_s = max(elapsed_s, :elapsed_s),
    cpu_s = max(cpu_s, :cpu_s),
    rss_bytes = max(rss_bytes, :rss_bytes)
WHERE time = :time AND host = coalesce(:host, '') AND pid = :pid AND uid = :uid
  AND (cluster IS NULL AND :cluster IS NOT NULL OR :name > name OR :elapsed_s > elapsed_s
       OR :cpu_s > cpu_s OR :rss_bytes > rss_bytes);

-- name: add_requests
INSERT OR IGNORE INTO scheduler_requests
VALUES (:time, :all_requests, :user, :cluster, :requests, :all_queries);

-- name: improve_requests
UPDATE scheduler_requests
SET cluster = :cluster
WHERE time = :time AND all_requests = :all_requests AND user = :user
  AND cluster IS NULL AND :cluster IS NOT NULL;

-- name: add_module_load
INSERT OR IGNORE INTO module_loads (user, host, time_us, module)
SELECT :user, :host, :time_us, :module
WHERE NOT EXISTS (
    SELECT 1
    FROM module_loads AS l
    CROSS JOIN module_set_members AS m ON m.module_set = l.module_set AND m.module = :module
    WHERE user = :user AND host = :host AND time_us BETWEEN :time_us / 1000000 * 1000000 AND :time_us);

-- name: add_lustre_target
INSERT OR IGNORE INTO lustre_targets (name, filesystem, cluster)
VALUES (:target, :filesystem, :cluster);

-- name: improve_lustre_target
UPDATE lustre_targets SET cluster = :cluster
WHERE name = :target AND cluster IS NULL AND :cluster IS NOT NULL;

-- name: add_lustre_listing
INSERT OR IGNORE INTO lustre_listings (target, time)
SELECT id, :time FROM lustre_targets WHERE name = :target;

-- name: add_lustre_sample
INSERT OR IGNORE INTO lustre_samples (
    active_time, target, job, start_time, first_listed, last_listed, ops, meta_ops, read_bytes,
    write_bytes)
SELECT :active_time, t.id, coalesce(:job, ''), :start_time, :time, :time, :ops, :meta_ops,
    :read_bytes, :write_bytes
FROM lustre_targets AS t
CROSS JOIN lustre_listings AS l ON l.target = t.id AND l.time = :time
WHERE t.name = :target AND NOT l.is_rolled_up;

-- name: improve_lustre_sample
UPDATE lustre_samples
SET first_listed = min(first_listed, :time),
    last_listed = max(last_listed, :time),
    ops = max(ops, :ops),
    meta_ops = max(meta_ops, :meta_ops),
    read_bytes = max(read_bytes, :read_bytes),
    write_bytes = max(write_bytes, :write_bytes)
WHERE active_time = :active_time AND target = (SELECT id FROM lustre_targets WHERE name = :target)
  AND job = coalesce(:job, '')
  AND (:time NOT BETWEEN first_listed AND last_listed OR :ops > ops OR :meta_ops > meta_ops
       OR :read_bytes > read_bytes OR :write_bytes > write_bytes);

-- name: add_boot
INSERT INTO nfs_boots (host, boot_id, cluster)
VALUES (:host, coalesce(:boot_id, ''), :cluster)
ON CONFLICT (host, boot_id) DO UPDATE SET cluster = coalesce(:cluster, cluster);

-- name: find_boot
SELECT id FROM nfs_boots WHERE host = :host AND boot_id = coalesce(:boot_id, '');

-- name: add_mount
INSERT OR IGNORE INTO nfs_mounts (server, export, path)
VALUES (coalesce(:server, ''), coalesce(:export, ''), :path);

-- name: find_mount
SELECT id
FROM nfs_mounts
WHERE server = coalesce(:server, '') AND export = coalesce(:export, '') AND path = :path;

-- name: read_day
SELECT samples, snapshots FROM nfs_days WHERE host = :host AND day = :day;

-- name: write_day
INSERT OR REPLACE INTO nfs_days (host, day, snapshots, first_time, last_time, samples)
VALUES (:host, :day, :snapshots, :first_time, :last_time, :samples);
