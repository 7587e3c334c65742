-- Facts about one cluster, from a sample of its runs.

-- name: begin
CREATE TEMP TABLE IF NOT EXISTS cluster_sample (
    id INTEGER PRIMARY KEY,
    user TEXT,
    stem TEXT,
    queue TEXT,
    cores_req INTEGER,
    gpus INTEGER,
    mem_req_bytes INTEGER,
    wall_req_s INTEGER,
    context INTEGER,
    flags INTEGER,
    submit_time INTEGER,
    start_time INTEGER,
    wall_s INTEGER,
    core_load REAL, -- 1 if the job kept all its cores busy
    mem_peak_bytes INTEGER,
    io_bytes INTEGER,
    gpu_use_pct INTEGER,
    workdir TEXT
);
CREATE TEMP TABLE IF NOT EXISTS cluster_queues (queue TEXT, kind TEXT);
DELETE FROM temp.cluster_sample;
DELETE FROM temp.cluster_queues;

-- name: add_run
INSERT OR IGNORE INTO temp.cluster_sample
SELECT
    r.id, w.user, w.stem, w.queue, w.cores_req, w.gpus, w.mem_req_bytes, w.wall_req_s, r.context,
    r.flags, r.submit_time, r.start_time, r.wall_s,
    r.cpu_ms / 1000.0 / r.wall_s / coalesce(r.cores, w.cores_req),
    r.mem_peak_bytes, r.io_bytes, r.gpu_use_pct, (SELECT text FROM texts WHERE id = r.workdir)
FROM runs AS r
JOIN workloads AS w ON w.id = r.workload
WHERE r.id = :id;

-- name: add_queue
INSERT INTO temp.cluster_queues VALUES (:queue, :kind);

-- name: summarize
WITH
requests AS (
    SELECT c.pe, c.mem_resource, s.user, s.cores_req, s.gpus, s.id, s.wall_s
    FROM temp.cluster_sample AS s
    JOIN contexts AS c ON c.id = s.context
    WHERE scheduler_trait(:scheduler, 'counts_slots')
),
queues AS (
    SELECT s.queue, q.kind, s.users, s.jobs
    FROM (
        SELECT queue, count(DISTINCT user) AS users, count(*) AS jobs
        FROM temp.cluster_sample
        WHERE wall_s > 0
        GROUP BY queue
    ) AS s
    JOIN temp.cluster_queues AS q ON q.queue = s.queue
),
local_disks (directory) AS (
    VALUES ('/localscratch'), ('/local/scratch'), ('/scratch/local'), ('/lscratch')
)
INSERT INTO temp.cluster_summary
SELECT
    :cluster,
    :scheduler,
    :jobs,
    count(user) > 0,
    count(stem) > 0,
    count(queue) > 0,
    count(submit_time) > 0,
    count(start_time - submit_time) > 0,
    count(wall_s) > 0,
    count(wall_req_s) > 0,
    count(cores_req) > 0,
    count(core_load) > 0,
    count(mem_req_bytes) > 0,
    count(mem_peak_bytes) > 0,
    total(gpus) > 0,
    total(gpu_use_pct) > 0,
    count(io_bytes) > 0,
    count(workdir) > 0,
    CASE site('confines_cpus', :cluster)
        WHEN 'auto' THEN total(wall_s >= site('sampled_s', :cluster) AND core_load > 0.9) >= 20
            AND total(wall_s >= site('sampled_s', :cluster) AND core_load > 1.05) = 0
        ELSE site('confines_cpus', :cluster) = 'yes'
    END,
    coalesce(site('pe', :cluster), (
        SELECT pe
        FROM requests
        WHERE pe IS NOT NULL
        GROUP BY pe
        HAVING NOT listed(site('distributed_pes', :cluster), pe)
        ORDER BY count(DISTINCT user) DESC, count(*) DESC
    )),
    coalesce(site('memory_resource', :cluster), (
        SELECT mem_resource
        FROM requests
        WHERE mem_resource IS NOT NULL
        GROUP BY mem_resource
        ORDER BY count(DISTINCT user) DESC, count(*) DESC
    )),
    coalesce(site('production_queue', :cluster), (
        SELECT queue FROM queues WHERE kind = 'production' ORDER BY users DESC, jobs DESC
    )),
    coalesce(site('requeue_queue', :cluster), (
        SELECT queue
        FROM queues
        WHERE kind = 'requeue' AND NOT listed(site('gpu_queues', :cluster), queue)
        ORDER BY users DESC, jobs DESC
    )),
    coalesce(site('local_scratch', :cluster), (
        SELECT directory
        FROM local_disks
        JOIN temp.cluster_sample AS s ON instr(s.workdir || '/', directory || '/') = 1
        GROUP BY directory
        ORDER BY count(*) DESC
    )),
    EXISTS (
        SELECT 1 FROM requests AS r
        WHERE r.wall_s > 0 AND r.cores_req > 1 AND r.gpus % r.cores_req = 0
          AND r.gpus > (
            SELECT nullif(max(gpus), 0) FROM inventory_nodes
            WHERE node_set IN (
                SELECT node_set FROM inventories
                WHERE scheduler = :scheduler AND (cluster = :cluster OR cluster IS NULL
                    OR cluster NOT IN (SELECT cluster FROM origins))))
          AND NOT listed(site('distributed_pes', :cluster), r.pe)
          AND (SELECT coalesce(nodes, 1) FROM runs WHERE id = r.id) = 1
    )
