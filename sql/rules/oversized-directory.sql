-- title: A directory holds too many entries
-- explanation: Each listing of a crowded directory, and each new file in it, makes the file server
--   work through all of it, while everyone else waits.
-- gain: Listing, opening and backing up these files gets faster.
-- unit: entries
-- cost: 0.02
-- fix: directory
-- setting: max_entries 1000 a directory may hold this many
-- setting: critical_entries 10000 past this many it is critical
-- setting: max_age_days 0 a count may be this much older than the period and still be judged
-- setting: software */site-packages*,*/dist-packages*,*/node_modules*,*conda/*,*conda?/*,*/conda*/*,*mamba*/*,*/miniforge*/*,*/R/*-library*,*/.julia/*,*/.cargo/*,*/.npm/*,*/.cache/*,*/.git/*,*/.spack/*,*/share/man/*
--   paths that a program laid out, not their owner: only a note, unless critical

-- part: findings
-- The period's last count stands: what was cleaned up by then is held against nobody.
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
    CASE WHEN is_exact THEN 'measured' ELSE 'estimated' END AS evidence,
    CASE WHEN has_address(d.user) THEN 'user' ELSE 'admin' END AS audience,
    CASE WHEN listed(setting('software', d.cluster), path) THEN
        'A program laid this folder out, and moving or deleting its files by hand would break it.'
        || ' Use that program to remove the packages, environments or cached files that you no longer'
        || ' need. Software that many jobs load is best kept in one container image.'
    END AS fix_instructions,
    'The directory ' || path || ' held ' || human_number(entries) || ' entries on '
    || local_date(scan_time)
    || CASE WHEN added_entries > 0
        THEN ', ' || human_number(added_entries) || ' more than on ' || local_date(previous_time)
        ELSE ''
    END || '.' AS summary
FROM counted_directories AS d
LEFT JOIN home_clusters AS h ON h.user = d.user
WHERE entries > setting('max_entries', d.cluster)
  AND age_s <= 86400 * setting('max_age_days', d.cluster)
  AND (:cluster IS NULL OR coalesce(d.cluster, h.cluster) = :cluster);

-- part: judged
SELECT coalesce(s.cluster, h.cluster) AS cluster, nullif(o.user, '') AS user, count(*) AS judged
FROM last_whole_scans AS s
CROSS JOIN scan_owners AS o ON o.scan = s.scan
LEFT JOIN home_clusters AS h ON h.user = o.user
WHERE age_s <= 86400 * setting('max_age_days', s.cluster)
GROUP BY 1, 2;

-- part: blind
WITH trees AS (
    SELECT *, age_s <= 86400 * setting('max_age_days', cluster) AS is_recent FROM last_scans
)
SELECT
    NULL AS cluster,
    'no directory was counted in this period' AS reason,
    'Run "jobaudit scan /home", or ingest a listing from find or a GPFS policy.' AS cure
WHERE NOT EXISTS (SELECT 1 FROM trees WHERE is_recent)
UNION ALL
SELECT cluster, root || ' was last counted on ' || local_date(scan_time), 'Scan it again.'
FROM trees
WHERE NOT is_recent AND age_s <= 45 * 86400 AND EXISTS (SELECT 1 FROM trees WHERE is_recent)
UNION ALL
SELECT cluster, 'the latest scan of ' || root || ' is incomplete: ' || flaw, 'Scan it again.'
FROM trees
WHERE is_recent AND flaw IS NOT NULL
UNION ALL
SELECT
    cluster,
    'the latest scan of ' || root || ' could not read ' || human_number(unknown_directories)
    || ' of its directories',
    'Scan as a user who can read them; "jobaudit query unknown-directories" lists them.'
FROM trees
WHERE is_recent AND unknown_directories > 0;
