-- summary: jobs that failed or were killed, by workload and cause; try it with --user
-- needs: capacity
SELECT
    w.cluster,
    w.user,
    CASE typeof(r.name)
        WHEN 'integer' THEN replace(w.stem, '#', r.name)
        ELSE coalesce(r.name, w.stem)
    END AS name,
    CASE WHEN r.state NOT IN (state('pending'), state('running')) THEN state_name(r.state) END AS state,
    r.exit_code,
    count(*) AS jobs,
    round(sum(coalesce(r.cores, w.cores_req) * 1.0 * r.wall_s) / 3600, 2) AS core_hours,
    job_id(w.scheduler, r.number, r.task, r.flags) AS last_job_id,
    max(r.end_time) AS last_time,
    CASE
        WHEN b.node IS NOT NULL THEN 'bad_node'
        WHEN r.cause > 0 OR r.state NOT IN (state('completed'), state('cancelled'))
            THEN end_cause(r.cause, r.state, r.exit_code, r.flags)
        WHEN r.flags & flag('hit_mem_limit') THEN 'out_of_memory'
        ELSE 'out_of_time'
    END AS cause,
    b.node AS bad_node
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
LEFT JOIN bad_node_runs AS b ON b.run = r.id
WHERE (r.end_time >= :period_start AND r.end_time < :period_end OR r.end_time IS NULL AND :undated)
  AND (r.state IN (state('failed'), state('timeout'), state('out_of_memory'), state('node_fail'))
       OR r.flags & flag('hit_mem_limit', 'hit_time_limit'))
  AND (:cluster IS NULL OR w.cluster = :cluster)
  AND (:user IS NULL OR w.user = :user)
  AND (:group IS NULL OR :group = (
        SELECT CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
        FROM contexts
        WHERE id = r.context))
  AND (:node IS NULL OR hostlist_has((SELECT text FROM texts WHERE id = r.hosts), :node))
GROUP BY r.workload, r.state, r.exit_code, 10, b.node -- column 10 is the cause
ORDER BY jobs DESC, last_time DESC;
