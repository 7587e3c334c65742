-- title: Jobs are submitted too fast
-- explanation: Each submission is a call that the scheduler must answer and write down. A tight
--   loop of them makes it slow to answer anyone else.
-- gain: One array is submitted in a moment, and can be cancelled as one.
-- unit: submissions
-- cost: 0.1
-- needs: submit
-- fix: pause
-- setting: rate 1 submissions a second that a burst must pass
-- setting: note_submissions 100 submissions in one burst for a note
-- setting: min_submissions 500 submissions in one burst for a warning
-- note: jobs >= note_submissions
-- warning: jobs >= min_submissions

-- part: findings
WITH
submissions AS (
    SELECT u.cluster, u.user, u.queue, min(r.run) AS run, min(r.submit_time) AS time
    FROM user_summary AS u
    CROSS JOIN workload_summary AS w ON w.user IS u.user AND w.cluster = u.cluster
    CROSS JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE u.unpaused_submissions >= min(
            setting('note_submissions', u.cluster, u.queue),
            setting('min_submissions', u.cluster, u.queue)
        )
      AND applies(w.cluster, w.queue, w.user, w.group_name, w.qos)
      -- DAGMan submits each node apart, at a pace that the site sets.
      AND NOT r.flags & flag('dag_node')
    GROUP BY u.rowid, r.origin, r.job_number
),
bursts AS (
    SELECT
        cluster,
        user,
        burst_size(time, setting('rate', cluster, queue)) AS size,
        burst_start(time, setting('rate', cluster, queue)) AS first_time,
        burst_seconds(time, setting('rate', cluster, queue)) AS seconds
    FROM submissions
    GROUP BY cluster, user
)
SELECT
    cluster,
    user,
    size AS jobs,
    (
        SELECT these_runs(r.run, r.submit_time - b.first_time)
        FROM workload_summary AS w
        JOIN measured_runs AS r ON r.workload_id = w.id
        WHERE w.user IS b.user AND w.cluster = b.cluster
          AND r.submit_time >= b.first_time AND r.submit_time < b.first_time + b.seconds
    ) AS runs,
    'At ' || local_time(first_time) || ' you made ' || human_number(size)
    || ' separate submissions in ' || human_duration(seconds) || '.' AS summary
FROM bursts AS b
WHERE size > 0;

-- part: judged
SELECT cluster, user, jobs AS judged FROM user_summary;
