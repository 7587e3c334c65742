-- title: Data that nobody uses fills the file system
-- explanation: Files that are no longer read take the same fast, shared space as those that jobs
--   need today. An archive keeps them for less.
-- gain: Your quota has room for current work.
-- unit: GiB
-- cost: 1
-- fix: archive
-- setting: cold_days 180 days without use that make a file cold, from the next scan on; if not set, those of [site]
-- setting: ratio 0.25 this share of a user's data in a tree must be cold
-- setting: note_gib 100 cold GiB for a note
-- setting: min_gib 500 and for a warning
-- note: harm >= note_gib
-- warning: harm >= min_gib

-- part: findings
WITH cold AS (
    SELECT *,
        CASE WHEN is_exact AND shows_reads THEN 'measured' ELSE 'estimated' END AS evidence,
        CASE WHEN has_address(user) THEN 'user' ELSE 'admin' END AS audience,
        CASE WHEN shows_reads THEN 'read or changed' ELSE 'changed' END
        || ' for ' || counted(cold_days, 'day') AS disuse,
        CASE
            WHEN shows_reads THEN ''
            WHEN EXISTS (SELECT 1 FROM scan_shards WHERE scan = u.scan AND fingerprint IS NULL)
                THEN ' Reads cannot be seen, since the file system is mounted noatime: some of it may be in use.'
            ELSE ' Reads cannot be seen, since the listing has no access times: some of it may be in use.'
        END AS doubt,
        1.0 * cold_bytes / (1 << 30) AS gib,
        (SELECT total(bytes) FROM cached_bytes
         WHERE scan = u.scan AND holder = u.holder AND measure = 'cold') / (1 << 30) AS cached_gib
    FROM user_spaces AS u
    WHERE cold_bytes > 0 AND cold_bytes >= size_bytes * setting('ratio', cluster)
),

caches AS (
    SELECT c.*
    FROM cold
    JOIN user_caches AS c ON c.scan = cold.scan AND c.holder = cold.holder
    JOIN cached_bytes AS b
        ON b.scan = c.scan AND b.holder = c.holder AND b.measure = 'cold' AND b.path = c.path
)

SELECT
    cluster, user, evidence, audience, b.path, 'archive' AS fix_kind,
    gib - cached_gib AS harm,
    'On ' || local_date(scan_time) || ', ' || CASE WHEN is_lower_bound THEN 'at least ' ELSE '' END
    || human_bytes(cold_bytes) || ' of your ' || human_bytes(size_bytes) || ' in ' || root
    || ' had not been ' || disuse
    || CASE WHEN cached_gib > 0 THEN '. Caches aside, the' ELSE '. The' END
    || ' bulk of that is in ' || b.listing || '.' || doubt AS summary
FROM cold
JOIN bulk_folders AS b ON b.scan = cold.scan AND b.holder = cold.holder AND b.measure = 'cold'
-- Beside caches that are most of it, the rest must be worth a note, or take the total past a floor.
WHERE gib - cached_gib >= min(cached_gib, setting('note_gib', cluster))
   OR cached_gib < setting('note_gib', cluster)
   OR cached_gib < setting('min_gib', cluster) AND gib >= setting('min_gib', cluster)

UNION ALL

SELECT
    cluster, user, evidence, audience, c.path, c.fix_kind, 1.0 * c.cold_bytes / (1 << 30),
    human_bytes(c.cold_bytes) || ' in ' || c.path || ', which is ' || c.contents
    || ', had not been ' || disuse || '.' || doubt
FROM cold
JOIN caches AS c ON c.scan = cold.scan AND c.holder = cold.holder;

-- part: judged
SELECT cluster, user, count(cold_bytes) AS judged FROM user_spaces GROUP BY cluster, user;

-- part: blind
SELECT cluster, reason, cure FROM unsized_trees
UNION ALL
SELECT cluster, 'the listing of ' || root || ' has no dates',
    'Add mtime=, atime= and ctime= to the SHOW clause of the policy.'
FROM sized_trees
WHERE cold_days IS NULL;
