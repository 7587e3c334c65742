-- summary: the directories that the latest scans could not read
-- period: all
SELECT path, reason, scan_time
FROM unknown_directories
WHERE scan_time >= :period_start AND scan_time < :period_end AND coalesce(cluster = :cluster, 1)
ORDER BY path;
