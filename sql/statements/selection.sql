-- name: newest_end
SELECT end_time
FROM runs
WHERE end_time IS NOT NULL
  AND (:cluster IS NULL OR +workload IN (SELECT id FROM workloads WHERE cluster = :cluster))
ORDER BY end_time DESC
LIMIT 1;

-- name: create
CREATE TEMP TABLE IF NOT EXISTS selection (
    period_start INTEGER,
    period_end INTEGER,
    undated INTEGER,
    cluster TEXT,
    user TEXT,
    group_name TEXT,
    node TEXT,
    group_by TEXT,
    is_default_period INTEGER
);
DELETE FROM temp.selection;

CREATE TEMP VIEW IF NOT EXISTS selected_jobs AS
SELECT
    j.*,
    CASE s.group_by WHEN 'account' THEN j.account ELSE coalesce(j.group_name, j.account) END
        AS grouping
FROM temp.selection AS s
CROSS JOIN main.jobs AS j
WHERE (j.end_time >= s.period_start AND j.end_time < s.period_end
       OR j.end_time IS NULL AND s.undated)
  AND (s.cluster IS NULL OR j.cluster = s.cluster)
  AND (s.user IS NULL OR j.user = s.user)
  AND (s.group_name IS NULL OR grouping = s.group_name)
  AND (s.node IS NULL OR hostlist_has(j.hosts, s.node));

-- name: fill
INSERT INTO temp.selection
VALUES (
    :period_start, :period_end, :undated, :cluster, :user, :group, :node, :group_by,
    :is_default_period
);
