-- name: count
SELECT count(*) FROM runs;

-- name: before
-- The ledger of files stays, and so does that of mail, so that nobody gets an old message again.
-- A run with no end goes by when it was last seen. One with no date at all stays.
INSERT INTO pruned_spans (cluster, first_time, last_time)
SELECT o.cluster, min(r.time), max(r.time)
FROM (
    SELECT origin, end_time AS time FROM runs WHERE end_time IS NOT NULL
    UNION ALL
    SELECT origin, coalesce(start_time + coalesce(wall_s, 0), submit_time) FROM runs
    WHERE end_time IS NULL) AS r
CROSS JOIN origins AS o ON o.id = r.origin
WHERE r.time < :before
GROUP BY o.cluster
ON CONFLICT (cluster) DO UPDATE
SET first_time = min(first_time, excluded.first_time),
    last_time = max(last_time, excluded.last_time);

UPDATE end_days SET changes = changes + 1 WHERE day <= :before / 86400;

DELETE FROM runs WHERE end_time < :before;
DELETE FROM day_totals WHERE day_time < :before;
DELETE FROM total_days WHERE day_time < :before;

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

-- name: unused
-- After either kind of pruning. The next analysis surveys the nodes again.
DELETE FROM kept_surveys;
DELETE FROM kept_node_grants;
DELETE FROM kept_node_faults;
DELETE FROM kept_bad_node_runs;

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

-- name: spans
SELECT cluster, first_time, last_time FROM pruned_spans;

-- name: removed_names
SELECT hash, alias, time FROM removed_names;

-- name: add_removed_name
INSERT OR REPLACE INTO removed_names (hash, alias, time) VALUES (:hash, :alias, :time);

-- name: overwrite
PRAGMA secure_delete = ON;

-- name: own_names
-- Those that may hold the user's name, and under which nobody else has run a job.
WITH uses AS (
    SELECT DISTINCT w.user, w.queue, c.group_name, c.account, c.qos
    FROM (SELECT DISTINCT workload, context FROM runs) AS r
    CROSS JOIN workloads AS w ON w.id = r.workload
    CROSS JOIN contexts AS c ON c.id = r.context)
SELECT kind, name
FROM (
    SELECT user, 'group' AS kind, group_name AS name FROM uses
    UNION ALL SELECT user, 'account', account FROM uses
    UNION ALL SELECT user, 'qos', qos FROM uses
    UNION ALL SELECT user, 'queue', queue FROM uses)
WHERE instr(name, :user)
GROUP BY kind, name
HAVING min(user IS :user);

-- name: mentions
SELECT is_part, id, workload IN (SELECT id FROM workloads WHERE user = :user) AS is_own
FROM (
    SELECT 0 AS is_part, id, workload, workdir, output_dir, log_dir, workdir_rest, reason, ended_by
    FROM runs
    UNION ALL
    SELECT 1, id, workload, workdir, output_dir, log_dir, workdir_rest, reason, ended_by
    FROM run_parts)
WHERE is_own
   OR workdir IN (SELECT id FROM texts WHERE instr(text, :user))
   OR output_dir IN (SELECT id FROM texts WHERE instr(text, :user))
   OR log_dir IN (SELECT id FROM texts WHERE instr(text, :user))
   OR instr(workdir_rest, :user) OR instr(reason, :user) OR ended_by = :user;

-- name: user
-- All but the jobs, which are still under the user's name.
DELETE FROM kept_findings
WHERE is_removed(user, period_start)
   OR names_removed(printf('%s %s %s', path, summary, fix), period_start);
DELETE FROM past_periods WHERE is_removed(user, period_start);
DELETE FROM past_totals WHERE is_removed(user, period_start);
UPDATE past_totals SET blind_reasons = '' WHERE names_removed(blind_reasons, period_start);
DELETE FROM acknowledgements WHERE is_removed(user, NULL);

DELETE FROM mailings
WHERE kind <> 'group' AND is_removed(name, attempt_time)
   OR kind = 'group' AND is_removed_group(name);
DELETE FROM mailed_findings WHERE mailing NOT IN (SELECT id FROM mailings);
UPDATE mailings SET address = '' WHERE names_removed(address, attempt_time);

UPDATE rejects SET reason = 'it named a user who was removed' WHERE names_removed(reason, time);

DELETE FROM gpu_stays
WHERE (number, task) IN (
    SELECT number, task FROM runs
    WHERE workload IN (SELECT id FROM workloads WHERE is_removed(user, NULL)));
DELETE FROM gpu_stay_devices WHERE stay NOT IN (SELECT id FROM gpu_stays);

DELETE FROM sizing_weeks;
DELETE FROM sizing_tallies;

-- name: loaded_files
UPDATE loads SET file = replace(file, :user, :alias) WHERE has_name(file, :user);

-- name: rejected_files
UPDATE rejects SET file = replace(file, :user, :alias) WHERE has_name(file, :user);

-- name: remains
-- What other users' jobs still have of the name.
SELECT 'the group' AS what, group_name AS name FROM contexts WHERE has_name(group_name, :user)
UNION SELECT 'the account', account FROM contexts WHERE has_name(account, :user)
UNION SELECT 'the QOS', qos FROM contexts WHERE has_name(qos, :user)
UNION SELECT 'the queue', queue FROM workloads WHERE has_name(queue, :user)
UNION SELECT 'jobs named', stem FROM workloads WHERE has_name(stem, :user)
UNION SELECT 'the path or host', text FROM texts WHERE has_name(text, :user)
LIMIT 10;

-- name: shrink
VACUUM;
