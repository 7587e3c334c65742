-- name: count
SELECT count(*) FROM runs;

-- name: before
-- The table `inputs` is left alone, so that a file that has not changed does not bring its old
-- jobs back. So is the mail ledger, so that nobody gets an old message again.
UPDATE end_days SET changes = changes + 1 WHERE day <= :before / 86400;

DELETE FROM runs WHERE end_time < :before;
DELETE FROM day_totals WHERE day_time < :before;
DELETE FROM total_days WHERE day_time < :before;

-- A run with no end goes by when it was last seen. One with no date at all stays.
DELETE FROM runs
WHERE end_time IS NULL AND coalesce(start_time + coalesce(wall_s, 0), submit_time) < :before;

DELETE FROM loads WHERE time < :before;

DELETE FROM rejects WHERE time < :before;

-- A part stays as long as a run that it may belong to, even if the part itself ended earlier.
DELETE FROM run_parts
WHERE NOT EXISTS (
    SELECT 1 FROM runs AS r
    WHERE r.number = run_parts.number AND r.task = run_parts.task
        AND (SELECT cluster FROM origins WHERE id = r.origin)
            = (SELECT cluster FROM origins WHERE id = run_parts.origin)
        AND (coalesce(run_parts.end_time, run_parts.start_time, run_parts.submit_time)
             < coalesce(r.submit_time, r.start_time)) IS NOT 1
);

DELETE FROM origins WHERE id NOT IN (SELECT origin FROM runs UNION SELECT origin FROM run_parts);

DELETE FROM workloads
WHERE id NOT IN (SELECT workload FROM runs UNION SELECT workload FROM run_parts);

DELETE FROM contexts WHERE id NOT IN (SELECT context FROM runs UNION SELECT context FROM run_parts);

DELETE FROM texts
WHERE id NOT IN (
    SELECT id FROM (
        SELECT hosts AS id FROM runs
        UNION SELECT workdir FROM runs
        UNION SELECT output_dir FROM runs
        UNION SELECT log_dir FROM runs
        UNION SELECT hosts FROM run_parts
        UNION SELECT workdir FROM run_parts
        UNION SELECT output_dir FROM run_parts
        UNION SELECT log_dir FROM run_parts
    )
    WHERE id IS NOT NULL
);

DELETE FROM nfs_days WHERE day <= :before / 86400 AND last_time < :before;
DELETE FROM nfs_user_loads WHERE end_time <= :before;
DELETE FROM process_names WHERE day < :before / 86400;
DELETE FROM process_samples WHERE time < :before;
DELETE FROM scheduler_requests WHERE time < :before;
DELETE FROM module_loads WHERE time_us / 1000000 < :before;

DELETE FROM directory_counts WHERE scan / 1000000 < :before;
DELETE FROM directory_paths WHERE id NOT IN (SELECT directory FROM directory_counts);
DELETE FROM scan_gaps WHERE scan / 1000000 < :before;
DELETE FROM scan_owners WHERE scan / 1000000 < :before;
DELETE FROM scan_shards WHERE scan / 1000000 < :before;
DELETE FROM tree_scans WHERE time_us / 1000000 < :before;

DELETE FROM kept_findings WHERE period_end <= :before;
DELETE FROM past_periods WHERE period_end <= :before;
DELETE FROM past_totals WHERE period_end <= :before;
DELETE FROM acknowledgements WHERE until_time <= :before;

DELETE FROM sizing_tallies WHERE start_time < :before;
DELETE FROM sizing_weeks WHERE start_time < :before;
DELETE FROM sizing_trials WHERE start_time < :before;

DELETE FROM gpu_stay_devices WHERE stay IN (SELECT id FROM gpu_stays WHERE last_time < :before);
DELETE FROM gpu_stays WHERE last_time < :before;
DELETE FROM gpu_spans WHERE last_time < :before;

-- name: shrink
VACUUM;
