-- summary: directories, entries and space by owner in each scanned tree, with growth
-- period: all
SELECT root, user, directories, entries, added_entries, scan_time, previous_time, size_bytes,
    cold_bytes, added_bytes
FROM owner_history
WHERE scan_time >= :period_start AND scan_time < :period_end
  AND coalesce(next_time >= :period_end, 1)
  AND coalesce(cluster = :cluster, 1)
  AND (:user IS NULL OR user = :user)
  AND (:group IS NULL OR user IN (SELECT user FROM selected_jobs))
ORDER BY entries DESC, root, user;
