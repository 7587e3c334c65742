-- What the scans say about the selected period, for rules and pages.

-- name: create
-- A scan made after the period says nothing about it. Only the default period, which ends with the
-- newest job, reaches up to the present.
CREATE TEMP VIEW IF NOT EXISTS scan_window AS
SELECT period_start AS start_time, cluster,
    CASE WHEN is_default_period OR undated THEN 1 << 40 ELSE period_end END AS end_time
FROM temp.selection;

-- Every scan up to the period's end. A listing's time is only the earliest that it can have been
-- made, so it also belongs to the period in which it was loaded.
CREATE TEMP VIEW IF NOT EXISTS known_scans AS
SELECT s.*, s.time_us AS scan, s.time_us / 1000000 AS scan_time,
    CASE
        WHEN s.loaded_time < w.end_time AND s.loaded_time >= w.start_time
            AND EXISTS (SELECT 1 FROM scan_shards WHERE scan = s.time_us AND fingerprint NOT NULL)
            THEN 0
        ELSE max(0, w.start_time - s.time_us / 1000000)
    END AS age_s, -- at the period's start
    (SELECT count(reason) FROM scan_gaps WHERE scan = s.time_us) AS unknown_directories
FROM scan_window AS w
CROSS JOIN tree_scans AS s
WHERE s.time_us < w.end_time * 1000000 AND coalesce(s.cluster = w.cluster, 1);

-- The last of those for each tree: of any kind, of the whole tree, and of the whole with sizes.
CREATE TEMP VIEW IF NOT EXISTS last_scans AS
SELECT * FROM known_scans
WHERE scan IN (
    SELECT time_us FROM scan_window AS w CROSS JOIN tree_scans AS s
    WHERE NOT EXISTS (
        SELECT 1 FROM tree_scans
        WHERE root = s.root AND time_us > s.time_us AND time_us < w.end_time * 1000000
          AND coalesce(cluster = s.cluster, 1)));

CREATE TEMP VIEW IF NOT EXISTS last_whole_scans AS
SELECT * FROM known_scans
WHERE scan IN (
    SELECT time_us FROM scan_window AS w CROSS JOIN whole_scans
    WHERE coalesce(next >= w.end_time * 1000000, 1));

CREATE TEMP VIEW IF NOT EXISTS last_sized_scans AS
SELECT * FROM known_scans
WHERE scan IN (
    SELECT time_us FROM scan_window AS w CROSS JOIN whole_scans
    WHERE has_sizes AND coalesce(next_sized >= w.end_time * 1000000, 1));

-- The crowded directories as they last stood by the period's end.
CREATE TEMP VIEW IF NOT EXISTS counted_directories AS
SELECT p.cluster, p.path, c.user, c.entries, s.scan_time, s.age_s, s.is_exact,
    c.entries - earlier.entries AS added_entries, earlier.scan / 1000000 AS previous_time
FROM scan_window AS w
CROSS JOIN directory_paths AS p
CROSS JOIN directory_counts AS c ON c.directory = p.id AND c.scan = (
    SELECT max(scan) FROM directory_counts WHERE directory = p.id AND scan < w.end_time * 1000000)
CROSS JOIN known_scans AS s ON s.scan = c.scan
LEFT JOIN directory_counts AS earlier
    ON earlier.directory = p.id
    AND earlier.scan = (
        SELECT max(scan) FROM directory_counts WHERE directory = p.id AND scan < c.scan)
    AND NOT EXISTS (
        SELECT 1 FROM directory_coverage AS v
        WHERE v.directory = p.id AND v.scan > earlier.scan AND v.scan < c.scan)
WHERE NOT EXISTS (
    SELECT 1 FROM directory_coverage AS v
    WHERE v.directory = p.id AND v.scan > c.scan AND v.scan < w.end_time * 1000000);

-- The period's last scan with sizes of each tree, but for a tree that is part of another.
CREATE TEMP TABLE IF NOT EXISTS sized_trees (
    scan INTEGER PRIMARY KEY,
    cluster TEXT,
    root TEXT NOT NULL,
    scan_time INTEGER NOT NULL,
    size_bytes INTEGER NOT NULL,
    cold_days INTEGER,
    shows_reads INTEGER NOT NULL,
    is_exact INTEGER NOT NULL -- no hard-linked file can have been counted twice, nor a record forged
);
DELETE FROM temp.sized_trees;

INSERT INTO temp.sized_trees
SELECT s.scan, cluster, root, scan_time, d.size_bytes, cold_days, shows_reads,
    is_exact AND shards = 1
FROM last_sized_scans AS s
CROSS JOIN scan_subtrees AS d
    ON d.scan = s.scan AND d.directory = (SELECT id FROM sized_paths WHERE path = s.root)
