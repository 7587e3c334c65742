-- title: Many jobs are very short
-- explanation: Starting and recording a job costs the scheduler the same however short it is, and
--   slows it for everyone.
-- gain: The same work finishes sooner, with less time in the queue.
-- unit: runs
-- cost: 0.1
-- needs: wall
-- fix: bundle
-- setting: short_s 600 a completed run under this many seconds is short
-- setting: very_short_s 300 and under this many, very short
-- setting: bundle_s 1800 how long a bundle should run
-- setting: note_runs 100 short runs for a note
-- setting: min_runs 1000 short runs for a warning
-- setting: min_very_short_runs 500 or very short ones
-- setting: min_share_pct 25 and their share of the user's jobs
-- setting: min_process_runs 100 fewer short tasks of one step of a pipeline are only a note
-- note: jobs >= note_runs, share_pct >= min_share_pct
-- warning: jobs >= min_runs, share_pct >= min_share_pct
-- warning: very_short_jobs >= min_very_short_runs, share_pct >= min_share_pct

-- part: findings
WITH short AS (
    SELECT
        w.cluster, w.scheduler, w.user, w.workload, w.name, w.jobs, w.user_jobs, w.wall_req_s,
        w.wall_max_s,
        -- An engine cannot bundle the tasks of different steps, so little is to be gained.
        w.flags & flag('nextflow', 'snakemake')
            AND count(*) < setting('min_process_runs', w.cluster, w.queue) AS is_small_step,
        setting('note_runs', w.cluster, w.queue) AS note_runs,
        setting('min_share_pct', w.cluster, w.queue) AS min_share_pct,
        count(*) AS short_runs,
        total(r.wall_s < setting('very_short_s', w.cluster, w.queue)) AS very_short_jobs,
        avg(r.wall_s) AS mean_s,
        these_runs(r.run) AS runs,
        max(2, min(count(*), 500, CAST(
            setting('bundle_s', w.cluster, w.queue) / max(avg(r.wall_s), 1) + 0.5 AS INTEGER
        ))) AS bundle_items
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE w.wall_min_s < setting('short_s', w.cluster, w.queue) AND w.is_batch
      AND r.state = state('completed') AND r.wall_s < setting('short_s', w.cluster, w.queue)
    GROUP BY w.id
),
summed AS (
    SELECT
        *,
        sum(short_runs) OVER own AS user_runs,
        total(short_runs * (NOT is_small_step)) OVER own AS counted_runs
    FROM short
    WINDOW own AS (PARTITION BY cluster, user)
)
SELECT
    cluster,
    user,
    workload,
    short_runs AS jobs,
    runs,
    very_short_jobs,
    CASE WHEN is_small_step THEN 'note' END AS severity,
    100.0 * user_runs / user_jobs * short_runs / counted_runs AS share_pct,
    bundle_items,
    -- Room for every item to be as slow as the slowest. A job that needs no limit gets none.
    CASE WHEN bundle_items * wall_max_s <= 86400
            AND (wall_req_s OR NOT scheduler_trait(scheduler, 'time_limit_is_optional'))
        THEN (bundle_items * wall_max_s * 6 / 5 / 600 + 1) * 600
    END AS bundle_wall_s,
    some_jobs(short_runs, jobs, name) || ' ran for ' || human_duration(mean_s)
    || CASE WHEN short_runs > 1
        THEN ' on average. Run several of them in each job.'
        ELSE '. Run it together with other work.'
    END AS summary
FROM summed
WHERE NOT is_small_step OR user_runs >= note_runs AND 100.0 * user_runs / user_jobs >= min_share_pct;

-- part: judged
SELECT cluster, user, completed_jobs AS judged FROM user_summary;
