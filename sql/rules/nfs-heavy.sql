-- title: Jobs put a heavy load on the file server
-- explanation: Everyone shares the file server. Many small files, or many jobs reading and writing
--   at once, slow down every login and every job, your own first.
-- gain: Your jobs wait less for their files.
-- unit: node-hours of heavy load
-- cost: 30
-- fix: stage
-- setting: meta_ops_per_s 50 metadata operations a second on one node that count as heavy
-- setting: mib_per_s 10 MiB a second on one node that count as heavy
-- setting: min_spells 3 jobs or nodes on which heavy load must recur for a warning
-- setting: min_meta_ops 1000000 metadata operations in recurring heavy load for a warning
-- setting: min_gib 500 or GiB
-- setting: estimate_jobs 20 without measurements: jobs running at once
-- setting: estimate_gib_per_job 1 that each move this many GiB
-- setting: estimate_mib_per_s 100 and together this many MiB a second
-- warning: recurring_meta_ops >= min_meta_ops
-- warning: recurring_gib >= min_gib

-- part: findings
-- Load that goes on while the node is empty is not the user's: it is root's, or that of a job
-- which is still running and so has no record yet.
WITH heavy AS (
    -- Some servers count only all operations together, of which most may be reads and writes.
    SELECT *, CASE WHEN meta_ops IS NULL THEN 'operations' ELSE 'metadata operations' END AS kind,
        coalesce(meta_ops, ops) AS amount, coalesce(meta_ops, ops / 10) AS weight
    FROM nfs_spells
    WHERE coalesce(meta_ops, ops / 10) >= max(1000, seconds * nodes * setting('meta_ops_per_s', cluster))
      AND coalesce(meta_ops, ops) > 2 * seconds * background_meta_ops_per_s
    UNION ALL
    -- Lustre is built to move bytes, unless it holds the homes. Its metadata servers are not.
    SELECT *, 'bytes', bytes, bytes / (1 << 30)
    FROM nfs_spells
    WHERE bytes / (1 << 20) >= max(64, seconds * nodes * setting('mib_per_s', cluster))
      AND bytes > 2 * seconds * background_bytes_per_s
      AND CASE source
          WHEN 'lustre' THEN path_under(site('network_paths', cluster), '/' || mount)
          ELSE NOT path_under(site('bulk_paths', cluster), mount)
      END
),

-- Anyone, root above all, may have caused one spell on a node. So the worst is not counted, and
-- the others only if there are several. A server's own word needs no such doubt.
weighed AS (
    SELECT *,
        CASE
            WHEN host IS NULL THEN weight
            WHEN count(host) OVER same >= setting('min_spells', cluster)
                AND row_number() OVER worst_first > 1 THEN weight
            ELSE 0
        END AS recurring,
        dense_rank() OVER (ORDER BY cluster, user, workload, mount, kind, source) AS finding
    FROM heavy
    WHERE user <> 'root'
    WINDOW same AS (PARTITION BY cluster, user, kind, mount),
        worst_first AS (PARTITION BY cluster, user, kind, mount ORDER BY host IS NULL, weight DESC)
),

-- The bare columns are those of the worst spell.
measured AS (
    SELECT finding, cluster, user, workload, mount, kind, source, count(DISTINCT host) AS hosts,
        count(DISTINCT run) AS jobs, count(*) AS spells, total(seconds) AS seconds,
        total(seconds * nodes) AS node_seconds, total(amount) AS amount,
        total(recurring) AS recurring, max(weight), host, start_time, end_time
    FROM weighed
    GROUP BY finding
),

spans AS (
    SELECT finding, min(start_time) AS first_time, max(end_time) AS last_time
    FROM weighed
    GROUP BY finding
),

worst_runs AS (
    SELECT x.finding, x.run, x.weight, r.workload, job_id(w.scheduler, r.number, r.task, r.flags) AS id
    FROM (
        SELECT finding, run, total(weight) AS weight,
            row_number() OVER (PARTITION BY finding ORDER BY total(weight) DESC, run) AS place
        FROM weighed
        GROUP BY finding, run) AS x
    CROSS JOIN runs AS r ON r.id = x.run
    CROSS JOIN workloads AS w ON w.id = r.workload
    WHERE place <= 3
),

-- A job that is still running is not among the period's measured runs, but can be named.
examples AS (
    SELECT x.finding, these_runs(r.run, x.weight) AS runs
    FROM worst_runs AS x
    CROSS JOIN measured_runs AS r ON r.workload_id = x.workload AND r.id = x.run
    GROUP BY x.finding
)

