-- Thinning old samples. Days are UTC days since 1970, and :end_day is the first that stays whole.

-- name: nfs_days
-- The newest day is never rolled up.
SELECT min(day) AS first_raw_day, max(day) AS last_day FROM nfs_days WHERE NOT is_rolled_up;

-- name: list_nfs_days
CREATE TEMP TABLE IF NOT EXISTS due_nfs_days (id INTEGER NOT NULL);
DELETE FROM temp.due_nfs_days;
INSERT INTO temp.due_nfs_days
SELECT id FROM nfs_days INDEXED BY nfs_days_to_roll_up
WHERE NOT is_rolled_up AND day < :end_day
ORDER BY host, day;

-- name: listed_nfs_days
SELECT d.id, host, samples, (SELECT max(cluster) FROM nfs_boots WHERE host = d.host) AS cluster
FROM temp.due_nfs_days AS due
CROSS JOIN nfs_days AS d ON d.id = due.id
ORDER BY due.rowid;

-- name: write_nfs_day
-- As a new row at the table's end: shrunk in place, it would leave its page half empty.
INSERT OR REPLACE INTO nfs_days (host, day, snapshots, first_time, last_time, samples, is_rolled_up)
SELECT host, day, snapshots, first_time, last_time, :samples, 1 FROM nfs_days WHERE id = :id;

-- name: lustre_days
SELECT
    (SELECT min(active_time) FROM lustre_samples WHERE NOT is_rolled_up) / 86400 AS first_raw_day,
    (SELECT max(active_time) FROM lustre_samples) / 86400 AS last_day;

-- name: lustre
-- A sample goes if the entry plainly lived on from the one before to the one after, in one hour.
CREATE TEMP TABLE dropped_lustre_samples AS
WITH linked AS (
    SELECT active_time, target, job, lead(active_time) OVER entry AS next_time,
        start_time IS lag(start_time) OVER entry
        AND (start_time IS NOT NULL OR active_time - lag(active_time) OVER entry < 600)
        AND ops >= lag(ops) OVER entry AND meta_ops >= lag(meta_ops) OVER entry
        AND read_bytes >= lag(read_bytes) OVER entry AND write_bytes >= lag(write_bytes) OVER entry
            AS continues
    FROM lustre_samples
    WHERE NOT is_rolled_up AND active_time < :end_day * 86400
    WINDOW entry AS (PARTITION BY target, job ORDER BY active_time)
)
SELECT active_time, target, job, next_time
FROM (
    SELECT *, lead(continues) OVER (PARTITION BY target, job ORDER BY active_time) AS is_continued
    FROM linked)
WHERE continues AND is_continued AND next_time / 3600 = active_time / 3600;

DELETE FROM lustre_samples
WHERE (active_time, target, job) IN (SELECT active_time, target, job FROM dropped_lustre_samples);

UPDATE lustre_samples SET follows = 1
WHERE (active_time, target, job) IN (SELECT next_time, target, job FROM dropped_lustre_samples);

UPDATE lustre_listings SET is_rolled_up = 1
WHERE target IN (SELECT id FROM lustre_targets) AND NOT is_rolled_up AND time < :end_day * 86400 + 3600
  AND time >= (SELECT min(active_time) FROM dropped_lustre_samples);

UPDATE lustre_samples SET is_rolled_up = 1 WHERE NOT is_rolled_up AND active_time < :end_day * 86400;

DROP TABLE temp.dropped_lustre_samples;

-- name: process_days
SELECT
    (SELECT min(time) FROM process_samples WHERE NOT is_rolled_up) / 86400 AS first_raw_day,
    (SELECT max(day) FROM process_names) AS last_day;

-- name: processes
-- A sample goes unless it is its process's first of an hour, or its last, or the process then
-- changed in a way that could matter: by a twentieth, while it was busy or large.
CREATE TEMP TABLE dropped_process_samples AS
SELECT time, host, pid
FROM (
    SELECT time, host, pid, rss_bytes, lag(time) OVER process AS previous_time,
        abs(time - elapsed_s - lag(time - elapsed_s) OVER process) <= 2
        AND abs(time - elapsed_s - lead(time - elapsed_s) OVER process) <= 2
        AND name = lag(name) OVER process AND name = lead(name) OVER process AS is_inside,
        1.0 * (cpu_s - lag(cpu_s) OVER process) / (time - lag(time) OVER process) AS load_before,
        1.0 * (lead(cpu_s) OVER process - cpu_s) / (lead(time) OVER process - time) AS load_after,
        min(rss_bytes, lag(rss_bytes) OVER process, lead(rss_bytes) OVER process) AS least_bytes,
        max(rss_bytes, lag(rss_bytes) OVER process, lead(rss_bytes) OVER process) AS most_bytes
    FROM process_samples
    WHERE NOT is_rolled_up AND time < :end_day * 86400 AND host <> ''
    WINDOW process AS (PARTITION BY host, pid ORDER BY time))
WHERE is_inside AND previous_time / 3600 = time / 3600
  AND (max(load_before, load_after) < 0.5
       OR abs(load_before - load_after) <= max(load_before, load_after) / 20)
  AND (most_bytes < 1 << 30 OR most_bytes - least_bytes <= most_bytes / 20);

DELETE FROM process_samples
WHERE (time, host, pid) IN (SELECT time, host, pid FROM dropped_process_samples);

INSERT OR IGNORE INTO thinned_process_snapshots SELECT time, host FROM dropped_process_samples;

UPDATE process_samples SET is_rolled_up = 1 WHERE NOT is_rolled_up AND time < :end_day * 86400;

DROP TABLE temp.dropped_process_samples;

-- name: module_days
SELECT
    (SELECT min(time_us) FROM module_loads WHERE module_set IS NULL) / 86400000000 AS first_raw_day,
    (SELECT max(time_us) FROM module_loads WHERE module_set IS NULL) / 86400000000 AS last_day;

-- name: modules
CREATE TEMP TABLE module_bursts AS
SELECT user, host, min(time_us) AS time_us, group_concat(module, ' ') AS modules
FROM (
    SELECT * FROM module_loads INDEXED BY module_loads_to_roll_up
    WHERE module_set IS NULL AND time_us < :end_day * 86400000000
    ORDER BY user, host, time_us / 1000000, module)
GROUP BY user, host, time_us / 1000000;

INSERT OR IGNORE INTO module_sets (modules) SELECT DISTINCT modules FROM module_bursts;

INSERT OR IGNORE INTO module_set_members
SELECT s.id, l.module, count(*)
FROM (SELECT modules, user, host, min(time_us) AS time_us FROM module_bursts GROUP BY modules) AS b
CROSS JOIN module_sets AS s ON s.modules = b.modules
CROSS JOIN module_loads AS l
    ON l.user = b.user AND l.host = b.host
    AND l.time_us >= b.time_us AND l.time_us < (b.time_us / 1000000 + 1) * 1000000
WHERE l.module <> ''
GROUP BY s.id, l.module;

DELETE FROM module_loads WHERE module_set IS NULL AND time_us < :end_day * 86400000000;

INSERT OR IGNORE INTO module_loads (user, host, time_us, module, module_set)
SELECT user, host, time_us, '', s.id FROM module_bursts CROSS JOIN module_sets AS s USING (modules);

INSERT OR IGNORE INTO module_days SELECT DISTINCT time_us / 86400000000 FROM module_bursts;

DROP TABLE temp.module_bursts;

-- name: pages
PRAGMA page_count;

-- name: free_pages
PRAGMA freelist_count;

-- name: shrink
VACUUM;
