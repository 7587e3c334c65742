-- summary: the directories with the most entries, and their growth since the scan before
-- period: all
SELECT path, user, entries, added_entries, scan_time, previous_time
FROM crowded_directories
WHERE scan_time >= :period_start AND scan_time < :period_end
  AND coalesce(cluster = :cluster, 1)
  AND (:user IS NULL OR user = :user)
  AND (:group IS NULL OR user IN (SELECT user FROM selected_jobs))
ORDER BY entries DESC, path;
