-- summary: the directories that take the most space, subfolders included, with cold data and growth
-- period: all
SELECT path, user, size_bytes, cold_bytes, added_bytes, scan_time, previous_time, is_lower_bound
FROM directory_sizes
WHERE scan_time >= :period_start AND scan_time < :period_end
  AND coalesce(next_time >= :period_end, 1)
  AND coalesce(cluster = :cluster, 1)
  AND (:user IS NULL OR user = :user)
  AND (:group IS NULL OR user IN (SELECT user FROM selected_jobs))
ORDER BY size_bytes DESC, path;
