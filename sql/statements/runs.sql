-- In these, {table} is runs or run_parts, and {columns} come from core/job_fields.h.

-- name: insert
INSERT OR FAIL INTO {table} ({columns}) VALUES {rows};

-- name: delete
DELETE FROM {table} WHERE id = :id;

-- name: select
-- The condition is one of the next six.
SELECT {columns}
FROM {table} AS r
CROSS JOIN origins AS o ON o.id = r.origin
CROSS JOIN workloads AS w ON w.id = r.workload
CROSS JOIN contexts AS c ON c.id = r.context
WHERE (:scheduler IS NULL OR o.scheduler = :scheduler) AND {condition};

-- name: with_id
r.id = :id

-- name: of_job
r.number = :number AND r.task = :task

-- name: some_of_job
r.number = :number AND r.task = :task LIMIT :most

-- name: telling_of_job
r.id IN (
    SELECT id FROM runs
    WHERE number = :number AND task = :task AND origin IN (SELECT id FROM origins)
      AND stamp = :stamp
    UNION ALL
    SELECT (SELECT id FROM runs WHERE number = :number AND task = :task AND origin = origins.id
            ORDER BY stamp DESC LIMIT 1)
    FROM origins)

-- name: same_part
r.number = :number AND r.task = :task AND r.pe_task = coalesce(:pe_task, '')
AND r.origin IN (SELECT id FROM origins WHERE cluster = :cluster) AND r.stamp = :stamp

-- name: raw_id_twins
r.end_time = :end_time AND +r.start_time IS :start_time AND CASE
    WHEN :task < 0 THEN +r.task >= 0 AND +r.number <= :number
    ELSE r.flags & flag('raw_id') AND +r.number >= :number
END

-- name: limits
SELECT
    (SELECT coalesce(max(id), 0) FROM runs) AS last_id,
    (SELECT coalesce(max(number), -1) FROM runs) AS highest_number,
    (SELECT count(*) FROM origins WHERE has_raw_ids) AS raw_id_origins;

-- name: data_version
PRAGMA data_version;

-- name: note_raw_ids
UPDATE origins SET has_raw_ids = 1 WHERE id = :origin;

-- name: count_changes
INSERT INTO end_days (day, changes) VALUES (:day, :changes)
ON CONFLICT (day) DO UPDATE SET changes = changes + excluded.changes;

-- name: find_origin
SELECT id FROM origins WHERE cluster = ?2 AND scheduler = ?3 AND schedd = coalesce(?4, '');

-- name: add_origin
INSERT OR FAIL INTO origins (cluster, scheduler, schedd) VALUES (?2, ?3, coalesce(?4, ''));

-- name: find_workload
SELECT id FROM workloads WHERE hash = ?1;

-- name: add_workload
INSERT OR FAIL INTO workloads (
    hash, cluster, scheduler, user, stem, queue, cores_req, gpus, mem_req_bytes, wall_req_s)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10);

-- name: find_context
SELECT id FROM contexts WHERE hash = ?1;

-- name: add_context
INSERT OR FAIL INTO contexts ({columns}) VALUES ({values});

-- name: add_text
INSERT OR FAIL INTO texts (text) VALUES (?2);
