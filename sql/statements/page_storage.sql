-- The admins' page on what fills the file systems.

-- name: create
DROP TABLE IF EXISTS temp.page_trees;
DROP TABLE IF EXISTS temp.page_directories;

-- The plot of a tree's growth runs from its first scan to the day when it would be full, if that is
-- at most twice as far ahead as the scans reach back.
CREATE TEMP TABLE page_trees AS
SELECT
    t.*, h.first_time, h.scans, count(*) OVER () AS all_rows,
    CASE WHEN full_time - scan_time <= 2 * (scan_time - first_time) THEN full_time ELSE scan_time END
        AS last_time,
    CASE WHEN max(t.size_bytes, coalesce(capacity_bytes, 0)) >= 1 << 40 THEN 'TiB' ELSE 'GiB' END AS unit,
    CASE WHEN max(t.size_bytes, coalesce(capacity_bytes, 0)) >= 1 << 40 THEN 1 << 40 ELSE 1 << 30 END
        AS unit_size
FROM temp.storage_trees AS t
JOIN (
    SELECT root, min(scan_time) AS first_time, count(*) AS scans FROM temp.storage_history GROUP BY root
) AS h USING (root)
ORDER BY t.size_bytes DESC
LIMIT 12;

-- `elder_bytes` are those of the larger directories beside it.
CREATE TEMP TABLE page_directories AS
SELECT
    t.rowid AS tree, d.*,
    sum(d.size_bytes) OVER (PARTITION BY t.rowid, parent ORDER BY d.size_bytes DESC, path) - d.size_bytes
        AS elder_bytes
FROM temp.storage_directories AS d
JOIN page_trees AS t USING (root);
CREATE INDEX temp.page_directories_by_parent ON page_directories (tree, parent);

-- name: trees
SELECT
    rowid AS tree, *,
    scan_time AS scan_date,
    previous_time AS previous_date,
    full_time AS full_date,
    first_time AS first_date,
    round(100.0 * cold_bytes / size_bytes) AS cold_pct,
    round(100 - 100.0 * free_bytes / capacity_bytes) AS full_pct,
    CASE WHEN growth_bytes_per_day > 0 THEN growth_bytes_per_day END AS daily_bytes,
    CASE WHEN scans > 1 THEN 'plot/growth.gp' END AS plot_script,
    (last_time - first_time) / 86400 + 2 AS days,
    CASE WHEN last_time = full_time THEN (full_time - first_time) / 86400.0 + 0.5 END AS full_day,
    coalesce(1.0 * capacity_bytes / unit_size, 0) AS capacity
FROM temp.page_trees
ORDER BY rowid;

-- name: scans
SELECT
    (h.scan_time - first_time) / 86400.0 + 0.5 AS day,
    1.0 * h.size_bytes / unit_size AS size,
    coalesce(1.0 * h.cold_bytes / unit_size, 0) AS cold,
    1.0 * coalesce(h.used_bytes, h.size_bytes) / unit_size AS used
FROM temp.page_trees AS t
JOIN temp.storage_history AS h USING (root)
WHERE t.rowid = :tree
ORDER BY h.scan_time;

-- name: blocks
-- The picture of a tree: each directory lies under its parent, as wide as it is large.
WITH RECURSIVE placed AS (
    SELECT rowid AS directory, path, 0 AS level, 0 AS left_bytes, size_bytes AS tree_bytes
    FROM temp.page_directories
    WHERE tree = :tree AND parent IS NULL
    UNION ALL
    SELECT d.rowid, d.path, level + 1, left_bytes + elder_bytes, tree_bytes
    FROM placed
    CROSS JOIN temp.page_directories AS d ON d.tree = :tree AND d.parent = placed.path
    WHERE level < 3 AND d.size_bytes >= tree_bytes / 200.0
)
SELECT
    level, user, size_bytes,
    coalesce(ltrim(substr(d.path, length(parent) + 1), '/'), d.path) AS name,
    100.0 * left_bytes / tree_bytes AS offset,
    100.0 * size_bytes / tree_bytes AS width,
    100.0 / (max(level) OVER () + 1) AS height,
    coalesce(100.0 * cold_bytes / size_bytes, 0) AS cold_share
FROM placed
CROSS JOIN temp.page_directories AS d ON d.rowid = directory
WHERE tree_bytes > 0;

-- name: folders
SELECT d.*, o.page, count(*) OVER () AS all_rows
FROM temp.page_directories AS d
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = d.user
WHERE tree = :tree AND parent IS NOT NULL
ORDER BY size_bytes DESC, path
LIMIT 50;

-- name: owners
SELECT s.*, scan_time AS scan_date, o.page, count(*) OVER () AS all_rows
FROM temp.storage_owners AS s
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = s.user
ORDER BY size_bytes DESC, entries DESC
LIMIT 100;

-- name: crowded
SELECT c.*, scan_time AS scan_date, o.page, count(*) OVER () AS all_rows
FROM temp.storage_crowded AS c
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = c.user
ORDER BY entries DESC
LIMIT 50;
