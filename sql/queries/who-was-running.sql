-- summary: users by the jobs that they had running in the period, job starts and file-server load
-- needs: servers
WITH overlapping AS (
    SELECT j.user, j.cores, j.start_time, j.end_time
    FROM jobs AS j
    WHERE (j.end_time >= :period_start OR j.end_time IS NULL AND j.state = 'running')
      AND j.start_time < :period_end
      AND (j.start_time >= :period_start
           OR coalesce(j.end_time, j.start_time + j.wall_req_s, :period_end) > :period_start)
      AND (:cluster IS NULL OR j.cluster = :cluster)
      AND (:user IS NULL OR j.user = :user)
      AND (:group IS NULL OR :group = CASE :group_by
          WHEN 'account' THEN j.account ELSE coalesce(j.group_name, j.account) END)
      AND (:node IS NULL OR hostlist_has(j.hosts, :node))
),

-- The period "all" lasts from the first start to the last end.
running AS (
    SELECT user, count(*) AS jobs, sum(cores) AS cores,
        60.0 * sum(start_time >= :period_start) / CASE
            WHEN :undated THEN max(60,
                max(max(coalesce(end_time, start_time))) OVER () - min(min(start_time)) OVER ())
            ELSE :period_end - :period_start
        END AS starts
    FROM overlapping
    GROUP BY user
)

SELECT
    user,
    sum(jobs) AS running_jobs,
    sum(cores) AS cores,
    round(total(starts), 3) AS starts_per_minute,
    sum(meta_ops) AS meta_ops,
    sum(read_bytes) AS read_bytes,
    sum(write_bytes) AS write_bytes,
    CASE max(class = 'shared') WHEN 1 THEN 'estimated' WHEN 0 THEN 'measured' END AS evidence
FROM (
    SELECT *, NULL AS class, NULL AS meta_ops, NULL AS read_bytes, NULL AS write_bytes FROM running
    UNION ALL
    SELECT user, 0, NULL, 0, class, meta_ops, read_bytes, write_bytes
    FROM selected_nfs_load
    WHERE user IS NOT NULL
)
GROUP BY user
ORDER BY 2 DESC, 4 DESC, 5 DESC, sum(read_bytes + write_bytes) DESC, user;
