-- The admins' page on file systems and their servers.

-- name: file_servers
-- Data and metadata hurt a server in different ways, so the leaders in either are listed.
SELECT
    l.*,
    o.page,
    CASE class WHEN 'sole' THEN 'measured' WHEN 'shared' THEN 'estimated' ELSE class END AS evidence
FROM (
    SELECT
        *,
        row_number() OVER (ORDER BY coalesce(read_bytes, 0) + coalesce(write_bytes, 0) DESC)
            AS data_rank,
        row_number() OVER (ORDER BY coalesce(meta_ops, ops) DESC) AS metadata_rank
    FROM temp.selected_nfs_load) AS l
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = l.user
WHERE min(data_rank, metadata_rank) <= 20
ORDER BY min(data_rank, metadata_rank), data_rank;

-- name: directories
SELECT f.path, f.user, o.page, harm AS entries, max(d.added_entries) AS added_entries
FROM temp.findings AS f
LEFT JOIN crowded_directories AS d ON d.path = f.path AND d.entries = f.harm
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = f.user
WHERE rule = 'oversized-directory' AND f.path IS NOT NULL
GROUP BY f.rowid
ORDER BY harm DESC
LIMIT 50;

-- name: directory_owners
SELECT root, user, o.page, directories, entries, added_entries, scan_time AS scan_date
FROM directory_owners
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = user
WHERE coalesce(cluster = (SELECT cluster FROM temp.selection), 1)
ORDER BY entries DESC
LIMIT 20;
