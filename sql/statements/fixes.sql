-- What a fix needs to know beyond its rule's row. "workload" and "run" give the same request.

-- name: create
-- The one request of each workload in the analysis's AdviceScope. A workload with nothing to change
-- may have no row. The texts are those of a finding, and are there only with ADVICE_IN_FULL.
CREATE TEMP TABLE IF NOT EXISTS agreed_requests (
    id INTEGER PRIMARY KEY, -- of workload_summary
    fix_kind TEXT NOT NULL,
    advised_cores INTEGER,
    advised_mem_bytes INTEGER,
    advised_wall_s INTEGER,
    first_try_mem_bytes INTEGER,
    retry_mem_bytes INTEGER,
    last_try_mem_bytes INTEGER,
    retry_limit_bytes INTEGER, -- in the queue that the fix leaves it in
    retry_limit_s INTEGER,
    overrules_cores INTEGER NOT NULL, -- it differs from the advice in workload_summary
    overrules_memory INTEGER NOT NULL,
    overrules_time INTEGER NOT NULL,
    fix TEXT,
    fix_instructions TEXT,
    fix_script TEXT,
    fix_command TEXT
);
DELETE FROM temp.agreed_requests;

-- Those, with the reasons that still hold.
CREATE TEMP VIEW IF NOT EXISTS workload_advice AS
SELECT
    w.id, w.workload, a.fix_kind, a.advised_cores, a.advised_mem_bytes, a.advised_wall_s,
    a.first_try_mem_bytes, a.retry_mem_bytes, a.last_try_mem_bytes, a.retry_limit_bytes,
    a.retry_limit_s, a.overrules_memory,
    CASE WHEN a.overrules_cores IS NOT 1 THEN w.cores_basis END AS cores_basis,
    CASE WHEN a.overrules_memory IS NOT 1 THEN w.mem_basis END AS mem_basis,
    CASE WHEN a.overrules_time IS NOT 1 THEN w.wall_basis END AS wall_basis,
    a.fix, a.fix_instructions, a.fix_script, a.fix_command
FROM workload_summary AS w
LEFT JOIN agreed_requests AS a ON a.id = w.id;

-- name: in_scope
-- A task's request may change for the sake of its process's other attempts.
SELECT
    id, workload,
    flags & flag('nextflow', 'snakemake') OR coalesce(
        advised_cores, advised_mem_bytes, advised_wall_s, first_try_mem_bytes) IS NOT NULL
        AS may_change
FROM temp.workload_summary
WHERE (NOT :only_tasks OR flags & flag('nextflow', 'snakemake'))
  AND (:workloads IS NULL OR instr(:workloads, workload));

-- name: add_advice
INSERT INTO temp.agreed_requests
VALUES (
    :id, :kind, :cores, :mem_bytes, :wall_s, :first_try, :retry, :last_try, :retry_limit,
    :retry_limit_s, :overrules_cores, :overrules_memory, :overrules_time, :fix, :instructions,
    :script, :command
);

-- name: workload
SELECT
    w.cluster, w.user, w.queue, w.gpu_type, w.jobs, w.wall_max_s, w.later_mem_bytes, w.later_wall_s,
    coalesce(min(CAST(w.load_p90 + 0.95 AS INTEGER), w.cores_req), w.cores_req) AS busy_cores,
    w.scheduler, w.flags, w.cores_req, w.mem_req_bytes, w.wall_req_s, w.nodes,
    w.least_nodes, w.least_cores, w.tasks, w.gpus, r.task, w.pe, w.resources, w.mem_resource,
    (SELECT time_resource FROM contexts WHERE id = r.context) AS time_resource,
    w.advised_cores, w.advised_mem_bytes, w.advised_wall_s,
    w.first_try_mem_bytes, w.retry_mem_bytes, w.last_try_mem_bytes,
    c.pe AS site_pe, c.mem_resource AS site_mem_resource
FROM temp.workload_summary AS w
CROSS JOIN runs AS r ON r.id = w.last_run
CROSS JOIN temp.cluster_summary AS c ON c.cluster = w.cluster
WHERE w.workload = :workload;

