-- Counts of directory entries, from scans and listings. Paths are the bytes on disk. A cluster is
-- NULL unless the load named one. A user is a uid, as text, where it had no name, and NULL where
-- the listing gives no owner.

-- One look at one tree. No two have the same time, so that it orders and identifies them.
CREATE TABLE tree_scans (
    time_us INTEGER PRIMARY KEY,
    cluster TEXT,
    root TEXT NOT NULL,
    shards INTEGER NOT NULL,
    is_exact INTEGER NOT NULL, -- 0 if a file's name could have passed for a record of the listing
    loaded_time INTEGER NOT NULL,
    flaw TEXT -- why it is not the whole tree; such a scan clears nothing
);

CREATE INDEX tree_scans_by_root ON tree_scans (root, time_us);

CREATE TABLE scan_shards (
    scan INTEGER NOT NULL,
    shard INTEGER NOT NULL,
    time_us INTEGER NOT NULL,
    fingerprint INTEGER, -- of a listing that does not say when it was made
    PRIMARY KEY (scan, shard)
) WITHOUT ROWID;

CREATE TABLE scan_owners (
    scan INTEGER NOT NULL,
    user TEXT NOT NULL, -- empty if unknown
    directories INTEGER NOT NULL,
    entries INTEGER NOT NULL, -- in those directories, whoever owns the entries themselves
    PRIMARY KEY (scan, user)
) WITHOUT ROWID;

-- Directories that a scan did not look into.
CREATE TABLE scan_gaps (
    scan INTEGER NOT NULL,
    prefix TEXT NOT NULL, -- the path and a slash
    reason TEXT, -- NULL if it was left out on purpose
    PRIMARY KEY (scan, prefix)
) WITHOUT ROWID;

CREATE TABLE directory_paths (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    cluster TEXT
);

CREATE INDEX directory_paths_by_path ON directory_paths (path);

-- Only of directories that held [site] scan_keep_entries or more.
CREATE TABLE directory_counts (
    directory INTEGER NOT NULL,
    scan INTEGER NOT NULL,
    user TEXT,
    entries INTEGER NOT NULL,
    PRIMARY KEY (directory, scan)
) WITHOUT ROWID;

-- The scans that would have counted a directory, had it been crowded. The paths under "a/" sort
-- from there up to "a0".
CREATE VIEW directory_coverage AS
SELECT p.id AS directory, s.time_us AS scan
FROM directory_paths AS p
CROSS JOIN tree_scans AS s
WHERE s.flaw IS NULL
  AND coalesce(s.cluster = p.cluster, 1)
  AND (p.path || '/' >= rtrim(s.root, '/') || '/' AND p.path || '/' < rtrim(s.root, '/') || '0'
       OR s.root = '.' AND p.path NOT GLOB '/*')
  AND coalesce((
      SELECT p.path || '/' >= rtrim(g.prefix, '/') || '0'
      FROM scan_gaps AS g
      WHERE g.scan = s.time_us AND g.prefix <= p.path || '/'
      ORDER BY g.prefix DESC
      LIMIT 1), 1);

CREATE VIEW last_directory_counts AS
SELECT p.cluster, p.path, c.*,
    (SELECT v.scan FROM directory_coverage AS v WHERE v.directory = p.id AND v.scan > c.scan
     ORDER BY v.scan LIMIT 1) AS cleared_scan
FROM directory_paths AS p
CROSS JOIN directory_counts AS c
    ON c.directory = p.id
    AND c.scan = (SELECT max(scan) FROM directory_counts WHERE directory = p.id);

CREATE VIEW scans AS
SELECT
    s.cluster,
    s.root,
    s.time_us / 1000000 AS scan_time,
    s.shards,
    (SELECT sum(directories) FROM scan_owners WHERE scan = s.time_us) AS directories,
    (SELECT sum(entries) FROM scan_owners WHERE scan = s.time_us) AS entries,
    (SELECT count(reason) FROM scan_gaps WHERE scan = s.time_us) AS unknown_directories,
    s.flaw,
    NOT EXISTS (
        SELECT 1 FROM tree_scans AS later
        WHERE later.root = s.root AND later.time_us > s.time_us
          AND coalesce(later.cluster = s.cluster, 1)) AS is_latest,
    s.time_us AS scan
FROM tree_scans AS s;

CREATE VIEW crowded_directories AS
SELECT
    c.cluster,
    c.path,
    c.user,
    c.entries,
    c.scan / 1000000 AS scan_time,
    c.entries - earlier.entries AS added_entries,
    earlier.scan / 1000000 AS previous_time,
    c.scan
FROM last_directory_counts AS c
LEFT JOIN directory_counts AS earlier
    ON earlier.directory = c.directory
    AND earlier.scan = (
        SELECT max(scan) FROM directory_counts WHERE directory = c.directory AND scan < c.scan)
    AND NOT EXISTS (
        SELECT 1 FROM directory_coverage AS v
        WHERE v.directory = c.directory AND v.scan > earlier.scan AND v.scan < c.scan)
WHERE c.cleared_scan IS NULL;

CREATE VIEW cleared_directories AS
SELECT cluster, path, user, entries, scan / 1000000 AS scan_time,
    cleared_scan / 1000000 AS cleared_time
FROM last_directory_counts AS c
WHERE cleared_scan IS NOT NULL
  -- It may only have been counted again under a cluster's name.
  AND NOT EXISTS (
      SELECT 1 FROM directory_paths AS p
      JOIN directory_counts AS again ON again.directory = p.id
      WHERE p.path = c.path AND again.scan = c.cleared_scan);

CREATE VIEW directory_history AS
SELECT p.cluster, p.path, c.user, c.entries, c.scan / 1000000 AS scan_time
FROM directory_paths AS p
JOIN directory_counts AS c ON c.directory = p.id;

CREATE VIEW directory_owners AS
SELECT
    s.cluster,
    s.root,
    nullif(o.user, '') AS user,
    o.directories,
    o.entries,
    s.time_us / 1000000 AS scan_time,
    CASE WHEN previous.time_us IS NOT NULL THEN o.entries - coalesce(earlier.entries, 0) END
        AS added_entries,
    previous.time_us / 1000000 AS previous_time
FROM tree_scans AS s
CROSS JOIN scan_owners AS o ON o.scan = s.time_us
LEFT JOIN tree_scans AS previous ON previous.time_us = (
    SELECT max(time_us) FROM tree_scans
    WHERE root = s.root AND time_us < s.time_us AND flaw IS NULL
      AND coalesce(cluster = s.cluster, 1))
LEFT JOIN scan_owners AS earlier ON earlier.scan = previous.time_us AND earlier.user = o.user
WHERE s.time_us = (
    SELECT max(time_us) FROM tree_scans
    WHERE root = s.root AND flaw IS NULL AND coalesce(cluster = s.cluster, 1));

CREATE VIEW unknown_directories AS
SELECT s.cluster, s.root, rtrim(g.prefix, '/') AS path, g.reason, s.scan_time
FROM scans AS s
CROSS JOIN scan_gaps AS g ON g.scan = s.scan
WHERE s.is_latest AND g.reason IS NOT NULL;
