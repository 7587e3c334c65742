-- How full each queue was, by overlap with the period. The queue NULL is the whole cluster, which is
-- not the sum of its queues: they may share nodes. A resource is cpu, gpu or memory, in core-, GPU-
-- or GiB-hours. Capacity is NULL without an inventory; the other two, where records lack the amount.

-- name: create
CREATE TEMP TABLE IF NOT EXISTS utilization_steps (
    cluster TEXT NOT NULL,
    queue TEXT,
    resource TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    capacity_hours REAL,
    allocated_hours REAL,
    waiting_hours REAL -- what was asked for x how long it waited, once free to start
);

CREATE TEMP TABLE IF NOT EXISTS utilization (
    cluster TEXT NOT NULL,
    queue TEXT,
    resource TEXT NOT NULL,
    capacity_hours REAL,
    allocated_hours REAL,
    waiting_hours REAL
);

-- Of the jobs that started in the period.
CREATE TEMP TABLE IF NOT EXISTS waits_by_size (
    cluster TEXT NOT NULL,
    queue TEXT,
    size TEXT NOT NULL,
    size_order INTEGER NOT NULL,
    jobs INTEGER NOT NULL,
    wait_p50_s INTEGER NOT NULL,
    wait_p90_s INTEGER NOT NULL
);

-- The fullest resource, where capacity is known, and how much of what was allocated is in findings.
-- Can be read only after an analysis.
CREATE TEMP VIEW IF NOT EXISTS bottlenecks AS
SELECT cluster, queue, resource, allocated_pct, waiting_hours, freed_hours,
    100 * freed_hours / allocated_hours AS freed_pct
FROM (
    SELECT f.*, CASE WHEN f.queue IS NULL THEN min(f.allocated_hours, (
        SELECT total(hours) FROM temp.reserved_hours AS h
        WHERE h.cluster = f.cluster AND h.resource = f.resource AND h.class = 'finding'
    )) END AS freed_hours
    FROM (
        SELECT cluster, queue, resource, allocated_hours, waiting_hours,
            max(100 * allocated_hours / capacity_hours) AS allocated_pct
        FROM temp.utilization
        WHERE capacity_hours > 0 AND allocated_hours > 0
        GROUP BY cluster, queue
    ) AS f
);

CREATE TEMP TABLE IF NOT EXISTS period_steps (start_time INTEGER PRIMARY KEY, end_time INTEGER);

CREATE TEMP TABLE IF NOT EXISTS queue_demand (
    cluster TEXT NOT NULL,
    queue TEXT,
    resource TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    allocated_hours REAL,
    waiting_hours REAL
);

-- From a cluster's first start to its last end.
CREATE TEMP TABLE IF NOT EXISTS active_spans (cluster TEXT, start_time INTEGER, end_time INTEGER);

-- The parts of the period for which a cluster's jobs are loaded. Only they have capacity.
CREATE TEMP TABLE IF NOT EXISTS recorded_spans (cluster TEXT, start_time INTEGER, end_time INTEGER);

DELETE FROM temp.recorded_spans;
DELETE FROM temp.utilization_steps;
DELETE FROM temp.utilization;
DELETE FROM temp.waits_by_size;
DELETE FROM temp.period_steps;
DELETE FROM temp.queue_demand;
DELETE FROM temp.active_spans;

-- name: cut_period
WITH RECURSIVE starts (time) AS (
    SELECT :start_time WHERE :start_time < :end_time
    UNION ALL
    SELECT time + :step_s FROM starts WHERE time + :step_s < :end_time
)
INSERT INTO temp.period_steps SELECT time, min(time + :step_s, :end_time) FROM starts;

-- name: add_step
INSERT INTO temp.queue_demand
VALUES (:cluster, :queue, :resource, :start_time, CASE WHEN :is_known THEN :allocated_hours END,
    CASE WHEN :is_known THEN :waiting_hours END);

-- name: add_waits
INSERT INTO temp.waits_by_size
VALUES (:cluster, :queue, :size, :size_order, :jobs, :wait_p50_s, :wait_p90_s);

-- name: add_active
INSERT INTO temp.active_spans SELECT :cluster, :start_time, :end_time WHERE :queue IS NULL;

