-- title: Much of a file system is one user's data
-- explanation: Everyone shares the file system. When it fills, every job that writes there fails.
-- gain: Your jobs, and everyone else's, keep room to write.
-- unit: GiB
-- cost: 1
-- fix: shrink
-- setting: max_gib 1024 GiB of one user in one tree for a warning
-- setting: max_share 0.25 or this share of the tree
-- setting: min_gib 100 with at least this many GiB
-- setting: growth_gib 500 or this many GiB more within 30 days. Doubling, by min_gib or more, is a note

-- part: findings
-- Growth is measured from the earliest scan of the last 30 days, else from the one before those. A
-- scan that could not read what is now a large directory would make old data seem new.
WITH baselines AS (
    SELECT t.scan,
        coalesce(min(CASE WHEN s.time_us >= t.scan - 30 * 86400 * 1000000 THEN s.time_us END),
            max(s.time_us)) AS baseline
    FROM sized_trees AS t
    CROSS JOIN tree_scans AS s ON s.root = t.root AND s.time_us < t.scan
    WHERE s.has_sizes AND s.flaw IS NULL AND coalesce(s.cluster = t.cluster, 1)
      AND NOT EXISTS (
          SELECT 1 FROM scan_gaps AS g
          CROSS JOIN sized_paths AS p ON p.path = rtrim(g.prefix, '/')
          CROSS JOIN scan_subtrees AS d ON d.scan = t.scan AND d.directory = p.id
          WHERE g.scan = s.time_us AND d.size_bytes >= 1 << 30)
    GROUP BY t.scan
),

spaces AS (
    SELECT u.*, 1.0 * u.size_bytes / (1 << 30) AS gib, 1.0 * u.size_bytes / tree_bytes AS share,
        u.size_bytes - coalesce(o.size_bytes, 0) AS added_bytes, baseline / 1000000 AS since_time,
        1.0 * (u.size_bytes - coalesce(o.size_bytes, 0)) / (1 << 30)
        / max(1, (u.scan - baseline) / 1e6 / 86400 / 30) AS monthly_gib
    FROM user_spaces AS u
    LEFT JOIN baselines AS b ON b.scan = u.scan
    LEFT JOIN scan_owners AS o ON o.scan = b.baseline AND o.user = u.holder
),

judged AS (
    SELECT *,
        CASE
            WHEN gib >= setting('max_gib', cluster) OR monthly_gib >= setting('growth_gib', cluster)
                OR share >= setting('max_share', cluster) AND gib >= setting('min_gib', cluster)
                THEN 'warning'
            WHEN monthly_gib >= max(gib / 2, setting('min_gib', cluster)) THEN 'note'
        END AS severity,
        CASE WHEN is_exact THEN 'measured' ELSE 'estimated' END AS evidence,
        CASE WHEN has_address(user) THEN 'user' ELSE 'admin' END AS audience,
        (SELECT total(bytes) FROM cached_bytes
         WHERE scan = spaces.scan AND holder = spaces.holder AND measure = 'size') / (1 << 30)
            AS cached_gib
    FROM spaces
)

SELECT
    cluster, user, severity, evidence, audience, b.path, 'shrink' AS fix_kind,
    gib - cached_gib AS harm,
    'Your files took ' || CASE WHEN is_lower_bound THEN 'at least ' ELSE '' END
    || human_bytes(size_bytes) || ' of ' || root || ' on ' || local_date(scan_time) || ', '
    || printf('%.0f', 100 * share) || '% of what it held'
    || CASE WHEN monthly_gib >= 1
        THEN ' and ' || human_bytes(added_bytes) || ' more than on ' || local_date(since_time)
        ELSE ''
    END || CASE WHEN cached_gib > 0 THEN '. Caches aside, the' ELSE '. The' END
    || ' bulk is in ' || b.listing || '.' AS summary
FROM judged AS j
JOIN bulk_folders AS b ON b.scan = j.scan AND b.holder = j.holder AND b.measure = 'size'
WHERE severity IS NOT NULL
  -- Beside caches that are most of it, the rest must be worth a finding of its own.
  AND gib - cached_gib >= min(cached_gib, setting('min_gib', cluster), setting('max_gib', cluster))

UNION ALL

SELECT
    cluster, user, severity, evidence, audience, c.path, c.fix_kind, 1.0 * c.size_bytes / (1 << 30),
    'Of your ' || human_bytes(j.size_bytes) || ' in ' || root || ', ' || human_bytes(c.size_bytes)
    || ' is ' || c.contents || ', ' || c.path || '.'
FROM judged AS j
JOIN user_caches AS c ON c.scan = j.scan AND c.holder = j.holder
WHERE severity IS NOT NULL;

-- part: judged
SELECT cluster, user, count(*) AS judged FROM user_spaces GROUP BY cluster, user;

-- part: blind
SELECT cluster, reason, cure FROM unsized_trees;
