-- What the admins' storage page says of the file servers. A `load` is one server and measure, given
-- as the rowid of one of its rows in temp.server_load.

-- name: coverage
SELECT
    *,
    CASE source
        WHEN 'nfs' THEN 'The nodes’ NFS counters'
        WHEN 'lustre' THEN 'Lustre’s job counters'
        ELSE 'The servers’ own tables'
    END AS title,
    days < all_days OR nodes < all_nodes AS is_partial
FROM temp.server_coverage
WHERE days > 0;

-- name: loads
-- Of the six servers with most operations.
SELECT
    l.*,
    'plot/server.gp' AS plot_script,
    measure = 'bytes' AS is_data,
    (SELECT count(*) FROM (SELECT DISTINCT server, measure FROM temp.server_load WHERE per_s > 0))
        AS all_rows
FROM (
    SELECT min(rowid) AS load, server, measure FROM temp.server_load
    GROUP BY server, measure
    HAVING max(per_s) > 0
) AS l
JOIN (
    SELECT server, total(per_s * (measure = 'operations')) AS operations FROM temp.server_load
    GROUP BY server ORDER BY 2 DESC LIMIT 6
) USING (server)
WHERE (SELECT first_day FROM temp.page_calendar) IS NOT NULL
ORDER BY operations DESC, server, measure DESC;

-- name: bins
-- The height of each layer's top edge. Bytes are in MiB.
SELECT
    (start_time - first_day) / 86400.0 AS from_day,
    (end_time - first_day) / 86400.0 AS to_day,
    lag(end_time, 1, 0) OVER in_turn < start_time AS follows_gap,
    total(rate * (place <= 1)) AS top_1,
    total(rate * (place <= 2)) AS top_2,
    total(rate * (place <= 3)) AS top_3,
    total(rate * (place <= 4)) AS top_4,
    total(rate * (place <= 5)) AS top_5,
    total(rate * (place <= 6)) AS top_6,
    total(rate) AS top_7
FROM (
    SELECT *, per_s / CASE measure WHEN 'bytes' THEN 1 << 20 ELSE 1 END AS rate
    FROM temp.server_load
    WHERE (server, measure) = (SELECT server, measure FROM temp.server_load WHERE rowid = :load)
)
CROSS JOIN temp.page_calendar
GROUP BY start_time
WINDOW in_turn AS (ORDER BY start_time)
ORDER BY start_time;

-- name: layers
SELECT place AS layer, l.user, o.page, l.kind = 'others' AS is_others
FROM temp.server_load AS l
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = l.user
WHERE (server, measure) = (SELECT server, measure FROM temp.server_load WHERE rowid = :load)
  AND per_s > 0
GROUP BY place
ORDER BY place;

-- name: peaks
SELECT
    p.rowid AS peak,
    row_number() OVER (ORDER BY start_time) AS number,
    start_time,
    end_time - start_time AS length_s,
    ((start_time + end_time) / 2 - first_day) / 86400.0 AS day,
    CASE measure WHEN 'bytes' THEN human_bytes(per_s) ELSE human_number(per_s) END AS amount,
    CASE measure WHEN 'bytes' THEN human_bytes(usual_per_s) ELSE human_number(usual_per_s) END
        AS usual_amount
FROM temp.server_peaks AS p
CROSS JOIN temp.page_calendar
WHERE (server, measure) = (SELECT server, measure FROM temp.server_load WHERE rowid = :load)
ORDER BY start_time;

-- name: runners
SELECT u.user, o.page, round(share_pct) AS share_pct, evidence = 'estimated' AS is_estimated,
    counted(nullif(running_jobs, 0), 'job') AS jobs
FROM temp.server_peaks AS p
JOIN temp.server_peak_users AS u USING (server, measure, start_time)
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = u.user
WHERE p.rowid = :peak
ORDER BY place;

-- name: leaders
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

-- name: suspects
SELECT s.*, bytes AS data_bytes, o.page, count(*) OVER () AS all_rows
FROM temp.server_suspects AS s
LEFT JOIN temp.page_owners AS o ON o.kind = 'user' AND o.owner = s.user
ORDER BY bytes DESC
LIMIT 50;
