-- title: The scheduler is asked for its state too often
-- explanation: Each squeue or sinfo makes the scheduler stop to answer. In a loop, or under watch,
--   they delay everyone's jobs.
-- gain: The scheduler answers, and starts jobs, sooner.
-- unit: requests
-- cost: 0.002
-- fix: poll
-- setting: requests_per_minute 10 far above one query in 5 minutes; a squeue makes 1 to 3 requests
-- setting: requests_per_job 5 allowed for submitting and running each job
-- setting: note_requests 300 requests past that allowance for a note
-- setting: min_requests 10000 and for a warning
-- setting: system_users root,slurm whose requests are the cluster's own
-- warning: harm >= min_requests

-- part: findings
WITH counts AS (
    SELECT * FROM scheduler_requests WHERE time >= :period_start - 86400 AND time <= :period_end
),

snapshots AS (
    SELECT cluster, time, all_requests, lag(time) OVER earlier AS previous_time,
        all_queries - CASE
            WHEN lag(all_queries) OVER earlier <= all_queries THEN lag(all_queries) OVER earlier
            ELSE 0
        END AS queries
    FROM (SELECT DISTINCT cluster, time, all_requests, all_queries FROM counts)
    WINDOW earlier AS (PARTITION BY cluster ORDER BY time, all_requests)
),

-- A count that fell was reset. sdiag does not say what each user asked, but nobody can have sent
-- more queries than all users did.
steps AS (
    SELECT c.cluster, user, previous_time, c.time,
        min(requests - CASE WHEN previous <= requests THEN previous ELSE 0 END,
            coalesce(queries, requests)) AS requests
    FROM (
        SELECT *,
            lag(requests) OVER (PARTITION BY cluster, user ORDER BY time, all_requests) AS previous
        FROM counts
    ) AS c
    JOIN snapshots USING (time, all_requests)
    WHERE c.time > :period_start AND c.time > previous_time
),

pollers AS (
    SELECT cluster, user, total(requests) AS requests, total(time - previous_time) AS seconds,
        min(previous_time) AS first_time, max(time) AS last_time
    FROM steps
    WHERE 60.0 * requests / (time - previous_time) >= setting('requests_per_minute', cluster)
      AND NOT listed(setting('system_users', cluster), user)
    GROUP BY cluster, user
    HAVING total(requests) >= setting('note_requests', cluster)
),

own_jobs AS (
    SELECT p.cluster, p.user, count(*) AS jobs
    FROM runs AS r
    CROSS JOIN workloads AS w ON w.id = r.workload
    CROSS JOIN pollers AS p ON p.user = w.user AND coalesce(p.cluster, w.cluster) = w.cluster
    WHERE r.end_time >= (SELECT min(first_time) FROM pollers)
      AND +r.workload IN (
          SELECT id FROM workloads
          WHERE scheduler_trait(scheduler, 'counts_requests') AND user IN (SELECT user FROM pollers))
      AND r.end_time >= p.first_time AND coalesce(r.submit_time, r.start_time) <= p.last_time
    GROUP BY p.cluster, p.user
)

SELECT
    coalesce(
        p.cluster,
        (SELECT cluster FROM user_summary
         WHERE user = p.user AND scheduler_trait(scheduler, 'counts_requests')
         ORDER BY jobs DESC),
        (SELECT min(cluster) FROM origins WHERE scheduler_trait(scheduler, 'counts_requests'))
    ) AS cluster,
    p.user,
    requests - coalesce(jobs, 0) * setting('requests_per_job', p.cluster) AS harm,
    'Your commands sent the scheduler ' || counted(requests, 'request') || ' in '
    || human_duration(seconds) || ', or ' || human_number(round(60 * requests / seconds))
    || ' a minute, between ' || local_time(first_time) || ' and ' || local_time(last_time)
    || '. One squeue every 5 minutes makes less than 1 a minute.' AS summary
FROM pollers AS p
LEFT JOIN own_jobs AS j ON j.user = p.user AND j.cluster IS p.cluster
WHERE harm >= setting('note_requests', p.cluster)
  AND (p.cluster IS NOT NULL OR p.user NOT IN strangers);

-- part: judged
SELECT u.cluster, u.user, s.minutes AS judged
FROM (
    SELECT cluster, (max(time) - min(time)) / 60.0 AS minutes
    FROM scheduler_requests
    WHERE time >= :period_start AND time <= :period_end
    GROUP BY cluster
) AS s
JOIN user_summary AS u
    ON scheduler_trait(u.scheduler, 'counts_requests') AND u.cluster = coalesce(s.cluster, u.cluster)
JOIN signal_coverage AS c ON c.source = 'requests' AND c.cluster = u.cluster
WHERE s.minutes > 0 AND c.shortfall IS NULL;

-- part: blind
WITH snapshots AS (
    SELECT cluster, count(*) AS users
    FROM scheduler_requests
    WHERE time >= :period_start AND time <= :period_end
    GROUP BY cluster, time, all_requests
),

clusters AS (
    SELECT c.cluster, scheduler_trait(c.scheduler, 'counts_requests') AS is_counted, v.shortfall,
        count(s.users) AS snapshots, max(s.users) AS most_users
    FROM cluster_summary AS c
    LEFT JOIN signal_coverage AS v ON v.source = 'requests' AND v.cluster = c.cluster
    LEFT JOIN snapshots AS s ON coalesce(s.cluster, c.cluster) = c.cluster
    GROUP BY c.cluster
)

SELECT
    cluster,
    'only Slurm counts each user''s requests' AS reason,
    'No option brings them. Switch this rule off for the cluster, to leave it out of this list.' AS cure
FROM clusters
WHERE NOT is_counted
UNION ALL
SELECT
    cluster,
    coalesce('the snapshots of sdiag ' || shortfall,
        'fewer than two sdiag snapshots are loaded for this period'),
    'Append the output of sdiag to a file every hour, and ingest it.'
FROM clusters
WHERE is_counted AND (snapshots < 2 OR shortfall IS NOT NULL)
UNION ALL
SELECT
    cluster,
    'sdiag lists 200 users, the most that it counts, so later users are unseen',
    'Run "sdiag --reset" once a day, right after a snapshot.'
FROM clusters
WHERE is_counted AND most_users = 200;
