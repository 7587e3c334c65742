-- title: Jobs take whole nodes and use a sliver of one
-- explanation: Nobody else can use a node that a job holds whole, and all of it counts against your
--   share.
-- gain: A job that needs a few cores starts far sooner than one that waits for an empty node.
-- unit: idle core-hours
-- needs: cpu cores
-- covers: cpu memory
-- fix: whole-node
-- setting: ratio 0.1 the load must stay under this share of one node's cores
-- setting: memory_ratio 0.5 a job that fills this share of one node's memory has reason to hold it
-- setting: min_core_hours 1000 idle core-hours for a warning
-- warning: harm >= min_core_hours

-- part: findings
WITH
suspects AS (
    SELECT w.*,
        -- A request for little memory says nothing of the node's, which the job holds all the same.
        -- Any node has a GiB for each core.
        max(coalesce(mem_req_bytes, 0) / coalesce(nodes, 1), cores / coalesce(nodes, 1) << 30,
            coalesce((
                SELECT min(mem_bytes) FROM queue_shapes WHERE cluster = w.cluster AND queue IS w.queue
            ), 0)) AS node_bytes,
        -- Grid Engine records only the slots that an exclusive job asked for.
        coalesce(CASE WHEN flags & flag('exclusive') THEN (
            SELECT min(cores) FROM queue_shapes WHERE cluster = w.cluster AND queue IS w.queue
        ) END, 0) AS node_cores
    FROM workload_shares AS w
    WHERE (nodes > 1 OR flags & flag('exclusive') OR cores > 2 * cores_req) AND is_batch
),
idle AS (
    SELECT
        w.*,
        count(*) AS idle_jobs,
        total((max(r.cores, node_cores) - r.load) * r.hours) AS idle_hours,
        these_runs(r.run, r.core_hours) AS runs,
        min(max(r.cores / coalesce(r.nodes, 1), node_cores)) AS cores_per_node,
        max(doubted(r.mem_doubts, 'resident-only')) AS caps_address_space,
        total(r.load * r.hours) / total(r.hours) AS mean_load,
        max(r.flags & flag('no_steps_launched') > 0 AND doubted(r.cpu_doubts, 'hidden-ranks')
            OR r.mem_most_bytes IS NULL) AS is_estimate,
        1 + CAST(load_max * 1.1 AS INTEGER) AS needed_cores,
        (1 + CAST(mem_needed_bytes * 1.5 / 1073741824 AS INTEGER)) << 30 AS needed_bytes
    FROM suspects AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE (r.nodes > 1 OR doubted(r.cpu_doubts, 'whole-node'))
      AND r.load < max(1.0 * r.cores / coalesce(r.nodes, 1), node_cores)
          * setting('ratio', w.cluster, w.queue)
      AND coalesce(
        w.mem_needed_bytes < node_bytes * setting('memory_ratio', w.cluster, w.queue), 1)
      AND NOT doubted(r.cpu_doubts, 'bad-node', 'too-short', 'wall-derived')
      AND (NOT doubted(r.cpu_doubts, 'unfinished') OR r.state = state('timeout'))
      AND (NOT doubted(r.cpu_doubts, 'gpu-job') OR r.gpu_most = 0 AND w.queue_kind <> 'gpu')
    GROUP BY w.id
),
-- Dropping the option gains nothing where every job gets whole nodes. One that was typed may be the
-- only reason for that, unless several users share the queue.
judged AS (
    SELECT i.*,
        coalesce(i.nodes, 1) = 1 AND NOT coalesce(s.shares_nodes, EXISTS (
            SELECT 1 FROM workload_shares
            WHERE cluster = i.cluster AND queue IS i.queue AND least_cores < i.least_cores
        )) AND (NOT i.flags & flag('exclusive') OR coalesce(s.users >= 3, 0)) AS must_pack,
        load_max < 0.5 * cores_per_node AS is_steady
    FROM idle AS i
    LEFT JOIN queue_sharing AS s ON s.cluster = i.cluster AND s.queue IS i.queue
)
SELECT
    cluster,
    user,
    workload,
    idle_jobs AS jobs,
    idle_hours AS harm,
    runs,
    CASE WHEN is_estimate THEN 'estimated' END AS evidence,
    -- Jobs that run one at a time have nothing to be packed with.
    CASE WHEN must_pack AND peak_running < 2 THEN 'note' END AS severity,
    CASE WHEN must_pack THEN 'pack' END AS fix_kind,
    CASE WHEN must_pack THEN 'More work gets done for the same share.' END AS gain,
    CASE WHEN must_pack AND is_steady THEN max(2, min(cores_per_node / needed_cores,
        coalesce(node_bytes / needed_bytes, cores_per_node))) END AS bundle_items,
    CASE WHEN NOT must_pack AND is_steady THEN needed_cores END AS advised_cores,
    CASE WHEN NOT must_pack AND is_steady AND NOT caps_address_space THEN needed_bytes END
        AS advised_mem_bytes,
    some_jobs(idle_jobs, jobs, name) || ' held '
    || CASE WHEN nodes > 1 THEN counted(nodes, 'node') ELSE 'a whole node' END || ' with '
    || counted(max(cores, node_cores), 'core') || ' and kept about ' || human_number(mean_load)
    || ' busy, leaving ' || counted(idle_hours, 'core-hour') || ' idle.'
    || CASE WHEN must_pack THEN ' Every job in this queue got whole nodes.' ELSE '' END AS summary
FROM judged;

-- part: judged
SELECT cluster, user, sampled_core_hours AS judged FROM user_summary;
