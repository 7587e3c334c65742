-- summary: what ran on one --node at any time during the period
-- requires: node
SELECT cluster, job_id, user, name, state, start_time, end_time, cores, load, mem_peak_bytes
FROM jobs
WHERE (end_time >= :period_start OR end_time IS NULL AND (state = 'running' OR :undated))
  AND coalesce(start_time < :period_end, :undated)
  AND (:cluster IS NULL OR cluster = :cluster)
  AND (:user IS NULL OR user = :user)
  AND (:group IS NULL
       OR :group = CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END)
  AND hostlist_has(hosts, :node)
ORDER BY start_time, job_number;
