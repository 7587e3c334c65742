-- name: totals
CREATE TEMP TABLE IF NOT EXISTS sizing_totals (workload INTEGER PRIMARY KEY, runs, days, wall_s, timeouts, peak, kills);
DELETE FROM sizing_totals;

-- name: fill
INSERT INTO sizing_totals
SELECT workload, sum(state = 3), count(DISTINCT end_time / 86400), max(wall_s), sum(state = 6),
       max(mem_peak_bytes), sum(state = 7)
FROM runs WHERE coalesce(end_time, 0) < :period_end GROUP BY workload;

-- name: workload
SELECT 'cluster ' || cluster, runs, days, wall_req_s, wall_s, timeouts, mem_req_bytes, peak, kills
FROM workloads JOIN sizing_totals ON workload = id WHERE id = :workload;
