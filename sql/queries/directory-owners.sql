-- summary: directories and entries by owner in each scanned tree, with growth
-- period: all
SELECT root, user, directories, entries, added_entries, scan_time, previous_time
FROM directory_owners
WHERE scan_time >= :period_start AND scan_time < :period_end
  AND coalesce(cluster = :cluster, 1)
  AND (:user IS NULL OR user = :user)
  AND (:group IS NULL OR user IN (SELECT user FROM selected_jobs))
ORDER BY entries DESC, root, user;
