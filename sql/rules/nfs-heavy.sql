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
    WHERE coalesce(meta_ops, ops / 10) >= max(1000, seconds * setting('meta_ops_per_s', cluster))
      AND coalesce(meta_ops, ops) > 2 * seconds * background_meta_ops_per_s
    UNION ALL
    SELECT *, 'bytes', bytes, bytes / (1 << 30)
    FROM nfs_spells
    WHERE bytes / (1 << 20) >= max(64, seconds * setting('mib_per_s', cluster))
      AND bytes > 2 * seconds * background_bytes_per_s
      AND NOT path_under(site('bulk_paths', cluster), mount)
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
        END AS recurring
    FROM heavy
    WHERE user <> 'root'
    WINDOW same AS (PARTITION BY cluster, user, kind, mount),
        worst_first AS (PARTITION BY cluster, user, kind, mount ORDER BY host IS NULL, weight DESC)
),

measured AS (
    SELECT cluster, user, workload, mount, kind, count(DISTINCT host) AS hosts, count(*) AS spells,
        total(seconds) AS seconds, total(amount) AS amount, total(recurring) AS recurring
    FROM weighed
    GROUP BY cluster, user, workload, mount, kind, host IS NULL
)

SELECT
    m.cluster,
    m.user,
    (SELECT printf('w%015x', hash) FROM workloads WHERE id = m.workload) AS workload,
    mount AS path,
    CASE WHEN hosts > 0 THEN spells END AS jobs,
    seconds / 3600 AS harm,
    NULL AS severity,
    'measured' AS evidence,
    CASE WHEN kind <> 'bytes' THEN recurring ELSE 0 END AS recurring_meta_ops,
    CASE WHEN kind = 'bytes' THEN recurring ELSE 0 END AS recurring_gib,
    CASE
        WHEN hosts = 0 THEN 'The file server counted for you '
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
    END AS summary
FROM measured AS m

UNION ALL

SELECT
    cluster, user, workload, directory, jobs, hours, 'note', 'estimated', 0, 0,
    some_jobs(jobs, jobs, name) || ' read and wrote ' || human_bytes(io_bytes) || ', with up to '
    || human_number(peak_running) || ' running at once: about '
    || human_bytes(io_bytes / hours / 3600 * peak_running) || ' a second. The scheduler does not '
    || 'record where that went' || coalesce(', but they ran in ' || directory, '')
    || '. If it was the file server, use local scratch.'
FROM (
    SELECT *, core_hours / cores AS hours, (SELECT text FROM texts WHERE id = workdir) AS directory
    FROM workload_summary
    WHERE io_bytes > 0 AND peak_running >= setting('estimate_jobs', cluster, queue)
) AS w
WHERE 1.0 * io_bytes / jobs / (1 << 30) >= setting('estimate_gib_per_job', cluster, queue)
  AND io_bytes / hours / 3600 * peak_running / (1 << 20)
      >= setting('estimate_mib_per_s', cluster, queue)
  AND (directory IS NULL OR path_under(site('network_paths', cluster), directory))
  AND user NOT IN (SELECT user FROM nfs_load WHERE class = 'sole');

-- part: judged
SELECT cluster, user, total(core_hours / cores) AS judged
FROM workload_summary
WHERE io_bytes IS NOT NULL OR user IN (SELECT user FROM nfs_load WHERE class = 'sole')
GROUP BY user, cluster;

-- part: blind
SELECT
    c.cluster,
    CASE
        WHEN c.has_io THEN 'file-server load is not measured, only estimated from the I/O of jobs'
        ELSE 'file-server load is not measured, and the job records hold no I/O to estimate it from'
    END AS reason,
    'run jobaudit-nfs-snapshot from cron on the compute nodes, and ingest its files' AS cure
FROM cluster_summary AS c
WHERE :user IS NULL
  AND NOT EXISTS (SELECT 1 FROM nfs_load WHERE cluster = c.cluster OR by_server AND cluster IS NULL);