-- name: run
SELECT
    w.scheduler, r.flags, w.cores_req, w.mem_req_bytes, w.wall_req_s, r.nodes,
    r.nodes AS least_nodes, r.cores AS least_cores, r.tasks, w.gpus, r.task, c.pe, c.resources,
    c.mem_resource, c.time_resource, w.stem,
    CASE typeof(r.name)
        WHEN 'integer' THEN replace(w.stem, '#', r.name)
        ELSE coalesce(r.name, w.stem)
    END AS name
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
LEFT JOIN contexts AS c ON c.id = r.context
WHERE r.id = :run;

-- name: task_names
-- A stem has # for digits, so "nf-PASS#" may be several processes. Only then are runs read.
WITH engines AS (
    SELECT id, workload, flags, name AS stem,
        instr(replace(name, '.#.sh', ''), '#') > 0 AS hides_digits
    FROM temp.workload_summary
    WHERE flags & flag('nextflow', 'snakemake')
)
SELECT workload, flags, stem, stem AS name FROM engines WHERE NOT hides_digits
UNION ALL
SELECT
    e.workload, e.flags, e.stem,
    CASE typeof(r.name)
        WHEN 'integer' THEN replace(e.stem, '#', r.name)
        ELSE coalesce(r.name, e.stem)
    END
FROM temp.selection AS s
CROSS JOIN runs AS r ON r.end_time >= s.period_start AND r.end_time < s.period_end
CROSS JOIN engines AS e ON e.id = r.workload
WHERE EXISTS (SELECT 1 FROM engines WHERE hides_digits)
  AND +r.workload IN (SELECT id FROM engines WHERE hides_digits);

-- name: engine_workloads
SELECT workload, cluster || char(10) || coalesce(user, '') AS owner
FROM temp.workload_summary
WHERE flags & flag('nextflow', 'snakemake')
ORDER BY mem_req_bytes, wall_req_s, cores_req, workload;

-- name: node
-- Always one row.
SELECT max(cores) AS cores, max(mem_bytes) AS mem_bytes, max(is_estimate) AS is_estimate
FROM temp.queue_shapes
WHERE cluster = :cluster AND queue IS :queue
  AND coalesce(cores >= :cores, 1) AND coalesce(gpus >= :gpus, 1);

-- name: largest_grant
-- Always one row. For a queue whose records name no nodes.
SELECT max(mem_req_bytes) AS mem_bytes
FROM temp.workload_summary
WHERE cluster = :cluster AND queue = :queue AND nodes = 1 AND started_jobs > 0;

-- name: time_limit
-- Always one row. Records do not hold a queue's own limit, but a queue with ten users and three
-- different limits shows it: it is the longest that two users have asked for. One user may have an
-- exemption, or a job that waits for ever. Where as many give no limit at all, there may be none.
WITH
asked AS (
    SELECT max(wall_req_s) AS wall_s, count(*) > count(wall_req_s) AS has_none
    FROM workloads
    WHERE cluster = :cluster AND queue IS :queue
    GROUP BY user
),
shared AS (SELECT (SELECT wall_s FROM asked ORDER BY wall_s DESC LIMIT 1 OFFSET 1) AS wall_s),
configured AS (SELECT CAST(3600 * site('sizing_max_hours', :cluster) AS INTEGER) AS wall_s)
SELECT
    CASE WHEN (SELECT wall_s FROM configured) > 0 THEN NULL
        WHEN count(a.wall_s) >= 10 AND total(has_none) < total(a.wall_s >= s.wall_s) AND (
            SELECT count(DISTINCT wall_req_s) FROM workloads
            WHERE cluster = :cluster AND queue IS :queue) >= 3
        THEN s.wall_s
    END AS ceiling_s,
    coalesce(
        (SELECT wall_s FROM configured WHERE wall_s > 0),
        CASE WHEN total(has_none) < count(a.wall_s) THEN max(a.wall_s) END) AS longest_s,
    (SELECT wall_s FROM configured) > 0 AS is_configured
FROM shared AS s, asked AS a;

