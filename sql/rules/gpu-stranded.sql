-- title: Jobs block the other GPUs of their node
-- explanation: A GPU job needs cores and memory too. When one job takes nearly all of a node's, the
--   GPUs that it left cannot be given to anyone.
-- gain: Your jobs fit beside others on a GPU node, so they start much sooner.
-- unit: blocked GPU-hours
-- cost: 20
-- needs: gpus cores
-- covers: cpu memory
-- fix: gpu-share
-- setting: ratio 0.5 cores or memory are idle if use stays under this share of them
-- setting: least_share 0.5 a GPU is blocked if less than this part of its share of the node is left
-- setting: min_gpu_hours 100 blocked GPU-hours for a warning
-- warning: harm >= min_gpu_hours

-- part: findings
WITH
-- How much of each request could go: NULL where it is used, or where use is unknown.
suspects AS (
    SELECT
        w.*,
        CASE WHEN load_high < cores * setting('ratio', cluster, queue)
            THEN 1 + CAST(load_high * 1.25 AS INTEGER) END AS needed_cores,
        CASE WHEN mem_needed_bytes < mem_req_bytes * setting('ratio', cluster, queue) AND NOT EXISTS (
            SELECT 1 FROM measured_runs
            WHERE workload_id = w.id AND doubted(mem_doubts, 'resident-only'))
            THEN (1 + CAST(mem_needed_bytes * 1.25 / 1073741824 AS INTEGER)) << 30
        END AS needed_bytes,
        setting('least_share', cluster, queue) AS least_share
    FROM workload_shares AS w
    WHERE gpus > 0 AND is_batch AND coalesce(nodes, 1) = 1 AND EXISTS (
        SELECT 1 FROM queue_shapes AS q
        WHERE q.cluster = w.cluster AND q.queue IS w.queue AND q.gpus > w.gpus
          AND (w.cores * q.gpus > q.cores * w.gpus
               OR w.mem_req_bytes * q.gpus > q.mem_bytes * w.gpus))
),
-- A job whose record names no node ran on the only shape that its queue has, if there is just one.
shapes AS (
    SELECT cluster, node, NULL AS queue, cores, mem_bytes, gpus, is_estimate FROM node_shapes
    UNION ALL
    SELECT cluster, '', queue, cores, mem_bytes, gpus, is_estimate
    FROM queue_shapes
    WHERE gpus > 0
    GROUP BY cluster, queue
    HAVING count(*) = 1
),
placed AS (
    SELECT
        w.*, r.run, r.hours, n.is_estimate, n.gpus AS node_gpus, n.cores AS node_cores,
        n.mem_bytes AS node_bytes,
        coalesce(min(w.cores, max(needed_cores, n.cores * w.gpus / n.gpus)), w.cores) AS fair_cores,
        coalesce(min(w.mem_req_bytes, max(needed_bytes, n.mem_bytes * w.gpus / n.gpus >> 30 << 30)),
            w.mem_req_bytes) AS fair_bytes
    FROM suspects AS w
    CROSS JOIN measured_runs AS r ON r.workload_id = w.id
    CROSS JOIN runs AS stored ON stored.id = r.id
    CROSS JOIN shapes AS n
        ON n.cluster = w.cluster
        AND n.node = coalesce(first_host((SELECT text FROM texts WHERE id = stored.hosts)), '')
        AND (n.node <> '' OR n.queue IS w.queue)
    WHERE n.gpus > w.gpus
      AND NOT doubted(r.cpu_doubts, 'bad-node', 'too-short', 'hidden-ranks')
      AND (NOT doubted(r.cpu_doubts, 'unfinished') OR r.state = state('timeout'))
      -- A job that does not use its GPU at all should leave the node, as gpu-idle says.
      AND coalesce(r.gpu_most > 0.01, 1)
),
-- The part of the node's cores or memory, whichever is less, that was left and that could have been.
leftovers AS (
    SELECT *,
        1 - max(1.0 * cores / node_cores, coalesce(1.0 * mem_req_bytes / node_bytes, 0)) AS left_part,
        1 - max(1.0 * fair_cores / node_cores, coalesce(1.0 * fair_bytes / node_bytes, 0))
            AS fair_part
    FROM placed
    -- With no inventory the largest job always seems to fill its node, so only a large gap counts.
    WHERE NOT is_estimate OR cores - fair_cores >= 16 OR mem_req_bytes - fair_bytes >= 128 << 30
),
-- With four GPUs, each needs an eighth of the node. A job with one GPU and 48 of 64 cores leaves two
-- usable, where 16 cores would leave all three: it blocks one.
blocking AS (
    SELECT *,
        min(node_gpus - gpus, CAST(fair_part * node_gpus / least_share AS INTEGER))
        - min(node_gpus - gpus, CAST(max(left_part, 0) * node_gpus / least_share AS INTEGER))
            AS blocked_gpus
    FROM leftovers
)
SELECT
    cluster,
    user,
    workload,
    count(*) AS jobs,
    total(blocked_gpus * hours) AS harm,
    cost(cluster, queue, gpu_type, NULL, total(blocked_gpus * hours), NULL, NULL) AS price,
    these_runs(run, blocked_gpus * hours) AS runs,
    CASE WHEN max(is_estimate) THEN 'estimated' END AS evidence,
    CASE WHEN flags & flag('exclusive') OR cores > 2 * cores_req THEN 'gpu-share whole-node' END
        AS fix_kind,
    nullif(min(fair_cores), cores) AS advised_cores,
    -- Sizing's own figure, where it has one, is the tighter.
    CASE WHEN min(fair_bytes) < mem_req_bytes
        THEN min(min(fair_bytes), coalesce(advised_mem_bytes, mem_req_bytes))
    END AS advised_mem_bytes,
    -- Another rule may leave the jobs fewer GPUs, whose share is smaller.
    min(node_cores / node_gpus) AS gpu_share_cores,
    min(node_bytes / node_gpus) AS gpu_share_bytes,
    needed_cores AS gpu_work_cores,
    max(needed_bytes, coalesce(advised_mem_bytes, 0)) AS gpu_work_bytes,
    some_jobs(count(*), jobs, name) || ' took ' || counted(gpus, 'GPU') || ' of ' || max(node_gpus)
    || ' with ' || counted(cores, 'core')
    || coalesce(' and ' || human_bytes(mem_req_bytes) || ' of memory', '') || ', and used '
    || coalesce('about ' || counted(load_high, 'core'), 'an unknown number of cores')
    || coalesce(' and ' || human_bytes(mem_needed_bytes), '')
    || '. That blocked the node''s other GPUs for '
    || counted(total(blocked_gpus * hours), 'GPU-hour') || '. Each GPU''s share is '
    || counted(min(node_cores / node_gpus), 'core')
    || coalesce(' and ' || human_bytes(min(node_bytes / node_gpus)), '')
    || CASE WHEN max(is_estimate) THEN ', going by the largest jobs seen there.' ELSE '.' END
        AS summary
FROM blocking
WHERE blocked_gpus > 0
GROUP BY id;

-- part: blind
SELECT
    cluster,
    'its records name no nodes' AS reason,
    'Load records that name them (NodeList, for sacct), and an inventory from jobaudit-nodes.' AS cure
FROM cluster_summary
-- `status` surveys no nodes and summarizes no workloads, so it cannot tell.
WHERE has_gpus AND EXISTS (SELECT 1 FROM workload_summary)
  AND cluster NOT IN (SELECT cluster FROM node_grants);

-- part: judged
SELECT cluster, user, coalesce(gpu_hours, 0) AS judged FROM user_summary;
