-- In these, {table} is runs or run_parts, {pe_task} is '' or that column, and {rows} is lists of
-- parameters for all of the table's columns.

-- name: insert
INSERT OR FAIL INTO {table} VALUES {rows};

-- name: delete
DELETE FROM {table} WHERE id = ?1;

-- name: select
SELECT r.id, r.number, r.task, r.origin, r.stamp, r.workload, r.context, r.state, r.flags,
       r.exit_code, r.submit_time, r.held_s, r.start_time, r.end_time, r.wall_s, r.cpu_ms,
       r.lost_wall_s, r.cores, r.nodes, r.tasks, r.mem_peak_bytes, r.peak_basis, r.io_bytes,
       r.gpu_use_pct, r.hosts, r.workdir, r.output_dir, r.log_dir, r.name, r.workdir_rest,
       r.provenance, {pe_task},
       w.cores_req, w.gpus, w.mem_req_bytes, w.wall_req_s,
       (SELECT text FROM texts WHERE id = r.hosts),
       (SELECT text FROM texts WHERE id = r.workdir),
       (SELECT text FROM texts WHERE id = r.output_dir),
       (SELECT text FROM texts WHERE id = r.log_dir),
       o.cluster, o.schedd, w.user, w.stem, w.queue,
       c.group_name, c.account, c.qos, c.pe, c.resources, c.mem_resource
FROM {table} AS r
CROSS JOIN origins AS o ON o.id = r.origin
CROSS JOIN workloads AS w ON w.id = r.workload
CROSS JOIN contexts AS c ON c.id = r.context
WHERE o.scheduler = ?3 AND {condition};

-- name: of_job
r.number = ?1 AND r.task = ?2

-- name: of_pe_task
r.number = ?1 AND r.task = ?2 AND r.pe_task = ?4

-- name: raw_id_twins
r.end_time = ?5 AND +r.start_time IS ?6 AND CASE
    WHEN ?2 < 0 THEN +r.task >= 0 AND +r.number <= ?1
    ELSE r.flags & (1 << 25) AND +r.number >= ?1
END

-- name: limits
SELECT (SELECT coalesce(max(id), 0) FROM runs), (SELECT coalesce(max(number), -1) FROM runs),
       (SELECT count(*) FROM origins WHERE has_raw_ids);

-- name: data_version
PRAGMA data_version;

-- name: note_raw_ids
UPDATE origins SET has_raw_ids = 1 WHERE id = :origin;

-- name: count_changes
INSERT INTO end_days VALUES (:day, :changes)
ON CONFLICT (day) DO UPDATE SET changes = changes + excluded.changes;

-- name: find_origin
SELECT id FROM origins WHERE cluster = ?2 AND scheduler = ?3 AND schedd = coalesce(?4, '');

-- name: add_origin
INSERT OR FAIL INTO origins (cluster, scheduler, schedd) VALUES (?2, ?3, coalesce(?4, ''));

-- name: find_workload
SELECT id FROM workloads WHERE hash = ?1;

-- name: add_workload
INSERT OR FAIL INTO workloads VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10);

-- name: find_context
SELECT id FROM contexts WHERE hash = ?1;

-- name: add_context
INSERT OR FAIL INTO contexts VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7);

-- name: add_text
INSERT OR FAIL INTO texts (text) VALUES (?2);