-- name: site
-- Always one row. A finding with no cluster is fixed in the syntax of the user's busiest one.
SELECT
    c.scheduler, c.pe, c.mem_resource,
    coalesce(c.local_scratch, site('local_scratch', :cluster)) AS scratch
FROM (SELECT 1)
LEFT JOIN temp.cluster_summary AS c ON c.cluster = coalesce(
    :cluster,
    (SELECT cluster FROM temp.user_summary WHERE user = :user ORDER BY jobs DESC),
    (SELECT CASE count(DISTINCT scheduler) WHEN 1 THEN min(cluster) END FROM temp.cluster_summary)
);

-- name: usual_work
-- The largest workload of whatever submits most of a user's jobs: an engine, or the user.
SELECT workload, max(jobs), flags & flag('nextflow', 'snakemake') AS engine
FROM temp.workload_summary
WHERE user IS :user AND cluster = coalesce(:cluster, cluster)
GROUP BY engine
ORDER BY total(jobs) DESC, engine
LIMIT 1;

-- name: queue
-- With :may_choose, the site's production queue is a wish for any ordinary one that can run the job.
-- Any other wanted queue stands unless an inventory shows that it cannot. An estimate is the least
-- that a node has.
WITH
wish AS (
    SELECT :may_choose AND coalesce(:wanted = production_queue, :wanted IS NULL) AS is_open
    FROM temp.cluster_summary
    WHERE cluster = :cluster
),
able AS (
    SELECT queue, nodes, is_estimate
    FROM temp.queue_shapes
    WHERE cluster = :cluster AND queue IS NOT NULL AND coalesce(gpus, 0) >= :gpus
      AND coalesce(instr(',' || gpu_type || ',', ',' || :gpu_type || ','), 1)
      AND ((is_estimate AND :gpus > 0)
          OR (coalesce(cores >= :cores, 1) AND coalesce(mem_bytes >= :mem_bytes, 1)))
    UNION ALL
    SELECT :wanted, 0, 0
    FROM wish
    WHERE (:gpus = 0 OR NOT is_open) AND NOT EXISTS (
        SELECT 1 FROM temp.queue_shapes
        WHERE cluster = :cluster AND queue = :wanted AND NOT is_estimate
    )
),
candidates AS (
    SELECT *,
        listed(site('gpu_queues', :cluster), queue) AS is_for_gpus,
        :gpus > 0 AND queue IN (SELECT queue FROM workloads WHERE cluster = :cluster AND gpus > 0)
            AS runs_gpu_jobs
    FROM able
    WHERE queue IS NOT NULL AND queue IS NOT :own
)
SELECT queue
FROM candidates, wish
-- Queues share nodes, so a GPU seen on a node does not show that this queue grants it.
WHERE (:gpus = 0 OR runs_gpu_jobs OR NOT is_estimate) AND (queue = :wanted OR (
    is_open AND (:gpus > 0 OR NOT is_for_gpus)
    AND NOT listed(site('test_queues', :cluster), queue)
    AND NOT listed(site('requeue_queues', :cluster), queue)
))
GROUP BY queue
ORDER BY
    :gpus > 0 AND is_for_gpus DESC, runs_gpu_jobs DESC, queue IS :wanted DESC, sum(nodes) DESC, queue
LIMIT 1;

-- name: update
UPDATE temp.findings
SET fix = :fix, fix_instructions = :instructions, fix_script = :script, fix_command = :command,
    fix_kind = :kind, advised_cores = :cores, advised_mem_bytes = :mem_bytes,
    advised_wall_s = :wall_s
WHERE rowid = :rowid;

-- name: drop_reasons
UPDATE temp.findings
SET summary = coalesce((
    SELECT replace(replace(replace(summary,
        CASE WHEN :overrules_cores THEN coalesce(' ' || cores_basis, '') ELSE '' END, ''),
        CASE WHEN :overrules_memory THEN coalesce(' ' || mem_basis, '') ELSE '' END, ''),
        CASE WHEN :overrules_time THEN coalesce(' ' || wall_basis, '') ELSE '' END, '')
    FROM temp.workload_summary AS w
    WHERE w.workload = findings.workload), summary)
WHERE rowid = :rowid;
