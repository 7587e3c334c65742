-- What analyze/capacity/ learns of the nodes. NULL is unknown.

-- name: begin
BEGIN DEFERRED;

-- name: create
-- From the inventory that stood at the period's end. A node that none lists is an estimate: the most
-- that a job was granted there, which the node has at least.
CREATE TEMP TABLE IF NOT EXISTS node_shapes (
    cluster TEXT NOT NULL,
    node TEXT NOT NULL,
    cores INTEGER,
    mem_bytes INTEGER,
    gpus INTEGER,
    gpu_type TEXT,
    is_estimate INTEGER NOT NULL,
    PRIMARY KEY (cluster, node)
) WITHOUT ROWID;

-- One row for each shape of node that a queue has. The queue NULL has all of the cluster's nodes.
CREATE TEMP TABLE IF NOT EXISTS queue_shapes (
    cluster TEXT NOT NULL,
    queue TEXT,
    nodes INTEGER NOT NULL,
    cores INTEGER,
    mem_bytes INTEGER,
    gpus INTEGER,
    gpu_type TEXT,
    is_estimate INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS temp.queue_shapes_by_queue ON queue_shapes (cluster, queue);

-- A node that failed the jobs which it ran for a while, or was common to node failures (a crash).
CREATE TEMP TABLE IF NOT EXISTS node_faults (
    id INTEGER PRIMARY KEY,
    cluster TEXT NOT NULL,
    node TEXT NOT NULL,
    is_crash INTEGER NOT NULL,
    jobs INTEGER NOT NULL, -- that ended on it meanwhile; for a crash, all those lost to node failures
    twins TEXT -- other nodes that were in each of its runs, and could as well be to blame
);

-- Runs whose failure is held against no user.
CREATE TEMP TABLE IF NOT EXISTS bad_node_runs (
    run INTEGER PRIMARY KEY,
    node TEXT NOT NULL,
    fault INTEGER NOT NULL
);

-- Of the selected jobs. A job counts on each of its nodes.
CREATE TEMP TABLE IF NOT EXISTS node_outcomes (
    cluster TEXT NOT NULL,
    node TEXT NOT NULL, -- as the records spell it
    jobs INTEGER NOT NULL,
    failed_jobs INTEGER NOT NULL,
    failed_users INTEGER NOT NULL
);

-- The most that a job of a queue was granted on a node.
CREATE TEMP TABLE IF NOT EXISTS node_grants (
    cluster TEXT NOT NULL,
    queue TEXT,
    node TEXT NOT NULL,
    cores INTEGER,
    mem_bytes INTEGER,
    gpus INTEGER,
    least_cores INTEGER,
    queue_users INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS temp.node_grants_by_node ON node_grants (node);

-- Whether any job of a queue was granted less than a whole node.
CREATE TEMP VIEW IF NOT EXISTS queue_sharing AS
SELECT g.cluster, g.queue, g.queue_users AS users, max(g.least_cores < n.cores) AS shares_nodes
FROM temp.node_grants AS g
JOIN temp.node_shapes AS n USING (cluster, node)
GROUP BY g.cluster, g.queue;

-- When each inventory stood: until the next, and the first one since ever.
CREATE TEMP TABLE IF NOT EXISTS inventory_spans (
    cluster TEXT NOT NULL,
    node_set INTEGER NOT NULL,
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL
);

DELETE FROM temp.node_shapes;
DELETE FROM temp.queue_shapes;
DELETE FROM temp.node_faults;
DELETE FROM temp.bad_node_runs;
DELETE FROM temp.node_outcomes;
DELETE FROM temp.node_grants;
DELETE FROM temp.inventory_spans;

-- name: newest_time
SELECT max(time) FROM (
    SELECT max(end_time) AS time FROM runs
    UNION ALL
    SELECT max(coalesce(start_time + wall_s, start_time, submit_time)) FROM runs
    WHERE end_time IS NULL);

-- name: oldest_time
SELECT min(coalesce(submit_time, start_time, end_time - wall_s)) FROM runs;

-- name: runs
-- Those that were in the system during the period, in order of their ends.
SELECT 1
FROM (
    SELECT * FROM runs WHERE end_time IS NULL AND NOT (:has_ended_runs AND :undated)
    UNION ALL
    SELECT * FROM runs INDEXED BY runs_by_end
    WHERE end_time >= CASE WHEN :has_ended_runs THEN :period_end ELSE :period_start END
)
WHERE (end_time < :period_end
       OR coalesce(submit_time, start_time, end_time - wall_s, 0) < :period_end)
  AND visit(
    :visitor, id, workload, hosts, state, flags, submit_time + coalesce(held_s, 0), start_time, end_time,
    wall_s, cpu_ms / 1000.0, gpu_use_pct, cores, nodes,
    CASE WHEN nodes IS NULL THEN (SELECT pe FROM contexts WHERE contexts.id = context) END,
    -- Outside WHERE, only CASE spares SQLite the subqueries.
    CASE
        WHEN :group NOT NULL AND :group IS NOT (
            SELECT CASE :group_by WHEN 'account' THEN account ELSE coalesce(group_name, account) END
            FROM contexts
            WHERE contexts.id = context
        ) THEN 0
        WHEN :node NOT NULL THEN hostlist_has((SELECT text FROM texts WHERE texts.id = hosts), :node)
        ELSE 1
    END);

-- name: workload
SELECT cluster, queue, user, cores_req, gpus, mem_req_bytes,
    :user IS NULL OR user = :user AS is_selected
FROM workloads
WHERE id = :id AND (:cluster IS NULL OR cluster = :cluster);

-- name: hosts
SELECT text FROM texts WHERE id = :id;

-- name: add_grant
INSERT INTO temp.node_grants
VALUES (:cluster, :queue, :node, CAST(:cores AS INTEGER), CAST(:mem_bytes AS INTEGER),
    CAST(:gpus AS INTEGER), CAST(:least_cores AS INTEGER), :users);

-- name: add_outcomes
INSERT INTO temp.node_outcomes VALUES (:cluster, :node, :jobs, :failed_jobs, :failed_users);

-- name: add_fault
INSERT INTO temp.node_faults (cluster, node, is_crash, jobs, twins)
VALUES (:cluster, :node, :is_crash, :jobs, :twins);

-- name: add_faulty_run
INSERT OR IGNORE INTO temp.bad_node_runs VALUES (:run, :node, :fault);

-- name: find_shapes
-- An inventory that names no cluster with jobs belongs to the one whose jobs ran on most of its
-- nodes or, if it names none at all, to its scheduler's only cluster.
WITH
owners AS (
    SELECT s.cluster AS given, s.node_set, coalesce(
        (SELECT cluster FROM origins WHERE cluster = s.cluster),
        (SELECT g.cluster
         FROM inventory_nodes AS n
         JOIN temp.node_grants AS g ON g.node = n.node
         WHERE n.node_set = s.node_set
           AND g.cluster IN (SELECT cluster FROM origins WHERE scheduler = s.scheduler)
         GROUP BY g.cluster
         ORDER BY count(DISTINCT g.node) DESC, g.cluster),
        s.cluster,
        (SELECT min(cluster) FROM origins WHERE scheduler = s.scheduler
         GROUP BY scheduler HAVING count(DISTINCT cluster) = 1),
        s.scheduler) AS cluster
    FROM inventories AS s
    GROUP BY s.cluster, s.node_set
)
INSERT INTO temp.inventory_spans
SELECT o.cluster, i.node_set,
    CASE row_number() OVER in_turn WHEN 1 THEN 0 ELSE i.time END,
    lead(i.time, 1, 1 << 62) OVER in_turn
FROM owners AS o
JOIN inventories AS i ON i.node_set = o.node_set AND i.cluster IS o.given
WINDOW in_turn AS (PARTITION BY o.cluster ORDER BY i.time, i.id);

DELETE FROM temp.inventory_spans
WHERE EXISTS (
    SELECT 1 FROM temp.selection AS s
    WHERE s.cluster <> inventory_spans.cluster OR end_time <= s.period_start
       OR start_time >= s.period_end);

-- The newest first, so that it is the one kept.
INSERT OR IGNORE INTO temp.node_shapes
SELECT s.cluster, n.node, n.cores, n.mem_bytes,
    coalesce(n.gpus, (
        SELECT nullif(max(gpus), 0) FROM temp.node_grants WHERE node = n.node AND cluster = s.cluster
    )),
    n.gpu_type, 0
FROM (
    SELECT cluster, node_set, max(end_time) AS end_time
    FROM temp.inventory_spans
    GROUP BY cluster, node_set
) AS s
JOIN inventory_nodes AS n USING (node_set)
ORDER BY s.end_time DESC;

INSERT OR IGNORE INTO temp.node_shapes
SELECT cluster, node, max(cores), max(mem_bytes), max(gpus), NULL, 1
FROM temp.node_grants
GROUP BY cluster, node;

-- A queue that the inventory does not list has the nodes that its jobs ran on.
WITH
standing AS (
    SELECT cluster, node_set, max(end_time) FROM temp.inventory_spans GROUP BY cluster
),
members AS (
    SELECT s.cluster, q.queue, q.node, q.cores
    FROM standing AS s
    JOIN inventory_queues AS q USING (node_set)
    UNION ALL
    SELECT g.cluster, g.queue, g.node, NULL
    FROM temp.node_grants AS g
    WHERE g.queue IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM standing AS s
        JOIN inventory_queues AS q USING (node_set)
        WHERE s.cluster = g.cluster AND q.queue = g.queue)
    UNION ALL
    SELECT s.cluster, NULL, n.node, NULL
    FROM standing AS s
    JOIN inventory_nodes AS n USING (node_set)
    UNION ALL
    SELECT cluster, NULL, node, NULL
    FROM temp.node_shapes
    WHERE cluster NOT IN (SELECT cluster FROM standing)
)
INSERT INTO temp.queue_shapes
SELECT m.cluster, m.queue, count(*), coalesce(m.cores, n.cores) AS usable_cores, n.mem_bytes,
    n.gpus, n.gpu_type, n.is_estimate
FROM members AS m
JOIN temp.node_shapes AS n USING (cluster, node)
GROUP BY m.cluster, m.queue, usable_cores, n.mem_bytes, n.gpus, n.gpu_type, n.is_estimate;
