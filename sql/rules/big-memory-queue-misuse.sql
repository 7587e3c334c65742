-- title: Jobs that fit an ordinary node run in a large-memory queue
-- explanation: Large-memory nodes are few, and the jobs that need them can run nowhere else.
-- gain: Your jobs can use the many ordinary nodes.
-- unit: core-hours
-- cost: 2
-- needs: queue mem_peak
-- priced: held
-- shows: memory
-- fix: queue
-- setting: queues *bigmem*,*big[-_]mem*,*himem*,*highmem*,*high[-_]mem*,*largemem*,*large[-_]mem*,*hugemem*,fat* large-memory queues
-- setting: node_ratio 3 so is one whose nodes all have this many times an ordinary one's memory
-- setting: ratio 0.8 the highest peak must be under this share of an ordinary node's memory
-- setting: min_core_hours 500 core-hours for a warning
-- warning: harm >= min_core_hours

-- part: findings
WITH
-- Where records name no nodes, a node has at least what a job that started was granted.
shapes AS (
    SELECT cluster, queue, nodes, cores, mem_bytes, is_estimate FROM queue_shapes
    UNION ALL
    SELECT cluster, queue, 1, max(cores), max(mem_req_bytes), 1
    FROM (SELECT cluster FROM cluster_summary EXCEPT SELECT cluster FROM queue_shapes)
    CROSS JOIN workload_summary USING (cluster)
    WHERE nodes = 1 AND started_jobs > 0
    GROUP BY cluster, queue
),
-- A queue's commonest node. Estimates are lower bounds, so the largest will do.
candidates AS (
    SELECT cluster, queue, cores, mem_bytes, max(nodes) AS nodes, 0 AS is_estimate
    FROM shapes
    WHERE NOT is_estimate
    GROUP BY cluster, queue
    UNION ALL
    SELECT cluster, queue, max(cores), max(mem_bytes), sum(nodes), 1
    FROM shapes
    WHERE is_estimate
    GROUP BY cluster, queue
),
-- The production queue; if that is itself for large memory, the ordinary queue with the most nodes.
ordinary AS (
    SELECT q.*, max(q.nodes + (1 << 30) * (2 * (q.queue IS c.production_queue) + (NOT is_estimate)))
    FROM candidates AS q
    JOIN cluster_summary AS c USING (cluster)
    WHERE q.mem_bytes > 0 AND q.queue IS NOT NULL
      AND NOT listed(setting('queues', cluster), q.queue)
      AND NOT listed(site('gpu_queues', cluster), q.queue)
      AND NOT listed(site('test_queues', cluster), q.queue)
      AND NOT listed(site('requeue_queues', cluster), q.queue)
    GROUP BY cluster
),
large AS (
    SELECT q.cluster, q.queue, o.queue AS ordinary_queue, o.cores AS node_cores,
        o.mem_bytes AS node_bytes
    FROM queue_summary AS q
    JOIN ordinary AS o ON o.cluster = q.cluster AND o.queue <> q.queue
    WHERE q.queue_kind = 'production' AND (
        listed(setting('queues', q.cluster), q.queue)
        OR (SELECT min(NOT is_estimate AND coalesce(gpus, 0) = 0
                       AND mem_bytes >= o.mem_bytes * setting('node_ratio', q.cluster))
            FROM queue_shapes
            WHERE cluster = q.cluster AND queue = q.queue))
)
SELECT
    w.cluster,
    w.user,
    w.workload,
    count(*) AS jobs,
    total(r.core_hours) AS harm,
    these_runs(r.run, r.core_hours) AS runs,
    ordinary_queue AS fix_queue,
    CASE WHEN w.mem_req_bytes > node_bytes OR w.mem_is_default THEN min(
        node_bytes >> 30 << 30,
        coalesce(w.advised_mem_bytes, (1 + (2 * w.mem_needed_bytes >> 30)) << 30)
    ) END AS advised_mem_bytes,
    some_jobs(count(*), w.jobs, w.name) || ' ran in the large-memory queue ' || w.queue || ' for '
    || counted(total(r.core_hours), 'core-hour') || ' and used at most '
    || human_bytes(w.mem_needed_bytes) || ', where a node of ' || ordinary_queue || ' has '
    || human_bytes(node_bytes) || '.' AS summary
FROM large AS q
CROSS JOIN workload_shares AS w ON w.cluster = q.cluster AND w.queue = q.queue
CROSS JOIN measured_runs AS r ON r.workload_id = w.id
WHERE w.is_batch AND coalesce(w.nodes, 1) = 1 AND coalesce(w.gpus, 0) = 0 AND w.mem_killed_jobs = 0
  AND w.mem_needed_bytes < node_bytes * setting('ratio', w.cluster, w.queue)
  AND w.cores_req <= node_cores
  AND r.mem_most_bytes IS NOT NULL
  AND NOT doubted(r.mem_doubts, 'bad-node', 'too-short', 'unfinished', 'hidden-ranks',
      'resident-only')
GROUP BY w.id;

-- part: judged
SELECT cluster, user, core_hours AS judged FROM user_summary;