-- name: add_up
-- A month is recorded if one of the cluster's jobs ended or was last seen in it. It counts whole,
-- since days without a job may just have been idle.
WITH RECURSIVE
bounds AS (SELECT min(start_time) AS start_time, max(end_time) AS end_time FROM temp.period_steps),
months (start_time) AS (
    SELECT month_start(start_time, 0) FROM bounds WHERE NOT (SELECT undated FROM temp.selection)
    UNION
    SELECT month_start(m.start_time, 1) FROM months AS m, bounds AS b
    WHERE month_start(m.start_time, 1) < b.end_time
)
INSERT INTO temp.recorded_spans
SELECT c.cluster, max(b.start_time, m.start_time), min(b.end_time, month_start(m.start_time, 1))
FROM (SELECT DISTINCT cluster FROM temp.inventory_spans) AS c
LEFT JOIN temp.active_spans AS a ON a.cluster = c.cluster
CROSS JOIN bounds AS b
CROSS JOIN months AS m
WHERE a.end_time > m.start_time AND a.end_time <= month_start(m.start_time, 1)
   OR EXISTS (
    SELECT 1 FROM runs CROSS JOIN workloads AS w ON w.id = workload
    WHERE end_time >= m.start_time AND end_time < month_start(m.start_time, 1)
      AND w.cluster = c.cluster);

-- Over the period "all", or one that jobs only ran through, a cluster has capacity while it has
-- jobs. One of which no job at all is known shows its inventory as it stands.
INSERT INTO temp.recorded_spans
SELECT DISTINCT i.cluster, coalesce(a.start_time, 0), coalesce(a.end_time, 1 << 62)
FROM temp.inventory_spans AS i
LEFT JOIN temp.active_spans AS a ON a.cluster = i.cluster
WHERE i.cluster NOT IN (SELECT cluster FROM temp.recorded_spans)
  AND (a.cluster IS NOT NULL OR i.cluster NOT IN (SELECT cluster FROM origins));

WITH
stood AS (
    SELECT i.cluster, i.node_set, t.start_time,
        total((
            SELECT total(max(0, min(i.end_time, t.end_time, r.end_time)
                - max(i.start_time, t.start_time, r.start_time)))
            FROM temp.recorded_spans AS r WHERE r.cluster = i.cluster)) / 3600 AS hours,
        total(min(i.end_time, t.end_time) - max(i.start_time, t.start_time)) / 3600 AS all_hours
    FROM temp.inventory_spans AS i
    CROSS JOIN temp.period_steps AS t ON t.start_time < i.end_time AND t.end_time > i.start_time
    GROUP BY i.cluster, i.node_set, t.start_time
),
nodes AS (
    SELECT n.*
    FROM inventory_nodes AS n, temp.selection AS s
    WHERE n.node_set IN (SELECT node_set FROM temp.inventory_spans)
      AND (s.node IS NULL OR hostlist_has(n.node, s.node))
),
sizes AS (
    SELECT node_set, NULL AS queue, sum(cores) AS cores, sum(gpus) AS gpus,
        sum(mem_bytes / 1073741824.0) AS gibs
    FROM nodes
    GROUP BY node_set
    UNION ALL
    SELECT node_set, q.queue, sum(coalesce(q.cores, n.cores)), sum(n.gpus),
        sum(n.mem_bytes / 1073741824.0)
    FROM inventory_queues AS q
    JOIN nodes AS n USING (node_set, node)
    GROUP BY node_set, q.queue
),
resources (resource) AS (VALUES ('cpu'), ('gpu'), ('memory')),
parts AS (
    SELECT cluster, queue, resource, start_time, NULL AS capacity_hours, NULL AS whole_hours,
        allocated_hours, waiting_hours, 1 AS has_jobs
    FROM temp.queue_demand
    UNION ALL
    SELECT cluster, queue, resource, start_time,
        hours * CASE resource WHEN 'cpu' THEN cores WHEN 'gpu' THEN gpus ELSE gibs END,
        all_hours * CASE resource WHEN 'cpu' THEN cores WHEN 'gpu' THEN gpus ELSE gibs END,
        NULL, NULL, 0
    FROM stood
    JOIN sizes USING (node_set)
    CROSS JOIN resources
)
INSERT INTO temp.utilization_steps
SELECT cluster, queue, resource, start_time, t.end_time,
    -- A job that reaches into unrecorded time brings the capacity that it held there.
    max(sum(capacity_hours), min(total(allocated_hours), sum(whole_hours))),
    CASE WHEN max(has_jobs) THEN sum(allocated_hours) ELSE 0 END,
    CASE WHEN max(has_jobs) THEN sum(waiting_hours) ELSE 0 END
FROM parts
JOIN temp.period_steps AS t USING (start_time)
GROUP BY cluster, queue, resource, start_time;

INSERT INTO temp.utilization
SELECT cluster, queue, resource, sum(capacity_hours), sum(allocated_hours), sum(waiting_hours)
FROM temp.utilization_steps
GROUP BY cluster, queue, resource;
