-- name: is_known
SELECT count(*)
FROM tree_scans AS s
JOIN scan_shards AS h ON h.scan = s.time_us AND h.shard = :shard
WHERE s.root = :root AND s.shards = :shards AND coalesce(s.cluster = :cluster, 1)
  AND s.has_sizes >= :has_sizes
  AND coalesce(h.fingerprint = :fingerprint, h.time_us = :time_us);

-- name: find_scan
-- Of the scans that lack this shard, the nearest in time. Shards that were given one time are never
-- mixed with others.
SELECT s.time_us
FROM tree_scans AS s
JOIN scan_shards AS h ON h.scan = s.time_us
WHERE s.root = :root AND s.shards = :shards AND s.cluster IS :cluster
  AND s.has_sizes = :has_sizes
  AND (h.time_us = :time_us
       OR h.time_us % 1000000 > 0 AND :time_us % 1000000 > 0
          AND abs(h.time_us - :time_us) < 12 * 3600 * 1000000)
  AND NOT EXISTS (SELECT 1 FROM scan_shards WHERE scan = s.time_us AND shard = :shard)
ORDER BY abs(h.time_us - :time_us)
LIMIT 1;

-- name: free_time
WITH RECURSIVE tried(time_us) AS (
    SELECT :time_us
    UNION ALL
    SELECT time_us + 1 FROM tried JOIN tree_scans USING (time_us)
)
SELECT max(time_us) FROM tried;

-- name: add_scan
INSERT INTO tree_scans (
    time_us, cluster, root, shards, is_exact, loaded_time, flaw, has_sizes, cold_days, shows_reads,
    has_every_directory, capacity_bytes, free_bytes)
VALUES (
    :scan, :cluster, :root, :shards, :is_exact, strftime('%s', 'now'), :flaw, :has_sizes,
    :cold_days, :shows_reads, :has_every_directory, :capacity_bytes, :free_bytes);

-- name: join_scan
UPDATE tree_scans
SET shows_reads = shows_reads AND :shows_reads,
    has_every_directory = has_every_directory AND :has_every_directory
WHERE time_us = :scan;

-- name: add_shard
INSERT INTO scan_shards VALUES (:scan, :shard, :time_us, :fingerprint);

-- name: note_missing_shards
WITH RECURSIVE wanted(shard) AS (
    SELECT 1 UNION ALL SELECT shard + 1 FROM wanted WHERE shard < :shards
),
missing AS (
    SELECT shard FROM wanted WHERE shard NOT IN (SELECT shard FROM scan_shards WHERE scan = :scan)
)
UPDATE tree_scans
SET flaw = (
    SELECT CASE WHEN count(*) = 1 THEN 'shard ' ELSE 'shards ' END
        || (SELECT group_concat(shard, ', ') FROM (SELECT shard FROM missing LIMIT 20))
        || CASE WHEN count(*) > 20 THEN ' and ' || (count(*) - 20) || ' more' ELSE '' END
        || ' of ' || :shards || CASE WHEN count(*) = 1 THEN ' is' ELSE ' are' END || ' missing'
    FROM missing)
WHERE time_us = :scan AND shards > 1;

-- name: add_owner
INSERT INTO scan_owners (scan, user, directories, entries)
VALUES (:scan, coalesce(:user, ''), :directories, :entries)
ON CONFLICT (scan, user) DO UPDATE
SET directories = directories + excluded.directories, entries = entries + excluded.entries;

-- name: add_gap
INSERT OR IGNORE INTO scan_gaps VALUES (:scan, :path || '/', :reason);

-- name: add_path
INSERT INTO directory_paths
SELECT NULL, :path, :cluster
WHERE NOT EXISTS (SELECT 1 FROM directory_paths WHERE path = :path AND cluster IS :cluster);

-- name: add_count
INSERT OR IGNORE INTO directory_counts
SELECT id, :scan, :user, :entries FROM directory_paths WHERE path = :path AND cluster IS :cluster;

