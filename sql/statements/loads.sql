-- name: open_unit
SAVEPOINT unit;

-- name: keep_unit
RELEASE unit;

-- name: undo_unit
ROLLBACK TO unit;
RELEASE unit;

-- name: find_input
SELECT id, length_bytes, fingerprint, next_line, file_bytes, modified_ns, format, records, skipped,
       rejected
FROM inputs
WHERE key = :key AND (length_bytes = :file_bytes OR length_bytes < :file_bytes AND next_line > 0)
ORDER BY length_bytes DESC, id DESC;

-- name: renew_key
UPDATE inputs SET key = :key WHERE key = :old_key;

-- name: save_input
INSERT OR REPLACE INTO inputs (
    id, key, length_bytes, fingerprint, next_line, file_bytes, modified_ns, format, records, skipped,
    rejected)
VALUES (:id, :key, :length_bytes, :fingerprint, :next_line, :file_bytes, :modified_ns, :format,
        :records, :skipped, :rejected);

-- name: add_load
INSERT INTO loads (time, file, format, cluster, loaded, updated, known, skipped, rejected)
VALUES (strftime('%s', 'now'), :file, :format, :cluster, :loaded, :updated, :known, :skipped,
        :rejected);

-- name: last_reject
SELECT coalesce(max(id), 0) FROM rejects;

-- name: find_reject
SELECT 1 FROM rejects WHERE fingerprint = :fingerprint AND id <= :last_earlier;

-- name: add_reject
INSERT OR FAIL INTO rejects (fingerprint, time, file, line, reason)
VALUES (:fingerprint, :time, :file, :line, :reason);
