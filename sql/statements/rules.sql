-- name: subject
-- Always one row. Someone with no jobs on the cluster keeps the group of their jobs elsewhere.
SELECT
    w.cluster,
    w.user,
    CASE WHEN w.id IS NOT NULL THEN w.queue WHEN u.cluster = :cluster THEN u.queue END AS queue,
    CASE WHEN w.id IS NOT NULL THEN w.group_name ELSE u.group_name END AS group_name,
    CASE WHEN w.id IS NOT NULL THEN w.qos WHEN u.cluster = :cluster THEN u.qos END AS qos
FROM (SELECT 1)
LEFT JOIN temp.workload_summary AS w ON w.workload = :workload
LEFT JOIN temp.user_summary AS u ON u.user = :user AND :workload IS NULL
ORDER BY u.cluster IS :cluster DESC, u.jobs DESC
LIMIT 1;

-- name: price
SELECT cost(:cluster, :queue, :gpu_type, :core_hours, :gpu_hours, :gib_hours, :billing_hours) AS price;

-- name: add_rule
INSERT INTO temp.rules VALUES (:rule, :title, :explanation, :audience, :unit, :weight);

-- name: add_total
INSERT INTO temp.rule_totals VALUES (:cluster, :user, :rule, :judged, :harm, :severity);

-- name: add_blind
INSERT INTO temp.blind_rules VALUES (:cluster, :rule, printable(:reason), printable(:cure));

-- name: add_finding
-- A finding about the part of a workload that ran under one group says so.
INSERT INTO temp.findings (
    rule, severity, evidence, period_start, period_end, cluster, user, workload, path, jobs,
    summary, group_name, audience, harm, harm_unit, cost, gain, example_jobs, price
)
VALUES (
    :rule, :severity, :evidence, :period_start, :period_end, :cluster, :user, :workload, :path,
    :jobs,
    printable(coalesce((
        SELECT CASE WHEN instr(:summary, named) THEN replace(:summary, named, named || under)
            ELSE :summary || ' This is the work' || under || '.' END
        FROM (
            SELECT
                ' named "' || name || '"' AS named,
                ' under the ' || CASE site('group_by') WHEN 'account' THEN 'account ' ELSE 'group ' END
                    || :group AS under
            FROM summarized_workloads
            WHERE workload = :workload AND NOT is_whole AND +group_name = :group AND jobs >= :jobs)
    ), :summary)),
    :group, :audience, :harm, :unit, :cost, printable(:gain),
    printable(:example_jobs), nullif(:price, 0)
);

-- name: add_example
INSERT INTO temp.finding_examples
SELECT
    :finding,
    :rank,
    :job_id,
    r.end_time,
    CASE :shows
        WHEN 'cpu' THEN counted(coalesce(w.cores_req, r.cores), 'core')
            || CASE WHEN r.cores > 2 * w.cores_req THEN ' (granted ' || r.cores || ')' ELSE '' END
            || CASE WHEN r.gpus > 0 THEN ' and ' || counted(r.gpus, 'GPU') ELSE '' END
        WHEN 'gpu' THEN counted(r.gpus, 'GPU')
        WHEN 'memory' THEN human_bytes(r.mem_bytes)
        ELSE human_duration(w.wall_req_s)
    END,
    CASE :shows
        WHEN 'cpu' THEN counted(r.load, 'core') || CASE WHEN r.gpus > 0 AND r.gpu_most >= 0
            THEN CASE WHEN r.gpu_is_peak AND r.gpu_most > 0 THEN ' and at most ' ELSE ' and ' END
                || counted(r.gpu_most, 'GPU')
            ELSE '' END
        WHEN 'gpu' THEN CASE WHEN r.gpu_is_peak AND r.gpu_most > 0 THEN 'at most ' ELSE '' END
            || counted(r.gpu_most, 'GPU')
        WHEN 'memory' THEN CASE WHEN r.mem_killed THEN 'all of it, and was killed'
            ELSE coalesce(human_bytes(r.mem_used_bytes), 'at most ' || human_bytes(r.mem_most_bytes))
        END
        ELSE human_duration(r.wall_s) || CASE
            WHEN r.state = state('failed') THEN ', and failed'
            WHEN r.state IN (state('timeout'), state('out_of_memory')) THEN ', and was killed'
            ELSE ''
        END
    END,
    check_command(w.scheduler, :job_id, r.gpus > 0 OR w.queue_kind = 'gpu')
FROM measured_runs AS r
CROSS JOIN summarized_workloads AS w ON w.id = r.workload_id
WHERE r.run = :run;

-- name: add_unmet_needs
-- The has_ columns come from a sample, so a finding overrules them.
WITH facts (need, what) AS (
    VALUES
    ('user', 'user names'), ('name', 'job names'), ('queue', 'queues'), ('submit', 'submit times'),
    ('wait', 'waiting times'), ('wall', 'run times'), ('time_request', 'time limits'),
    ('cores', 'core counts'), ('cpu', 'CPU times'), ('mem_request', 'memory requests'),
    ('mem_peak', 'memory peaks'), ('gpus', 'jobs with GPUs'), ('gpu_use', 'measured GPU use'),
    ('io', 'I/O volumes'), ('workdir', 'working directories')
)
INSERT INTO temp.blind_rules
SELECT
    c.cluster,
    :rule,
    'the records hold no ' || group_concat(f.what, ' and no '),
    coalesce(
        'Nothing can be done: no setting adds '
            || group_concat(CASE WHEN scheduler_cure(c.scheduler, f.need) IS NULL THEN f.what END, ' or ')
            || ' to ' || scheduler_trait(c.scheduler, 'title') || ' records.',
        group_concat(scheduler_cure(c.scheduler, f.need), ' ')
    )
FROM temp.cluster_summary AS c
JOIN facts AS f ON listed(:needs, f.need)
WHERE NOT CASE f.need
        WHEN 'user' THEN c.has_user
        WHEN 'name' THEN c.has_name
        WHEN 'queue' THEN c.has_queue
        WHEN 'submit' THEN c.has_submit
        WHEN 'wait' THEN c.has_wait
        WHEN 'wall' THEN c.has_wall
        WHEN 'time_request' THEN c.has_time_request
        WHEN 'cores' THEN c.has_cores
        WHEN 'cpu' THEN c.has_cpu
        WHEN 'mem_request' THEN c.has_mem_request
        WHEN 'mem_peak' THEN c.has_mem_peak
        WHEN 'gpus' THEN c.has_gpus
        WHEN 'gpu_use' THEN c.has_gpu_use
        WHEN 'io' THEN c.has_io
        WHEN 'workdir' THEN c.has_workdir
    END
  AND c.cluster NOT IN (
      SELECT cluster FROM temp.rule_totals WHERE rule = :rule AND harm > 0 AND cluster IS NOT NULL
  )
GROUP BY c.cluster;