-- name: add_sized_path
INSERT OR IGNORE INTO sized_paths (path) VALUES (:path), (:parent);

-- name: add_subtree
-- Each shard adds its part of the directories that they share.
INSERT INTO scan_subtrees
VALUES (
    :scan, (SELECT id FROM sized_paths WHERE path = :path),
    (SELECT id FROM sized_paths WHERE path = :parent AND :path <> :root),
    :user, :size_bytes, :cold_bytes, :is_nextflow_work)
ON CONFLICT (scan, directory) DO UPDATE
SET size_bytes = size_bytes + excluded.size_bytes, cold_bytes = cold_bytes + excluded.cold_bytes,
    is_nextflow_work = max(is_nextflow_work, excluded.is_nextflow_work);

-- name: add_holding
INSERT INTO scan_holdings
VALUES (
    :scan, coalesce(:user, ''), (SELECT id FROM sized_paths WHERE path = :path), :size_bytes,
    :cold_bytes)
ON CONFLICT (scan, user, directory) DO UPDATE
SET size_bytes = size_bytes + excluded.size_bytes, cold_bytes = cold_bytes + excluded.cold_bytes;

-- name: add_owner_sizes
INSERT INTO scan_owners (scan, user, directories, entries, size_bytes, cold_bytes)
SELECT scan, user, 0, 0, size_bytes, cold_bytes
FROM scan_holdings
WHERE scan = :scan AND directory = (SELECT id FROM sized_paths WHERE path = :root)
ON CONFLICT (scan, user) DO UPDATE
SET size_bytes = excluded.size_bytes, cold_bytes = excluded.cold_bytes;

-- name: flawed_scans
SELECT root, flaw FROM scans WHERE is_latest AND flaw IS NOT NULL ORDER BY root;

-- name: start_listing
CREATE TEMP TABLE IF NOT EXISTS listed_directories (
    path TEXT PRIMARY KEY,
    entries INTEGER NOT NULL,
    mentions INTEGER NOT NULL, -- records of the directory itself
    uid INTEGER,
    is_mount INTEGER NOT NULL
) WITHOUT ROWID;
DELETE FROM temp.listed_directories;

CREATE TEMP TABLE IF NOT EXISTS listed_space (
    path TEXT NOT NULL,
    uid INTEGER,
    day INTEGER NOT NULL, -- of last use: see ingest/directories/listing_space.c
    bytes INTEGER NOT NULL
);
DELETE FROM temp.listed_space;

-- name: add_listed_space
INSERT INTO temp.listed_space VALUES (:path, :uid, :day, :bytes);

-- name: space_under
-- With a slash after each path, a subtree's rows sort together.
SELECT path, uid, day, bytes,
    (SELECT uid FROM temp.listed_directories WHERE path = s.path) AS directory_uid
FROM temp.listed_space AS s
WHERE :root IN (path, '.') OR path > rtrim(:root, '/') || '/' AND path < rtrim(:root, '/') || '0'
ORDER BY path || '/';

-- name: add_listed
INSERT INTO temp.listed_directories VALUES (:path, :entries, :mentions, :uid, :is_mount)
ON CONFLICT (path) DO UPDATE
SET entries = entries + excluded.entries, mentions = mentions + excluded.mentions,
    uid = coalesce(excluded.uid, uid), is_mount = max(is_mount, excluded.is_mount);

-- name: listed_under
SELECT path, entries, mentions, uid, is_mount FROM temp.listed_directories WHERE path = :root
UNION ALL
SELECT path, entries, mentions, uid, is_mount
FROM temp.listed_directories
WHERE path > CASE :root WHEN '.' THEN '' ELSE rtrim(:root, '/') || '/' END
  AND path < CASE :root WHEN '.' THEN x'ff' ELSE rtrim(:root, '/') || '0' END
  AND path <> :root;
