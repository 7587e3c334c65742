-- title: Too many jobs are in the system at once
-- explanation: The scheduler weighs every queued job in every cycle, so a flood slows it for
--   everyone.
-- gain: One array is quicker to submit, to watch and to cancel.
-- cost: 0.2
-- needs: submit
-- fix: throttle
-- setting: max_submissions 1000 a warning over this many submissions at once; an array is one
-- setting: critical_jobs 10000 critical at this many jobs or tasks at once
-- setting: max_running 200 the throttle to advise

-- part: findings
WITH peaks AS (
    SELECT
        *,
        peak_submissions > setting('max_submissions', cluster, queue) AS is_flood,
        peak_jobs >= setting('critical_jobs', cluster, queue) AS is_critical,
        CASE WHEN peak_submissions > setting('max_submissions', cluster, queue)
            THEN peak_submissions_time ELSE peak_jobs_time END AS peak_time
    FROM user_summary
)
SELECT
    cluster,
    user,
    CASE WHEN is_flood THEN peak_submissions ELSE peak_jobs END AS jobs,
    CASE WHEN is_critical THEN 'critical' ELSE 'warning' END AS severity,
    (
        SELECT these_runs(r.run, r.submit_time)
        FROM workload_summary AS w
        JOIN measured_runs AS r ON r.workload_id = w.id
        WHERE w.user IS peaks.user AND w.cluster = peaks.cluster
          AND applies(w.cluster, w.queue, w.user, w.group_name, w.qos)
          AND r.submit_time <= peaks.peak_time AND r.end_time > peaks.peak_time
    ) AS runs,
    setting('max_running', cluster, queue) AS max_running,
    CASE WHEN is_flood
        THEN 'At ' || local_time(peak_time) || ' you had '
            || human_number(peak_submissions) || ' separate submissions queued or running.'
        ELSE 'At ' || local_time(peak_time) || ' you had ' || human_number(peak_jobs)
            || ' jobs or array tasks queued or running, with no throttle to hold them back.'
    END AS summary
FROM peaks
WHERE is_flood OR is_critical;

-- part: judged
SELECT cluster, user, jobs AS judged FROM user_summary;
