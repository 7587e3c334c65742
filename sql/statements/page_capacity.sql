-- The admins' page on how full the clusters were.

-- name: queues
SELECT *, round(100.0 * wait_p90_s / max(wait_p90_s) OVER ()) AS wait_share
FROM temp.queue_summary
WHERE wait_p50_s IS NOT NULL
ORDER BY wait_p90_s DESC, jobs DESC
LIMIT 100;
