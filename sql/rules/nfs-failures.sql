-- title: Jobs cannot open their output files or working directory
-- explanation: A job whose output file or working directory cannot be opened fails before it
--   starts. The usual cause is a directory that does not exist yet, or a full quota.
-- gain: Your jobs start the first time.
-- unit: failed starts
-- fix: path
-- setting: min_jobs 10 failed starts for a warning
-- setting: incident_users 3 users failing within 15 minutes make an incident, which blames nobody
-- warning: harm >= min_jobs

-- part: findings
-- Of every user, whoever is selected, since only that tells an incident from a mistake. HTCondor
-- does not keep the time of a hold, which is nearer to a job's submission than to its end.
WITH failures AS (
    SELECT
        w.cluster, w.user, r.workload, r.flags & flag('workdir_failed') > 0 AS on_workdir, count(*) AS jobs,
        max(CASE
            WHEN r.flags & flag('workdir_failed')
                THEN (SELECT text FROM texts WHERE id = r.workdir) || coalesce(r.workdir_rest, '')
            ELSE (SELECT text FROM texts WHERE id = r.output_dir)
        END) AS directory,
        coalesce(
            CASE WHEN scheduler_trait(w.scheduler, 'restarts_in_place') THEN r.submit_time END,
            r.end_time) / 300 AS slot
    FROM (SELECT 1 FROM workload_summary WHERE flags & flag('output_failed', 'workdir_failed') LIMIT 1)
    CROSS JOIN runs AS r
    CROSS JOIN workloads AS w ON w.id = r.workload
    WHERE r.end_time >= :period_start AND r.end_time < :period_end
      AND r.flags & flag('output_failed', 'workdir_failed')
      AND r.id NOT IN (SELECT run FROM bad_node_runs)
    GROUP BY r.workload, slot, on_workdir
),

offsets (slots) AS (VALUES (0), (1), (2)),

crowded_windows AS (
    SELECT cluster, slot - slots AS first_slot
    FROM failures, offsets
    GROUP BY cluster, first_slot
    HAVING count(DISTINCT user) >= setting('incident_users', cluster)
),

-- Slots in a row have the same `incident`.
incident_slots AS (
    SELECT cluster, slot, slot - row_number() OVER (PARTITION BY cluster ORDER BY slot) AS incident
    FROM (SELECT DISTINCT cluster, first_slot + slots AS slot FROM crowded_windows, offsets)
),

incidents AS (
    SELECT cluster, min(slot) * 300 AS start_time, max(slot) * 300 + 300 AS end_time,
        count(DISTINCT user) AS users, sum(jobs) AS jobs
    FROM incident_slots
    JOIN failures USING (cluster, slot)
    WHERE :user IS NULL
    GROUP BY cluster, incident
),

running AS (
    SELECT i.cluster, i.start_time, w.user, count(*) AS jobs
    FROM runs AS r
    CROSS JOIN (SELECT * FROM incidents ORDER BY jobs DESC LIMIT 10) AS i
    CROSS JOIN workloads AS w ON w.id = r.workload AND w.cluster = i.cluster
    WHERE r.end_time > (SELECT min(start_time) FROM incidents)
      AND r.end_time > i.start_time AND r.start_time < i.end_time
    GROUP BY i.cluster, i.start_time, w.user
),

leaders AS (
    SELECT cluster, start_time,
        group_concat(user || ' (' || counted(jobs, 'job') || ')', ', ') AS users
    FROM (
        SELECT *,
            row_number() OVER (PARTITION BY cluster, start_time ORDER BY jobs DESC, user) AS place
        FROM running
    )
    WHERE place <= 3
    GROUP BY cluster, start_time
)

SELECT
    w.cluster,
    w.user,
    w.workload,
    f.directory AS path,
    f.jobs,
    (
        SELECT these_runs(run, end_time)
        FROM measured_runs
        WHERE workload_id = w.id AND NOT on_bad_node
          AND flags & CASE WHEN on_workdir THEN flag('workdir_failed') ELSE flag('output_failed') END
          AND (w.cluster, coalesce(
              CASE WHEN scheduler_trait(w.scheduler, 'restarts_in_place') THEN submit_time END,
              end_time) / 300) NOT IN (SELECT cluster, slot FROM incident_slots)
    ) AS runs,
    NULL AS severity,
    'measured' AS evidence,
    'user' AS audience,
    CASE WHEN on_workdir THEN 'path' ELSE 'path output' END AS fix_kind,
    NULL AS fix,
    some_jobs(min(f.jobs, w.jobs), w.jobs, w.name) || ' failed to start because '
    || CASE WHEN on_workdir THEN 'the working directory' ELSE 'an output file' END
    || ' could not be opened.' AS summary
FROM (
    SELECT f.workload, on_workdir, sum(jobs) AS jobs, max(directory) AS directory
    FROM failures AS f
    LEFT JOIN incident_slots AS i USING (cluster, slot)
    WHERE i.incident IS NULL
    GROUP BY f.workload, on_workdir
) AS f
JOIN workload_summary AS w ON w.id = f.workload

UNION ALL

SELECT
    cluster, NULL, NULL, NULL, i.jobs, NULL, 'warning', 'estimated', 'admin', NULL,
    'jobaudit query who-was-running --period ' || replace(local_time(start_time), ' ', 'T') || '..'
    || replace(local_time(end_time), ' ', 'T'),
    counted(i.jobs, 'job') || ' of ' || counted(i.users, 'user')
    || ' could not open an output file or working directory between ' || local_time(start_time)
    || ' and ' || local_time(end_time) || ': the file server was probably in trouble.'
    || coalesce(' Running most then: ' || l.users || '.', '')
FROM incidents AS i
LEFT JOIN leaders AS l USING (cluster, start_time);

-- part: judged
SELECT cluster, user, jobs AS judged
FROM user_summary
WHERE scheduler_trait(scheduler, 'records_failed_starts');

-- part: blind
SELECT
    cluster,
    'these records do not say why a start failed' AS reason,
    'No option brings that into these records. Measure the file server''s load with'
    || ' jobaudit-nfs-snapshot instead.' AS cure
FROM cluster_summary
WHERE NOT scheduler_trait(scheduler, 'records_failed_starts');
