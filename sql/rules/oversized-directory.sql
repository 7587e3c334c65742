-- title: A directory holds too many entries
-- explanation: Each listing of a crowded directory, and each new file in it, makes the file server
--   work through all of it, while everyone else waits.
-- gain: Listing, opening and backing up these files gets faster.
-- unit: entries
-- cost: 0.02
-- fix: directory
-- setting: max_entries 1000 a directory may hold this many
-- setting: critical_entries 10000 past this many it is critical
-- setting: max_age_days 90 a count that is older than the period by this much is not judged
-- setting: software */site-packages*,*/node_modules*,*conda*/*,*mamba*/*,*/.cache/*,*/.git/*,*/.spack/*,*/share/man/*
--   paths that a program laid out, not their owner: only a note, unless critical

-- part: findings
-- The latest count stands for any period: what has been cleaned up is held against nobody.
SELECT
    coalesce(d.cluster, h.cluster) AS cluster,
    d.user,
    path,
    entries AS harm,
    CASE
        WHEN entries > setting('critical_entries', d.cluster) THEN 'critical'
        WHEN listed(setting('software', d.cluster), path) THEN 'note'
        ELSE 'warning'
    END AS severity,
    CASE WHEN (SELECT is_exact FROM tree_scans WHERE time_us = d.scan) THEN 'measured' ELSE 'estimated' END
        AS evidence,
    -- A uid without a name has no address.
    CASE WHEN d.user GLOB '*[^0-9]*' AND d.user <> 'root' THEN 'user' ELSE 'admin' END AS audience,
    'The directory ' || path || ' held ' || human_number(entries) || ' entries on '
    || local_date(scan_time)
    || CASE WHEN added_entries > 0
        THEN ', ' || human_number(added_entries) || ' more than on ' || local_date(previous_time)
        ELSE ''
    END || '.' AS summary
FROM crowded_directories AS d
LEFT JOIN home_clusters AS h ON h.user = d.user
WHERE entries > setting('max_entries', d.cluster)
  AND scan_time >= :period_start - 86400 * setting('max_age_days', d.cluster);

-- part: judged
SELECT coalesce(o.cluster, h.cluster) AS cluster, o.user, count(*) AS judged
FROM directory_owners AS o
LEFT JOIN home_clusters AS h ON h.user = o.user
GROUP BY 1, 2;

-- part: blind
SELECT
    NULL AS cluster,
    'no directory has been counted lately' AS reason,
    'run "jobaudit scan /home", or ingest a listing from find or a GPFS policy' AS cure
WHERE NOT EXISTS (
    SELECT 1 FROM scans WHERE scan_time >= :period_start - 86400 * setting('max_age_days'))
UNION ALL
SELECT cluster, 'the latest scan of ' || root || ' is incomplete: ' || flaw, 'scan it again'
FROM scans
WHERE is_latest AND flaw IS NOT NULL
UNION ALL
SELECT
    cluster,
    'the latest scan of ' || root || ' could not read ' || human_number(unknown_directories)
    || ' of its directories',
    'scan as a user who can read them; "jobaudit query unknown-directories" lists them'
FROM scans
WHERE is_latest AND unknown_directories > 0;
