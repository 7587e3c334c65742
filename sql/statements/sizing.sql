-- name: workload
SELECT cluster, user, stem, cores_req, mem_req_bytes, wall_req_s
FROM workloads
WHERE id = :workload;

-- name: runs
SELECT
    workload, end_time, state, flags, wall_s, mem_peak_bytes, peak_basis, nodes,
    context IN (SELECT id FROM contexts WHERE mem_resource IN ('h_vmem', 's_vmem', 'h_data', 's_data'))
FROM runs
WHERE end_time >= :period_start AND end_time < :period_end
  AND (coalesce(:cluster, :user) IS NULL OR +workload IN (
      SELECT id FROM workloads
      WHERE (:cluster IS NULL OR cluster = :cluster) AND (:user IS NULL OR user = :user)))
  AND state NOT IN (1, 2);

-- name: undated_runs
SELECT
    workload, end_time, state, flags, wall_s, mem_peak_bytes, peak_basis, nodes,
    context IN (SELECT id FROM contexts WHERE mem_resource IN ('h_vmem', 's_vmem', 'h_data', 's_data'))
FROM runs
WHERE end_time IS NULL AND state NOT IN (1, 2);

-- name: newest_end
SELECT max(end_time) FROM runs WHERE end_time >= :period_start AND end_time < :period_end;

-- name: basis
-- What it is now, and what it was when the month was kept. Pruning moves the first end time.
SELECT
    printf('%d %d %d %s', :period_end,
        (SELECT min(end_time) FROM runs WHERE end_time >= :period_start),
        (SELECT sum(changes) FROM end_days
         WHERE day BETWEEN :period_start / 86400 AND (:period_end - 1) / 86400),
        :method),
    (SELECT basis FROM sizing_months WHERE start_time = :period_start);

-- name: tallies
SELECT tallies FROM sizing_tallies WHERE start_time = :period_start AND owner = :owner;

-- name: forget_tallies
DELETE FROM sizing_tallies WHERE start_time = :period_start;

-- name: keep_month
INSERT OR REPLACE INTO sizing_months VALUES (:period_start, :period_end, :basis);

-- name: keep_tallies
INSERT INTO sizing_tallies VALUES (:period_start, :owner, :tallies);

-- name: replay_extent
SELECT
    (SELECT min(end_time) FROM runs WHERE end_time >= :period_start AND end_time < :period_end),
    (SELECT max(end_time) FROM runs WHERE end_time >= :period_start AND end_time < :period_end);

-- name: replay_runs
-- The group and the node pick the jobs that are scored, and leave the advice as it is. A job that
-- was submitted before the month began could not have followed advice that came later.
SELECT
    r.workload,
    r.end_time >= :period_start AND r.end_time < :period_end
        AND (:group IS NULL OR :group = (
            SELECT CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
            FROM contexts WHERE id = r.context))
        AND (:node IS NULL OR hostlist_has((SELECT text FROM texts WHERE id = r.hosts), :node)),
    coalesce(r.submit_time, r.start_time, r.end_time - r.wall_s, r.end_time) >= :month_start,
    r.state, coalesce(r.cores, w.cores_req), r.wall_s, w.wall_req_s, r.mem_peak_bytes, w.mem_req_bytes
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
WHERE r.end_time >= :month_start AND r.end_time < :month_end
  AND r.state NOT IN (1, 2)
  AND (:cluster IS NULL OR w.cluster = :cluster)
  AND (:user IS NULL OR w.user = :user)
ORDER BY r.end_time, r.number, r.task;
