-- title: Small jobs could skip the wait
-- explanation: A requeue queue runs jobs on nodes that are idle, and restarts them if the node is
--   wanted back. Small, short jobs seldom lose anything by that.
-- gain: These jobs would probably start much sooner.
-- unit: hours waited
-- cost: 0.01
-- needs: queue wait wall
-- fix: requeue
-- setting: max_cores 4 a small job has at most this many cores
-- setting: max_wall_s 7200 nine in ten of the jobs end within this
-- setting: min_wait_s 3600 half of them wait at least this long, and longer than they run
-- setting: note_jobs 10 such jobs for a note
-- note: jobs >= note_jobs

-- part: findings
SELECT
    cluster,
    w.user,
    w.workload,
    w.started_jobs AS jobs,
    w.started_jobs * w.wait_p50_s / 3600.0 AS harm,
    (
        SELECT these_runs(run, start_time - ready_time)
        FROM measured_runs
        WHERE workload_id = w.id AND start_time IS NOT NULL
    ) AS runs,
    c.requeue_queue AS fix_queue,
    some_jobs(w.started_jobs, w.jobs, w.name) || ' typically waited '
    || human_duration(w.wait_p50_s) || ' to run for ' || human_duration(w.wall_p50_s)
    || '. The queue ' || c.requeue_queue || ' is made for such work.' AS summary
FROM cluster_summary AS c
CROSS JOIN workload_shares AS w USING (cluster)
WHERE c.requeue_queue IS NOT NULL AND c.requeue_queue <> w.queue
  AND w.queue_kind = 'production' AND w.is_batch
  AND coalesce(w.gpus, 0) = 0 AND NOT w.flags & flag('gpu_shared', 'gpus_asked')
  AND 2 * w.completed_jobs > w.started_jobs
  AND w.wait_p50_s >= max(w.wall_p50_s, setting('min_wait_s', cluster, w.queue))
  AND w.cores_req <= setting('max_cores', cluster, w.queue)
  AND w.wall_p90_s <= setting('max_wall_s', cluster, w.queue);

-- part: judged
SELECT cluster, user, started_jobs AS judged FROM user_summary;
