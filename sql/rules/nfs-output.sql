-- title: Many jobs write their output to the file server
-- explanation: Every line that a job prints is sent to the file server. Hundreds of jobs that each
--   keep a file open there can stall it for everyone.
-- gain: Your jobs no longer stall or fail when the file server is busy.
-- evidence: estimated
-- cost: 0.5
-- fix: output
-- setting: min_running 100 such jobs of one user running at once

-- part: findings
-- A workload's latest job stands for it, so that a habit which was mended is not reported.
WITH placed AS (
    SELECT
        w.id, w.cluster, w.scheduler, w.user, w.workload, w.name, w.jobs, w.peak_running, r.flags,
        u.peak_running AS user_peak,
        (SELECT text FROM texts WHERE id = r.workdir) || coalesce(r.workdir_rest, '') AS workdir,
        (SELECT text FROM texts WHERE id = r.output_dir) AS output_dir,
        (SELECT text FROM texts WHERE id = r.log_dir AND r.flags & flag('own_log')) AS log_dir,
        site('network_paths', w.cluster) AS network
    FROM user_summary AS u
    CROSS JOIN workload_summary AS w ON w.user = u.user AND w.cluster = u.cluster
    CROSS JOIN runs AS r ON r.id = w.last_run
    WHERE u.peak_running >= setting('min_running', u.cluster) AND w.peak_running > 0
),

-- "assumed" is the scheduler's default, where the record does not say. Where it never holds a working
-- directory, that default is the user's home.
classed AS (
    SELECT *,
        CASE
            WHEN path_under(network, output_dir) THEN 'output'
            WHEN flags & flag('output_in_workdir') AND path_under(network, workdir) THEN 'output'
            WHEN path_under(network, log_dir) THEN 'log'
            WHEN output_dir IS NOT NULL
                OR flags & flag('output_in_workdir', 'interactive', 'output_discarded') THEN NULL
            WHEN NOT scheduler_trait(scheduler, 'writes_output_live') THEN NULL
            WHEN path_under(network, workdir) THEN 'assumed'
            WHEN workdir IS NULL AND scheduler_cure(scheduler, 'workdir') IS NULL THEN 'assumed'
        END AS habit
    FROM placed
),

-- The fewest that can have run at once: one workload's peak, or the user's less all other work.
bounds AS (
    SELECT cluster, user,
        max(max(peak_running * (habit IS NOT NULL)),
            user_peak - sum(peak_running * (habit IS NULL))) AS suspected,
        max(max(peak_running * (coalesce(habit, 'assumed') <> 'assumed')),
            user_peak - sum(peak_running * (coalesce(habit, 'assumed') = 'assumed'))) AS recorded
    FROM classed
    GROUP BY cluster, user
)

SELECT
    cluster,
    user,
    workload,
    jobs,
    (SELECT these_runs(run, end_time) FROM measured_runs WHERE workload_id = classed.id) AS runs,
    CASE
        WHEN habit = 'log' THEN log_dir
        WHEN path_under(network, output_dir) THEN output_dir
        ELSE workdir
    END AS path,
    CASE
        WHEN habit <> 'assumed' AND recorded >= setting('min_running', cluster) THEN 'warning'
        ELSE 'note'
    END AS severity,
    CASE habit WHEN 'log' THEN 'log' ELSE 'output' END AS fix_kind,
    some_jobs(jobs, jobs, name)
    || CASE
        WHEN habit = 'log' THEN ' kept a log file each in ' || log_dir
        WHEN habit = 'output' THEN ' wrote stdout or stderr to '
            || CASE WHEN path_under(network, output_dir) THEN output_dir ELSE workdir END
            || CASE WHEN path_under(network, log_dir) THEN ' and kept a log file each' ELSE '' END
        ELSE ' probably wrote stdout and stderr to ' || coalesce(workdir, 'your home directory')
            || ' (the default; the records do not say)'
    END
    || ', on the file server. Up to ' || human_number(peak_running) || ' ran at once'
    || CASE
        WHEN suspected > peak_running THEN ', and ' || human_number(suspected)
            || ' with your other such jobs.'
        ELSE '.'
    END AS summary
FROM classed
JOIN bounds USING (cluster, user)
WHERE habit IS NOT NULL AND suspected >= setting('min_running', cluster);

-- part: judged
SELECT cluster, user, jobs AS judged
FROM user_summary
WHERE peak_running >= setting('min_running', cluster);

-- part: blind
SELECT
    cluster,
    CASE WHEN scheduler_trait(scheduler, 'writes_output_live') AND scheduler_cure(scheduler, 'workdir') IS NULL
        THEN 'the records hold no paths, so output is only assumed to go to home'
        ELSE 'the records do not say where jobs write their output'
    END AS reason,
    coalesce(
        scheduler_cure(scheduler, 'workdir'),
        'No option brings paths into these records. Measure the load with jobaudit-nfs-snapshot instead.'
    ) AS cure
FROM cluster_summary
WHERE NOT coalesce(has_workdir, 0);