FROM temp.cluster_sample;

-- name: defaults
-- Records seldom say whether a request was typed. One is taken for the queue's default if no other
-- is made by more users, and at least three users and two in five make it. Nobody's default is over
-- 8 GiB a core.
--
-- A queue's default memory is for the job or for each core, and one can pass for the other: where
-- each core gets 4 GiB, many ask for 32 GiB too. So a reading is dropped if the other alone explains
-- the requests of three users or more, and of over twice as many as it does.
WITH
requests AS (
    SELECT DISTINCT
        queue,
        user,
        cores_req,
        CASE WHEN flags & flag('time_chosen') = 0 THEN wall_req_s END AS wall_s,
        CASE WHEN flags & flag('mem_chosen') = 0 AND mem_req_bytes / cores_req <= 8 << 30
            THEN mem_req_bytes END AS mem_bytes
    FROM temp.cluster_sample
),
queues AS (
    SELECT queue, count(DISTINCT user) AS users, min(cores_req) AS fewest_cores
    FROM requests
    GROUP BY queue
),
shared AS (
    SELECT queue, what, value, count(user) AS users
    FROM (
        SELECT queue, 'time' AS what, wall_s AS value, user FROM requests
        UNION SELECT queue, 'job', mem_bytes, user FROM requests
        UNION SELECT queue, 'core', mem_bytes / cores_req, user FROM requests
    )
    WHERE value IS NOT NULL
    GROUP BY queue, what, value
),
leaders AS (
    SELECT *, row_number() OVER (PARTITION BY queue, what ORDER BY users DESC, value) AS place
    FROM shared
),
guesses AS (
    SELECT
        q.queue,
        max(CASE l.what WHEN 'time' THEN l.value END) AS wall_s,
        max(CASE l.what WHEN 'job' THEN l.value END) AS job_bytes,
        max(CASE l.what WHEN 'core' THEN l.value END) AS core_bytes,
        CASE WHEN q.users >= 10 THEN q.fewest_cores END AS fewest_cores
    FROM queues AS q
    LEFT JOIN leaders AS l ON l.queue IS q.queue AND l.place = 1 AND l.users >= max(3, 0.4 * q.users)
    GROUP BY q.queue
),
weighed AS (
    SELECT
        g.*,
        count(DISTINCT CASE WHEN mem_bytes = job_bytes AND mem_bytes / cores_req <> core_bytes
            THEN user END) AS job_users,
        count(DISTINCT CASE WHEN mem_bytes <> job_bytes AND mem_bytes / cores_req = core_bytes
            THEN user END) AS core_users
    FROM requests AS r
    JOIN guesses AS g ON g.queue IS r.queue
    GROUP BY g.queue
)
SELECT
    queue,
    wall_s,
    CASE WHEN core_users <= 2 * max(job_users, 1) THEN job_bytes END AS job_mem_bytes,
    CASE WHEN job_users <= 2 * max(core_users, 1) THEN core_bytes END AS core_mem_bytes,
    fewest_cores
FROM weighed;

-- name: first_gpu
-- A site may begin to account for GPUs partway through its log. One whose first job with a GPU came
-- in the log's first two days did so all along. Always one row.
SELECT CASE WHEN min(coalesce(start_time, end_time)) > 2 * 86400 + (
        SELECT end_time FROM runs
        WHERE end_time IS NOT NULL
          AND +workload IN (SELECT id FROM workloads WHERE cluster = :cluster)
        ORDER BY end_time
    )
    THEN min(coalesce(start_time, end_time)) ELSE 0
END AS time
FROM (
    SELECT start_time, end_time
    FROM runs
    WHERE end_time IS NOT NULL
      AND +workload IN (SELECT id FROM workloads WHERE cluster = :cluster AND gpus > 0)
    ORDER BY end_time
    LIMIT 1
);

-- name: gpu_readings
-- The types of GPU on which the scheduler itself has seen use.
-- Each CASE spares the rows of other workloads, which the index tells apart. Basis 2 is GPU_USE_MEAN.
WITH
granted AS (SELECT id FROM workloads WHERE cluster = :cluster AND gpus > 0),
readings AS (
    SELECT context, gpu_use_pct > 100 AS is_sum
    FROM runs
    WHERE end_time >= :period_start AND end_time < :period_end
      AND CASE WHEN workload IN granted THEN gpu_use_pct > 0 AND gpu_use_basis <= 2 END
    UNION
    SELECT context, gpu_use_pct > 100
    FROM runs
    WHERE end_time IS NULL AND :undated
      AND CASE WHEN workload IN granted THEN gpu_use_pct > 0 AND gpu_use_basis <= 2 END
)
SELECT c.gpu_type, max(r.is_sum) AS is_sum
FROM readings AS r
JOIN contexts AS c ON c.id = r.context
GROUP BY c.gpu_type;

-- name: overcounts_gpus
SELECT 1 FROM temp.cluster_summary WHERE cluster = :cluster AND overcounts_gpus;

-- name: memory_kill
SELECT 1
FROM runs
WHERE (end_time >= :period_start AND end_time < :period_end OR end_time IS NULL AND :undated)
  AND (state = state('out_of_memory') OR flags & flag('hit_mem_limit'))
  AND +workload IN (SELECT id FROM workloads WHERE cluster = :cluster)
LIMIT 1;

-- name: node_cores
SELECT max(cores) AS cores
FROM temp.queue_shapes
WHERE cluster = :cluster AND queue IS :queue AND NOT is_estimate;