WHERE age_s = 0;

DELETE FROM temp.sized_trees
WHERE EXISTS (
    SELECT 1 FROM temp.sized_trees AS around
    WHERE around.root <> sized_trees.root AND coalesce(around.cluster = sized_trees.cluster, 1)
      AND instr(sized_trees.root, rtrim(around.root, '/') || '/') = 1
      AND NOT EXISTS (
          SELECT 1 FROM scan_gaps
          WHERE scan = around.scan AND instr(sized_trees.root || '/', prefix) = 1));

-- Each user's space in those trees, on the cluster that the scan names or else the user's own.
CREATE TEMP VIEW IF NOT EXISTS user_spaces AS
SELECT t.scan, coalesce(t.cluster, h.cluster) AS cluster, t.root, t.scan_time, t.cold_days,
    t.shows_reads, t.is_exact, t.size_bytes AS tree_bytes, nullif(o.user, '') AS user,
    o.user AS holder, o.size_bytes, o.cold_bytes,
    -- Nobody can tell whose files an unreadable directory holds.
    EXISTS (SELECT 1 FROM scan_gaps WHERE scan = t.scan AND reason IS NOT NULL) AS is_lower_bound
FROM temp.sized_trees AS t
CROSS JOIN scan_owners AS o ON o.scan = t.scan
LEFT JOIN home_clusters AS h ON h.user = o.user
WHERE o.size_bytes > 0
  AND coalesce(t.cluster, h.cluster, '') = coalesce(
      (SELECT cluster FROM temp.selection), t.cluster, h.cluster, '');

-- Folders that a tool fills and can clean itself. `fix_kind` names that advice.
CREATE TEMP TABLE IF NOT EXISTS known_caches (
    scan INTEGER NOT NULL,
    directory INTEGER NOT NULL,
    path TEXT NOT NULL,
    fix_kind TEXT NOT NULL,
    contents TEXT NOT NULL,
    PRIMARY KEY (scan, directory)
);
DELETE FROM temp.known_caches;

WITH kinds (fix_kind, contents, pattern) AS (
    VALUES
    ('clean-conda', 'conda''s package cache', '*conda/pkgs'),
    ('clean-conda', 'conda''s package cache', '*conda[23]/pkgs'),
    ('clean-conda', 'conda''s package cache', '*mamba/pkgs'),
    ('clean-conda', 'conda''s package cache', '*forge/pkgs'),
    ('clean-conda', 'conda''s package cache', '*forge3/pkgs'),
    ('clean-pip', 'pip''s cache', '*/.cache/pip'),
    ('clean-containers', 'a cache of container images', '*/.apptainer/cache'),
    ('clean-containers', 'a cache of container images', '*/.singularity/cache'),
    ('clean-nextflow', 'the work folder of Nextflow', NULL)
)
INSERT OR IGNORE INTO temp.known_caches
SELECT d.scan, d.directory, p.path, k.fix_kind, k.contents
FROM temp.sized_trees AS t
CROSS JOIN scan_subtrees AS d ON d.scan = t.scan
CROSS JOIN sized_paths AS p ON p.id = d.directory
CROSS JOIN kinds AS k ON coalesce(p.path GLOB k.pattern, d.is_nextflow_work);

-- Those that hold a twentieth or more of a user's data in a tree.
CREATE TEMP VIEW IF NOT EXISTS user_caches AS
SELECT o.scan, o.user AS holder, c.path, c.fix_kind, c.contents, h.size_bytes, h.cold_bytes
FROM temp.sized_trees AS t
CROSS JOIN scan_owners AS o ON o.scan = t.scan
CROSS JOIN temp.known_caches AS c ON c.scan = t.scan
CROSS JOIN scan_holdings AS h ON h.scan = t.scan AND h.user = o.user AND h.directory = c.directory
WHERE h.size_bytes >= o.size_bytes / 20.0
  AND NOT EXISTS (
      SELECT 1 FROM temp.known_caches AS around
      WHERE around.scan = c.scan AND instr(c.path, around.path || '/') = 1);

-- What those caches hold by each measure. The rules give each a finding of its own.
CREATE TEMP TABLE IF NOT EXISTS cached_bytes (
    scan INTEGER NOT NULL,
    holder TEXT NOT NULL,
    measure TEXT NOT NULL, -- size or cold
    path TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (scan, holder, measure, path)
);
DELETE FROM temp.cached_bytes;

INSERT INTO temp.cached_bytes
SELECT scan, holder, 'size', path, size_bytes FROM user_caches
UNION ALL
SELECT c.scan, holder, 'cold', path, c.cold_bytes
FROM user_caches AS c
CROSS JOIN scan_owners AS o ON o.scan = c.scan AND o.user = c.holder
WHERE c.cold_bytes >= o.cold_bytes / 20.0;

