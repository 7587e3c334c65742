-- title: A node makes jobs fail
-- explanation: A node that fails its jobs at once is always free, so it is sent ever more of them.
--   These failures are held against no user.
-- audience: admin
-- unit: failed jobs

-- part: findings
WITH faults AS (
    SELECT
        f.*,
        count(*) AS failed_jobs,
        sum(r.state = state('timeout')) AS hung_jobs,
        sum(r.state = state('completed')) AS dead_gpu_jobs,
        count(DISTINCT w.user) AS users,
        min(r.end_time) AS first_time,
        max(r.end_time) AS last_time,
        total(coalesce(r.cores, w.cores_req) * 1.0 * r.wall_s) / 3600 AS core_hours
    FROM bad_node_runs AS b
    CROSS JOIN node_faults AS f ON f.id = b.fault
    CROSS JOIN runs AS r ON r.id = b.run
    CROSS JOIN workloads AS w ON w.id = r.workload
    -- A type of GPU that reads 0 on every node is one that the monitor cannot read.
    WHERE CASE WHEN r.state = state('completed') THEN
        (SELECT coalesce(gpu_type, '') FROM contexts WHERE id = r.context) IN (
            SELECT coalesce(gpu_type, '') FROM contexts WHERE id IN (
                SELECT context FROM runs
                WHERE end_time >= :period_start AND end_time < :period_end AND gpu_use_pct > 0))
        ELSE 1 END
    GROUP BY f.id
)
SELECT
    cluster,
    node AS path,
    sum(failed_jobs) AS jobs,
    'warning' AS severity,
    CASE WHEN count(twins) = count(*) THEN 'estimated' END AS evidence,
    1 + total(core_hours) / sum(failed_jobs) AS cost,
    (SELECT group_concat(job_id, ' ') FROM (
        SELECT job_id(w.scheduler, r.number, r.task, r.flags) AS job_id
        FROM bad_node_runs AS b
        CROSS JOIN runs AS r ON r.id = b.run
        CROSS JOIN workloads AS w ON w.id = r.workload
        WHERE b.node = faults.node AND w.cluster = faults.cluster
        ORDER BY r.end_time DESC
        LIMIT 3
    )) AS example_jobs,
    group_concat(
        'From ' || local_time(first_time) || ' to ' || local_time(last_time) || ', ' || node || CASE
            WHEN is_crash THEN ' was in ' || human_number(failed_jobs) || ' of the '
                || counted(jobs, 'job') || ' lost to node failures, with '
                || counted(core_hours, 'core-hour') || ' of work.'
                || coalesce(' It could as well be ' || twins || ', in the same jobs.', '')
            ELSE ' failed ' || human_number(failed_jobs) || ' of its ' || counted(jobs, 'job')
                || ', from ' || counted(users, 'user') || ' whose jobs seldom fail elsewhere.'
                || coalesce(' ' || counted(nullif(hung_jobs, 0), 'job')
                    || ' sat idle until the time limit.', '')
                || coalesce(' ' || counted(nullif(dead_gpu_jobs, 0), 'job') || ' completed with 0% GPU'
                    || ' use: the node''s GPUs or their monitor do not work.', '')
        END, ' ') AS summary,
    'Take ' || node || ' out of service, and read its logs and those jobs'' output.'
        AS fix_instructions
FROM faults
WHERE :node IS NULL OR hostlist_has(node, :node)
GROUP BY cluster, node;
