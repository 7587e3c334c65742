-- name: find_span
SELECT last_time FROM gpu_spans
WHERE host = :host AND first_time <= :time
ORDER BY first_time DESC
LIMIT 1;

-- name: save_span
INSERT OR REPLACE INTO gpu_spans VALUES (:host, :first_time, :last_time);

-- name: add_to_stay
INSERT INTO gpu_stays (
    number, task, host, scheduler, schedd, start, cluster, samples, first_time, last_time, is_new)
VALUES (
    :number, :task, :host, :scheduler, coalesce(:schedd, ''), coalesce(:start, ''), :cluster, 1,
    :time, :time, 1)
ON CONFLICT (number, task, host, scheduler, schedd, start) DO UPDATE
SET samples = samples + 1, first_time = min(first_time, :time), last_time = max(last_time, :time),
    is_new = 1;

-- name: find_stay
SELECT id FROM gpu_stays
WHERE number = :number AND task = :task AND host = :host AND scheduler = :scheduler
  AND schedd = coalesce(:schedd, '') AND start = coalesce(:start, '');

-- name: add_to_device
INSERT INTO gpu_stay_devices VALUES (:stay, :device, :use_pct, :mem_bytes)
ON CONFLICT (stay, device) DO UPDATE
SET use_pct_sum = use_pct_sum + :use_pct,
    mem_peak_bytes = coalesce(max(mem_peak_bytes, :mem_bytes), mem_peak_bytes, :mem_bytes);

-- name: renew
UPDATE gpu_stays SET is_new = 1;

-- name: apply
-- A stay belongs to the finished run of its id that was on the host at the time, give or take a
-- minute of clocks and epilogs. Grid Engine calls a plain job task 1, where its record has none.
CREATE TEMP TABLE gpu_run_stays AS
SELECT r.id AS run, s.id AS stay, s.host, s.samples, s.last_time - s.first_time AS sampled_s
FROM (SELECT DISTINCT number, task FROM gpu_stays WHERE is_new) AS new
CROSS JOIN gpu_stays AS s ON s.number = new.number AND s.task = new.task
CROSS JOIN runs AS r ON r.number = s.number AND r.task IN (s.task, -1)
CROSS JOIN origins AS o ON o.id = r.origin
WHERE o.scheduler = s.scheduler
  AND (o.schedd = s.schedd OR o.schedd = '' OR s.schedd = '')
  AND coalesce(o.cluster = s.cluster, 1)
  AND s.first_time >= r.start_time - 60 AND s.last_time <= r.end_time + 60
  AND (r.hosts IS NULL OR r.nodes IS NULL
       OR hostlist_has((SELECT text FROM texts WHERE id = r.hosts), s.host));

-- Means are taken only from three or more samples that span half the run, on every one of its nodes.
-- A GPU that the job was granted and never touched has no sums, and counts as idle.
CREATE TEMP TABLE gpu_run_means (run INTEGER PRIMARY KEY, use_pct, idle_gpus, mem_peak_bytes);
INSERT INTO temp.gpu_run_means
SELECT
    r.id,
    min(CAST(round(total(m.use_pct)) AS INTEGER), 100 * w.gpus),
    max(w.gpus - sum(m.busy_gpus), 0),
    sum(m.mem_peak_bytes)
FROM (
    SELECT s.run, s.host, s.samples, s.sampled_s,
        total(d.use_pct_sum) / s.samples AS use_pct,
        count(CASE WHEN d.use_pct_sum >= s.samples THEN 1 END) AS busy_gpus,
        CASE count(d.device) WHEN 0 THEN 0 ELSE sum(d.mem_peak_bytes) END AS mem_peak_bytes
    FROM temp.gpu_run_stays AS s
    LEFT JOIN gpu_stay_devices AS d USING (stay)
    GROUP BY s.run, s.stay
) AS m
CROSS JOIN runs AS r ON r.id = m.run
CROSS JOIN workloads AS w ON w.id = r.workload
WHERE w.gpus > 0 AND NOT r.flags & flag('gpu_shared', 'gpu_slice')
  AND m.samples >= 3 AND 2 * m.sampled_s >= r.wall_s
GROUP BY r.id
HAVING count(DISTINCT m.host) >= coalesce(r.nodes, 1) AND count(DISTINCT m.host) = count(*);

-- 3 is GPU_USE_SAMPLED: see GpuUseBasis in core/job.h.
UPDATE runs
SET (gpu_use_pct, idle_gpus, gpu_mem_peak_bytes, gpu_use_basis) = (
    SELECT use_pct, idle_gpus, mem_peak_bytes, 3 FROM temp.gpu_run_means WHERE run = runs.id)
WHERE id IN (SELECT run FROM temp.gpu_run_means) AND gpu_use_basis <= 3;

UPDATE gpu_stays SET is_new = 0 WHERE id IN (SELECT stay FROM temp.gpu_run_stays);

-- The sums are kept for five weeks, for snapshots that come late.
CREATE TEMP TABLE old_gpu_stays AS
SELECT id FROM gpu_stays
WHERE EXISTS (SELECT 1 FROM temp.gpu_run_stays) AND NOT is_new
  AND last_time < (SELECT max(last_time) - 35 * 86400 FROM gpu_spans);
DELETE FROM gpu_stay_devices WHERE stay IN temp.old_gpu_stays;
DELETE FROM gpu_stays WHERE id IN temp.old_gpu_stays;

DROP TABLE temp.old_gpu_stays;
DROP TABLE temp.gpu_run_stays;
DROP TABLE temp.gpu_run_means;