-- The directories that hold a tenth or more of a user's other bytes, or cold bytes, in a tree.
CREATE TEMP TABLE IF NOT EXISTS weighty_directories (
    scan INTEGER NOT NULL,
    holder TEXT NOT NULL,
    measure TEXT NOT NULL, -- size or cold
    parent INTEGER,
    directory INTEGER NOT NULL,
    bytes INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS temp.weighty_by_parent
ON weighty_directories (scan, holder, measure, parent);
DELETE FROM temp.weighty_directories;

INSERT INTO temp.weighty_directories
SELECT h.scan, h.user, measure, d.parent, h.directory,
    CASE measure WHEN 'size' THEN h.size_bytes ELSE h.cold_bytes END - coalesce((
        SELECT sum(c.bytes) FROM temp.cached_bytes AS c, sized_paths AS p
        WHERE c.scan = h.scan AND c.holder = h.user AND c.measure = m.measure AND p.id = h.directory
          AND instr(c.path || '/', rtrim(p.path, '/') || '/') = 1), 0) AS bytes
FROM temp.sized_trees AS t
CROSS JOIN scan_holdings AS h ON h.scan = t.scan
CROSS JOIN scan_owners AS o ON o.scan = h.scan AND o.user = h.user
CROSS JOIN scan_subtrees AS d ON d.scan = h.scan AND d.directory = h.directory
CROSS JOIN (SELECT 'size' AS measure UNION ALL SELECT 'cold') AS m
WHERE bytes > 0 AND 10 * bytes >= CASE measure WHEN 'size' THEN o.size_bytes ELSE o.cold_bytes END - (
    SELECT total(c.bytes) FROM temp.cached_bytes AS c
    WHERE c.scan = h.scan AND c.holder = h.user AND c.measure = m.measure);

-- The few folders that hold the bulk, none inside another. From the root down, a directory gives way
-- to its weighty children if they hold half of it: of /home/a (1 TiB) with x (600 GiB), y (300 GiB)
-- and small change, it is x and y; with a hundred equal children, it is /home/a.
CREATE TEMP TABLE IF NOT EXISTS bulk_folders (
    scan INTEGER NOT NULL,
    holder TEXT NOT NULL,
    measure TEXT NOT NULL,
    path TEXT NOT NULL, -- of the largest
    listing TEXT NOT NULL, -- the largest four with their sizes, as words
    PRIMARY KEY (scan, holder, measure)
);
DELETE FROM temp.bulk_folders;

WITH RECURSIVE judged AS (
    SELECT *,
        (SELECT total(bytes) FROM temp.weighty_directories
         WHERE scan = w.scan AND holder = w.holder AND measure = w.measure AND parent = w.directory)
        >= bytes / 2.0
        AND NOT EXISTS (SELECT 1 FROM temp.known_caches WHERE scan = w.scan AND directory = w.directory)
        AS gives_way
    FROM temp.weighty_directories AS w
),
reached AS (
    SELECT * FROM judged WHERE parent IS NULL
    UNION
    SELECT j.* FROM reached AS r
    CROSS JOIN judged AS j
        ON j.scan = r.scan AND j.holder = r.holder AND j.measure = r.measure
        AND j.parent = r.directory
    WHERE r.gives_way
),
ranked AS (
    SELECT scan, holder, measure, path, path || ' (' || human_bytes(bytes) || ')' AS words,
        row_number() OVER (PARTITION BY scan, holder, measure ORDER BY bytes DESC, path) AS place
    FROM reached
    CROSS JOIN sized_paths AS p ON p.id = directory
    WHERE NOT gives_way
)
INSERT INTO temp.bulk_folders
SELECT scan, holder, measure, max(CASE place WHEN 1 THEN path END),
    max(CASE place WHEN 1 THEN words END)
    || coalesce(', ' || max(CASE place WHEN 2 THEN words END), '')
    || coalesce(', ' || max(CASE place WHEN 3 THEN words END), '')
    || coalesce(', ' || max(CASE place WHEN 4 THEN words END), '')
FROM ranked
GROUP BY scan, holder, measure;

-- Why the rules about space cannot see a tree.
CREATE TEMP VIEW IF NOT EXISTS unsized_trees AS
SELECT NULL AS cluster, 'no tree''s sizes were taken in this period' AS reason,
    'Run "jobaudit scan --sizes /home", set scan_sizes = yes for the nightly run, or ingest a'
    || ' listing from find.' AS cure
WHERE NOT EXISTS (SELECT 1 FROM temp.sized_trees)
UNION ALL
SELECT cluster, 'the sizes of ' || root || ' were last taken on ' || local_date(scan_time),
    'Scan it again with --sizes.'
FROM last_sized_scans
WHERE age_s BETWEEN 1 AND 45 * 86400 AND EXISTS (SELECT 1 FROM temp.sized_trees)
UNION ALL
SELECT cluster,
    'the sizes of ' || root || ' are lower bounds: the scan could not read '
    || human_number(unknown_directories) || ' of its directories',
    'Scan as a user who can read them; "jobaudit query unknown-directories" lists them.'
FROM last_sized_scans
WHERE age_s = 0 AND unknown_directories > 0;

-- The rest is for the pages. With --cluster, they name only the users of that cluster.

CREATE TEMP VIEW IF NOT EXISTS storage_history AS
SELECT t.root, s.time_us / 1000000 AS scan_time, d.size_bytes, d.cold_bytes,
    s.capacity_bytes - s.free_bytes AS used_bytes, s.capacity_bytes, t.scan AS tree
FROM temp.sized_trees AS t
CROSS JOIN tree_scans AS s
    ON s.root = t.root AND s.time_us BETWEEN t.scan - 366 * 86400 * 1000000 AND t.scan
CROSS JOIN scan_subtrees AS d
    ON d.scan = s.time_us AND d.directory = (SELECT id FROM sized_paths WHERE path = t.root)
WHERE s.flaw IS NULL AND coalesce(s.cluster = t.cluster, 1);

-- Growth is the least-squares slope over the last 90 days, if the scans span a week: of the file
-- system's used space where that is known, and else of the tree.
CREATE TEMP VIEW IF NOT EXISTS storage_trees AS
WITH points AS (
    SELECT t.scan, (h.scan_time - t.scan_time) / 86400.0 AS x,
        1.0 * CASE WHEN s.capacity_bytes IS NULL THEN h.size_bytes ELSE h.used_bytes END AS y
    FROM temp.sized_trees AS t
    CROSS JOIN tree_scans AS s ON s.time_us = t.scan
    JOIN storage_history AS h ON h.tree = t.scan AND h.scan_time >= t.scan_time - 90 * 86400
),
slopes AS (
    SELECT scan, (avg(x * y) - avg(x) * avg(y)) / (avg(x * x) - avg(x) * avg(x)) AS per_day
    FROM points
    WHERE y IS NOT NULL
    GROUP BY scan
    HAVING min(x) <= -7
)
SELECT t.root, t.scan_time, d.size_bytes, d.cold_bytes, d.added_bytes, d.previous_time, t.cold_days,
    t.shows_reads, d.is_lower_bound, s.capacity_bytes, s.free_bytes,
    CAST(round(per_day) AS INTEGER) AS growth_bytes_per_day,
    CASE WHEN per_day >= 1 AND s.free_bytes / per_day < 3650
        THEN t.scan_time + CAST(86400 * (s.free_bytes / per_day) AS INTEGER)
    END AS full_time
FROM temp.sized_trees AS t
CROSS JOIN tree_scans AS s ON s.time_us = t.scan
CROSS JOIN directory_sizes AS d ON d.scan = t.scan AND d.parent IS NULL
LEFT JOIN slopes ON slopes.scan = t.scan;

CREATE TEMP VIEW IF NOT EXISTS storage_directories AS
SELECT t.root, d.path, (SELECT path FROM sized_paths WHERE id = d.parent) AS parent,
    length(rtrim(d.path, '/')) - length(replace(d.path, '/', ''))
    - length(rtrim(t.root, '/')) + length(replace(t.root, '/', '')) AS depth,
    d.user, d.size_bytes, d.cold_bytes, d.added_bytes, d.is_lower_bound
FROM temp.sized_trees AS t
CROSS JOIN directory_sizes AS d ON d.scan = t.scan
WHERE t.cluster IS NOT NULL OR d.user IS NULL OR d.user NOT IN strangers;

CREATE TEMP VIEW IF NOT EXISTS storage_owners AS
SELECT o.root, o.user, o.directories, o.entries, o.added_entries, o.size_bytes, o.cold_bytes,
    o.added_bytes, o.scan_time
FROM last_whole_scans AS s
CROSS JOIN owner_history AS o ON o.scan = s.scan
WHERE s.age_s = 0 AND (s.cluster IS NOT NULL OR o.user IS NULL OR o.user NOT IN strangers);

CREATE TEMP VIEW IF NOT EXISTS storage_crowded AS
SELECT path, user, entries, added_entries, scan_time
FROM counted_directories
WHERE age_s = 0 AND (cluster IS NOT NULL OR user IS NULL OR user NOT IN strangers);
