-- name: census
SELECT 1 FROM runs WHERE end_time IS NULL AND :undated AND visit(:visitor, id, workload)
UNION ALL
SELECT 1 FROM runs
WHERE end_time >= :period_start AND end_time < :period_end AND visit(:visitor, id, workload);

-- name: workload
SELECT cluster, scheduler, queue, user, stem, hash, cores_req, gpus, mem_req_bytes, wall_req_s
FROM workloads
WHERE id = :id;

-- name: runs
-- It is used as a subquery.
SELECT
    id, number, task, origin, workload, context, state, flags, submit_time,
    coalesce(held_s, 0) AS held_s, start_time, end_time, wall_s, cpu_ms / 1000.0 AS cpu_s,
    coalesce(lost_wall_s, 0) AS lost_wall_s, cores, nodes, tasks, mem_peak_bytes, peak_basis,
    io_bytes, gpu_use_pct, workdir, idle_nodes, idle_gpus, gpu_mem_peak_bytes, gpu_use_basis,
    billing, hosts
FROM runs
WHERE id BETWEEN :first AND :last
  AND (:group IS NULL OR :group = (
        SELECT CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
        FROM contexts
        WHERE contexts.id = context
    ))
  AND (:node IS NULL OR hostlist_has((SELECT text FROM texts WHERE texts.id = hosts), :node))

-- name: context
SELECT
    CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
        AS grouping,
    account, qos, pe, resources, mem_resource, gpu_type
FROM contexts
WHERE id = :id;

-- name: bad_node_runs
SELECT run FROM temp.bad_node_runs;

-- name: thresholds
-- The standard counts of workload_summary, the bursts of user_summary and the advice follow these
-- rules' settings. The rules themselves do not depend on this.
SELECT
    rule_setting('cpu-oversubscribed', 'ratio', :cluster, :queue) AS overload_ratio,
    rule_setting('cpu-oversubscribed', 'margin_cores', :cluster, :queue) AS overload_margin_cores,
    rule_setting('cpu-idle', 'ratio', :cluster, :queue) AS underload_ratio,
    rule_setting('cpu-idle', 'min_cores', :cluster, :queue) AS underload_min_cores,
    rule_setting('cpu-idle', 'gib_per_core', :cluster, :queue) * (1 << 30) AS mem_per_core_bytes,
    rule_setting('memory-under-requested', 'ratio', :cluster, :queue) AS mem_exceeded_ratio,
    rule_setting('short-jobs', 'short_s', :cluster, :queue) AS short_s,
    rule_setting('short-jobs', 'very_short_s', :cluster, :queue) AS very_short_s,
    rule_setting('short-time-request', 'min_limit_s', :cluster, :queue) AS min_limit_s,
    rule_setting('too-many-cores', 'max_cores', :cluster, :queue) AS max_cores,
    rule_setting('gpu-idle', 'idle_pct', :cluster, :queue) AS gpu_idle_pct,
    rule_setting('submit-burst', 'rate', :cluster, :queue) AS burst_rate;

-- name: traffic_rules
-- The peaks and bursts of user_summary leave out the work that is exempt from these.
SELECT 'job-flood' AS flood_rule, 'submit-burst' AS burst_rule;

-- name: workload_columns
SELECT * FROM temp.workload_columns;

-- name: connect
-- Its first use declares such a table, which a rule's own statement may not do.
SELECT 1 FROM measured_runs, summarized_workloads LIMIT 0;
