-- title: Production work runs in a test queue
-- explanation: A test queue is kept free so that anyone can try a job at once.
-- gain: The production queue has more nodes and longer limits.
-- unit: core-hours
-- needs: queue
-- fix: queue
-- setting: note_runs 50 runs for a note
-- setting: note_core_hours 100 and their core-hours
-- setting: min_runs 100 runs for a warning
-- setting: min_core_hours 500 and their core-hours
-- note: jobs >= note_runs, harm >= note_core_hours
-- warning: jobs >= min_runs, harm >= min_core_hours

-- part: findings
SELECT
    cluster,
    w.user,
    w.workload,
    w.completed_jobs AS jobs,
    w.completed_core_hours AS harm,
    c.production_queue AS fix_queue,
    some_jobs(w.completed_jobs, w.jobs, w.name) || ' ran to completion in the test queue '
    || w.queue || ', taking ' || counted(w.completed_core_hours, 'core-hour') || '.' AS summary
FROM workload_summary AS w
JOIN cluster_summary AS c USING (cluster)
WHERE w.queue_kind = 'test' AND w.completed_jobs > 0 AND w.is_batch;

-- part: judged
SELECT cluster, user, total(completed_core_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;
