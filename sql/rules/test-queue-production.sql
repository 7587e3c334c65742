-- title: Production work runs in a test queue
-- explanation: A test queue is kept free so that anyone can try a job at once.
-- gain: The production queue has more nodes and longer limits.
-- unit: core-hours
-- needs: queue
-- priced: held
-- fix: queue
-- setting: note_runs 50 runs for a note
-- setting: note_core_hours 100 and their core-hours
-- setting: min_runs 100 runs for a warning
-- setting: min_core_hours 500 and their core-hours
-- setting: min_gpu_hours 100 or note_runs runs and this many GPU-hours
-- note: jobs >= note_runs, harm >= note_core_hours
-- warning: jobs >= min_runs, harm >= min_core_hours
-- warning: jobs >= note_runs, gpu_hours >= min_gpu_hours

-- part: findings
SELECT
    w.cluster,
    w.user,
    w.workload,
    count(*) AS jobs,
    total(r.core_hours) AS harm,
    total(r.gpus * r.hours) AS gpu_hours,
    these_runs(r.run, r.hours) AS runs,
    1 + 20 * total(r.gpus * r.hours) / total(r.core_hours) AS cost,
    (SELECT production_queue FROM cluster_summary WHERE cluster = w.cluster) AS fix_queue,
    some_jobs(count(*), w.jobs, w.name) || ' ran to completion in the test queue '
    || w.queue || ', taking ' || counted(total(r.core_hours), 'core-hour')
    || CASE WHEN w.gpus > 0 THEN ' and ' || counted(total(r.gpus * r.hours), 'GPU-hour') ELSE '' END
    || '.' AS summary
FROM workload_shares AS w
JOIN measured_runs AS r ON r.workload_id = w.id
WHERE w.queue_kind = 'test' AND w.is_batch AND r.state = state('completed')
GROUP BY w.id;

-- part: judged
SELECT cluster, user, completed_core_hours AS judged FROM user_summary;
