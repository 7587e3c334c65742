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
INSERT OR IGNORE INTO process_samples
VALUES (:time, coalesce(:host, ''), :pid, :uid, :user, coalesce(:name, ''), :cluster, :elapsed_s,
    :cpu_s, :rss_bytes);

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
INSERT OR IGNORE INTO module_loads VALUES (:user, :host, :time_us, :module);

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
SELECT samples FROM nfs_days WHERE host = :host AND day = :day;

-- name: write_day
INSERT OR REPLACE INTO nfs_days (host, day, snapshots, first_time, last_time, samples)
VALUES (:host, :day, :snapshots, :first_time, :last_time, :samples);
