-- Space, as du counts it: allocated bytes, with a hard-linked file once. Cold bytes are those of
-- files that were not used for the scan's cold_days, and NULL where a listing gives no dates.

ALTER TABLE tree_scans ADD COLUMN has_sizes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tree_scans ADD COLUMN cold_days INTEGER;
-- 0 on a noatime mount, and for a listing without access times.
ALTER TABLE tree_scans ADD COLUMN shows_reads INTEGER;
-- 1 if no directory was left out of scan_subtrees as too small.
ALTER TABLE tree_scans ADD COLUMN has_every_directory INTEGER;
-- Of the whole file system. A listing does not say.
ALTER TABLE tree_scans ADD COLUMN capacity_bytes INTEGER;
ALTER TABLE tree_scans ADD COLUMN free_bytes INTEGER;

-- Of this user's files, whoever owns the directories that they are in.
ALTER TABLE scan_owners ADD COLUMN size_bytes INTEGER;
ALTER TABLE scan_owners ADD COLUMN cold_bytes INTEGER;

CREATE TABLE sized_paths (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE
);

-- A scan's largest directories, each with everything below it.
CREATE TABLE scan_subtrees (
    scan INTEGER NOT NULL,
    directory INTEGER NOT NULL, -- this and the next are ids of sized_paths
    parent INTEGER, -- NULL for the root
    user TEXT, -- who owns the directory itself
    size_bytes INTEGER NOT NULL,
    cold_bytes INTEGER,
    is_nextflow_work INTEGER NOT NULL,
    PRIMARY KEY (scan, directory)
) WITHOUT ROWID;

-- The same space by the owner of each file.
CREATE TABLE scan_holdings (
    scan INTEGER NOT NULL,
    user TEXT NOT NULL, -- empty if unknown
    directory INTEGER NOT NULL,
    size_bytes INTEGER NOT NULL,
    cold_bytes INTEGER,
    PRIMARY KEY (scan, user, directory)
) WITHOUT ROWID;

-- The scans that saw a whole tree, each with its neighbours in time among those of the same root.
CREATE VIEW whole_scans AS
SELECT
    s.*,
    s.time_us / 1000000 AS scan_time,
    (SELECT max(time_us) FROM tree_scans
     WHERE root = s.root AND time_us < s.time_us AND flaw IS NULL
       AND coalesce(cluster = s.cluster, 1)) AS previous,
    (SELECT min(time_us) FROM tree_scans
     WHERE root = s.root AND time_us > s.time_us AND flaw IS NULL
       AND coalesce(cluster = s.cluster, 1)) AS next,
    (SELECT max(time_us) FROM tree_scans
     WHERE root = s.root AND time_us < s.time_us AND flaw IS NULL AND has_sizes
       AND coalesce(cluster = s.cluster, 1)) AS previous_sized,
    (SELECT min(time_us) FROM tree_scans
     WHERE root = s.root AND time_us > s.time_us AND flaw IS NULL AND has_sizes
       AND coalesce(cluster = s.cluster, 1)) AS next_sized
FROM tree_scans AS s
WHERE s.flaw IS NULL;

-- A directory that the scan before did not keep is new only if that scan kept them all.
CREATE VIEW directory_sizes AS
SELECT
    s.cluster,
    s.root,
    p.path,
    d.user,
    d.size_bytes,
    d.cold_bytes,
    d.size_bytes - coalesce(
        earlier.size_bytes,
        (SELECT 0 FROM tree_scans WHERE time_us = s.previous_sized AND has_every_directory))
        AS added_bytes,
    s.scan_time,
    s.previous_sized / 1000000 AS previous_time,
    EXISTS (
        SELECT 1 FROM scan_gaps
        WHERE scan = s.time_us AND reason IS NOT NULL
          AND prefix >= rtrim(p.path, '/') || '/' AND prefix < rtrim(p.path, '/') || '0')
        AS is_lower_bound,
    d.scan,
    d.directory,
    d.parent,
    s.next_sized / 1000000 AS next_time
FROM whole_scans AS s
CROSS JOIN scan_subtrees AS d ON d.scan = s.time_us
CROSS JOIN sized_paths AS p ON p.id = d.directory
LEFT JOIN scan_subtrees AS earlier
    ON earlier.scan = s.previous_sized AND earlier.directory = d.directory;

CREATE VIEW largest_directories AS
SELECT cluster, root, path, user, size_bytes, cold_bytes, added_bytes, scan_time, previous_time,
    is_lower_bound
FROM directory_sizes
WHERE next_time IS NULL;

-- A scan that only counted shows the sizes of the last one that took any. So an owner's row may be
-- in either: `o` is that of the scan itself wherever there is one.
CREATE VIEW owner_history AS
SELECT
    s.cluster,
    s.root,
    nullif(o.user, '') AS user,
    o.directories * (o.scan = s.time_us) AS directories,
    o.entries * (o.scan = s.time_us) AS entries,
    s.scan_time,
    CASE WHEN s.previous IS NOT NULL
        THEN o.entries * (o.scan = s.time_us) - coalesce(earlier.entries, 0)
    END AS added_entries,
    s.previous / 1000000 AS previous_time,
    sized.size_bytes,
    sized.cold_bytes,
    CASE WHEN z.previous_sized IS NOT NULL
        THEN sized.size_bytes - coalesce(smaller.size_bytes, 0)
    END AS added_bytes,
    z.scan_time AS size_time,
    s.time_us AS scan,
    s.next / 1000000 AS next_time
FROM whole_scans AS s
LEFT JOIN whole_scans AS z
    ON z.time_us = CASE WHEN s.has_sizes THEN s.time_us ELSE s.previous_sized END
CROSS JOIN scan_owners AS o ON o.scan IN (s.time_us, z.time_us)
LEFT JOIN scan_owners AS earlier ON earlier.scan = s.previous AND earlier.user = o.user
LEFT JOIN scan_owners AS sized ON sized.scan = z.time_us AND sized.user = o.user
LEFT JOIN scan_owners AS smaller ON smaller.scan = z.previous_sized AND smaller.user = o.user
WHERE o.scan = s.time_us
   OR NOT EXISTS (SELECT 1 FROM scan_owners WHERE scan = s.time_us AND user = o.user);

DROP VIEW directory_owners;
CREATE VIEW directory_owners AS
SELECT cluster, root, user, directories, entries, scan_time, added_entries, previous_time,
    size_bytes, cold_bytes, added_bytes, size_time
FROM owner_history
WHERE next_time IS NULL;