SELECT
    m.cluster,
    m.user,
    (SELECT printf('w%015x', hash) FROM workloads WHERE id = m.workload) AS workload,
    mount AS path,
    nullif(jobs, 0) AS jobs,
    e.runs,
    CASE WHEN e.runs IS NULL THEN i.ids END AS example_jobs,
    node_seconds / 3600 AS harm,
    NULL AS severity,
    'measured' AS evidence,
    CASE WHEN kind <> 'bytes' THEN recurring ELSE 0 END AS recurring_meta_ops,
    CASE WHEN kind = 'bytes' THEN recurring ELSE 0 END AS recurring_gib,
    CASE source
        WHEN 'table' THEN 'The file server counted for you '
        WHEN 'lustre' THEN 'Lustre counted for ' || counted(jobs, 'job') || ' of yours'
            || coalesce(' named "' || (SELECT stem FROM workloads WHERE id = m.workload) || '"', '')
            || ' '
        ELSE 'While only your jobs'
            || coalesce(' named "' || (SELECT stem FROM workloads WHERE id = m.workload) || '"', '')
            || ' ran there, ' || counted(hosts, 'node') || ' sent the file server '
    END
    || CASE kind
        WHEN 'bytes' THEN human_bytes(amount) || ' of reads and writes'
        ELSE human_number(amount) || ' ' || kind
    END
    || ' on ' || mount || ' in ' || human_duration(seconds) || ': '
    || CASE kind
        WHEN 'bytes' THEN human_bytes(amount / seconds) || ' a second.'
        ELSE human_number(round(amount / seconds)) || ' a second. That comes from many small'
            || ' files, or from opening a file again for each line.'
    END
    || CASE WHEN spells > 1
        THEN ' It happened between ' || local_time(first_time) || ' and ' || local_time(last_time)
            || ', most of all'
        ELSE ' It happened'
    END
    || ' from ' || local_time(start_time) || ' to ' || local_time(end_time)
    || coalesce(' on ' || host, '') || '.' AS summary
FROM measured AS m
JOIN spans USING (finding)
LEFT JOIN examples AS e USING (finding)
LEFT JOIN (SELECT finding, group_concat(id, ' ') AS ids FROM worst_runs GROUP BY finding) AS i
    USING (finding)

UNION ALL

SELECT
    cluster, user, workload, directory, jobs,
    (SELECT these_runs(run, hours) FROM measured_runs WHERE workload_id = w.id),
    NULL, hours, 'note', 'estimated', 0, 0,
    some_jobs(jobs, jobs, name) || ' read and wrote ' || human_bytes(io_bytes) || ', with up to '
    || human_number(peak_running) || ' running at once: about '
    || human_bytes(io_bytes / hours / 3600 * peak_running) || ' a second. The scheduler does not '
    || 'record where that went' || coalesce(', but they ran in ' || directory, '')
    || '. If it was the file server, use local scratch.'
FROM (
    SELECT *, core_hours / cores AS hours, (SELECT text FROM texts WHERE id = workdir) AS directory
    FROM workload_shares
    WHERE io_bytes > 0 AND peak_running >= setting('estimate_jobs', cluster, queue)
) AS w
WHERE 1.0 * io_bytes / jobs / (1 << 30) >= setting('estimate_gib_per_job', cluster, queue)
  AND io_bytes / hours / 3600 * peak_running / (1 << 20)
      >= setting('estimate_mib_per_s', cluster, queue)
  AND (directory IS NULL OR path_under(site('network_paths', cluster), directory))
  AND user NOT IN (SELECT user FROM nfs_load WHERE class = 'sole');

-- part: judged
-- Where load is measured, the I/O of jobs cannot show that a measured finding was mended.
SELECT cluster, user, core_hours AS judged
FROM user_summary AS u
WHERE (
    SELECT CASE
        WHEN count(*) = 0 THEN u.io_bytes IS NOT NULL
        ELSE count(shortfall) = 0 AND u.user IN (SELECT user FROM nfs_load WHERE class = 'sole')
    END
    FROM signal_coverage
    WHERE cluster = u.cluster AND source IN ('nfs', 'lustre', 'table'));

-- part: blind
SELECT
    c.cluster,
    CASE
        WHEN c.has_io THEN 'file-server load is not measured, only estimated from the I/O of jobs'
        ELSE 'file-server load is not measured, and the job records hold no I/O to estimate it from'
    END AS reason,
    'Run jobaudit-nfs-snapshot from cron on the compute nodes, or jobaudit-lustre-snapshot on the'
    || ' Lustre servers, and ingest its files.' AS cure
FROM cluster_summary AS c
WHERE NOT EXISTS (
    SELECT 1 FROM signal_coverage
    WHERE cluster = c.cluster AND source IN ('nfs', 'lustre', 'table')
      AND (source <> 'nfs' OR days = 0
           OR c.cluster IN (SELECT cluster FROM node_coverage WHERE nodes > 0)))
UNION ALL
SELECT
    cluster,
    CASE source
        WHEN 'nfs' THEN 'the NFS snapshots '
        WHEN 'lustre' THEN 'the snapshots of Lustre''s job_stats '
        ELSE 'the file server''s figures by user '
    END || shortfall,
    'Check that their cron line still runs, and that its files are ingested.'
FROM signal_coverage
WHERE cluster IS NOT NULL AND source IN ('nfs', 'lustre', 'table') AND shortfall IS NOT NULL
UNION ALL
SELECT
    cluster,
    'the NFS snapshots cover only ' || human_number(nodes) || ' of ' || counted(all_nodes, 'node'),
    'Run jobaudit-nfs-snapshot from cron on every compute node.'
FROM node_coverage
WHERE cluster IN (SELECT cluster FROM cluster_summary) AND nodes > 0 AND nodes < 0.8 * all_nodes;
