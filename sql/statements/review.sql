-- name: create
-- A row for each run, except that a whole array has one for each workload that its tasks are in.
-- There cpu_s and io_bytes are sums, wait_s is a mean, and the other figures are the highest.
CREATE TEMP TABLE reviewed (
    cluster, schedd, job_id, user, group_name, account, queue, name, workload, jobs, state,
    exit_code, submit_time, start_time, end_time, wait_s, hosts, cores, nodes, gpus, cpu_s, load,
    cpu_efficiency_pct, wall_s, wall_mean_s, wall_req_s, time_used_pct, mem_peak_bytes,
    mem_peak_mean_bytes, mem_req_bytes, mem_efficiency_pct, gpu_use_pct, io_bytes
);

CREATE TEMP TABLE reviewed_workloads (
    workload PRIMARY KEY, run, period_start, period_end,
    -- Sizes that are safe although no finding asks for them.
    advised_mem_bytes, advised_wall_s, mem_reason, wall_reason, fix
);

CREATE TEMP TABLE reviewed_findings (
    workload, rule, severity, summary, fix, advised_cores, advised_mem_bytes, advised_wall_s
);

-- name: find
INSERT INTO temp.reviewed
WITH found AS (
    SELECT *, CASE
        WHEN :job_id IS NULL AND job_id GLOB '*[_.]*' THEN ''
        ELSE printf('%s %d %d', job_id, submit_time, start_time)
    END AS run
    FROM main.jobs
    WHERE job_number = :number AND (:job_id IS NULL OR job_id = :job_id)
      AND (:cluster IS NULL OR cluster = :cluster) AND (:user IS NULL OR user = :user)
),
by_state AS (
    SELECT
        cluster, schedd, workload, run, state, user, group_name, account, queue, wall_req_s,
        mem_req_bytes, gpus, hosts, name, min(job_id) AS job_id, max(job_id) AS last_job_id,
        count(*) AS jobs, max(exit_code) AS exit_code, min(submit_time) AS submit_time,
        min(start_time) AS start_time, max(end_time) AS end_time,
        total(wait_s) AS waited_s, count(wait_s) AS waits, max(cores) AS cores, max(nodes) AS nodes,
        sum(cpu_s) AS cpu_s, total(wall_s * (cpu_s >= 0)) AS measured_s,
        total(1.0 * wall_s * cores * (cpu_s >= 0)) AS measured_core_s,
        max(wall_s) AS wall_s, total(wall_s) AS walls_s, count(wall_s) AS walls,
        max(mem_peak_bytes) AS peak_bytes, total(mem_peak_bytes) AS peaks_bytes,
        count(mem_peak_bytes) AS peaks, max(gpu_use_pct) AS gpu_use_pct,
        sum(1.0 * io_bytes) AS io_bytes
    FROM found
    GROUP BY cluster, schedd, workload, run, state
    ORDER BY cluster, schedd, workload, run, jobs DESC
)
SELECT
    cluster, schedd,
    CASE min(job_id) WHEN max(last_job_id) THEN job_id ELSE CAST(:number AS TEXT) END,
    user, group_name, account, queue, name, workload, sum(jobs),
    CASE count(*) WHEN 1 THEN state
        ELSE group_concat(jobs || ' ' || coalesce(state, 'unknown'), ', ') END,
    max(exit_code), min(submit_time), min(start_time), max(end_time),
    CAST(round(total(waited_s) / sum(waits)) AS INTEGER),
    CASE sum(jobs) WHEN 1 THEN hosts END, max(cores), max(nodes), gpus, sum(cpu_s),
    round(sum(cpu_s) / total(measured_s), 3), round(100 * sum(cpu_s) / total(measured_core_s), 1),
    max(wall_s), CAST(round(total(walls_s) / sum(walls)) AS INTEGER), wall_req_s,
    round(100.0 * max(wall_s) / wall_req_s, 1),
    max(peak_bytes), CAST(round(total(peaks_bytes) / sum(peaks)) AS INTEGER), mem_req_bytes,
    round(100.0 * max(peak_bytes) / mem_req_bytes, 1), max(gpu_use_pct),
    CAST(sum(io_bytes) AS INTEGER)
FROM by_state
GROUP BY cluster, schedd, workload, run
ORDER BY cluster, schedd, min(submit_time), min(start_time) IS NULL, min(start_time), min(job_id);

-- name: subjects
-- For a job that has not ended, the last thing known of it dates it.
SELECT cluster, user, max(coalesce(end_time, start_time, submit_time))
FROM temp.reviewed
GROUP BY cluster, user;

-- name: kept_period
-- The analysis that was kept last of those around the job, unless a later one replaced it.
WITH own AS (
    SELECT rowid AS place, period_start, period_end
    FROM past_periods
    WHERE (cluster IS NULL OR cluster = :cluster) AND (user IS NULL OR user = :user)
)
SELECT period_start, period_end
FROM own AS p
WHERE :end_time >= period_start AND :end_time < period_end
  AND NOT EXISTS (
      SELECT 1 FROM own
      WHERE place > p.place AND period_start < p.period_end AND period_end > p.period_start)
  AND NOT EXISTS (SELECT 1 FROM kept_findings WHERE period_start IS NULL);

-- name: add_workloads
INSERT INTO temp.reviewed_workloads (workload, run, period_start, period_end)
SELECT
    printf('w%015x', w.hash), r.run, CASE WHEN NOT :undated THEN :period_start END,
    CASE WHEN NOT :undated THEN :period_end END
FROM (SELECT workload, max(id) AS run FROM runs WHERE number = :number GROUP BY workload) AS r
CROSS JOIN workloads AS w ON w.id = r.workload
WHERE printf('w%015x', w.hash) IN (
    SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user);

-- name: take_kept
INSERT INTO temp.reviewed_findings
SELECT workload, rule, severity, summary, fix, advised_cores, advised_mem_bytes, advised_wall_s
FROM main.kept_findings
WHERE period_start = :period_start AND period_end = :period_end
  AND workload IN (SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user);

-- name: take_fresh
INSERT INTO temp.reviewed_findings
SELECT workload, rule, severity, summary, fix, advised_cores, advised_mem_bytes, advised_wall_s
FROM temp.findings
WHERE workload IN (SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user)
ORDER BY cost DESC;

-- name: requests
-- The workloads whose request no finding corrects.
SELECT
    w.scheduler, r.flags, w.cores_req, w.mem_req_bytes, w.wall_req_s, r.nodes, r.tasks, w.gpus,
    w.stem, c.pe, c.resources, c.mem_resource, w.id, v.workload
FROM temp.reviewed_workloads AS v
CROSS JOIN runs AS r ON r.id = v.run
CROSS JOIN workloads AS w ON w.id = r.workload
LEFT JOIN contexts AS c ON c.id = r.context
WHERE w.cluster = :cluster AND w.user IS :user
  AND v.workload NOT IN (
      SELECT workload FROM temp.reviewed_findings
      WHERE coalesce(advised_cores, advised_mem_bytes, advised_wall_s) IS NOT NULL);

-- name: add_sizes
UPDATE temp.reviewed_workloads
SET advised_mem_bytes = :mem_bytes, advised_wall_s = :wall_s, mem_reason = :mem_reason,
    wall_reason = :wall_reason, fix = :fix
WHERE workload = :workload;

-- name: rows
SELECT
    j.*, f.findings, f.advised_cores,
    coalesce(f.advised_mem_bytes, w.advised_mem_bytes) AS advised_mem_bytes,
    coalesce(f.advised_wall_s, w.advised_wall_s) AS advised_wall_s,
    (SELECT group_concat(fix, char(10, 10)) FROM (
        SELECT fix FROM temp.reviewed_findings WHERE workload = j.workload
        UNION SELECT fix FROM temp.reviewed_workloads WHERE workload = j.workload)) AS fix
FROM temp.reviewed AS j
JOIN temp.reviewed_workloads AS w USING (workload)
LEFT JOIN (
    SELECT
        workload, group_concat(DISTINCT rule) AS findings, max(advised_cores) AS advised_cores,
        max(advised_mem_bytes) AS advised_mem_bytes, max(advised_wall_s) AS advised_wall_s
    FROM temp.reviewed_findings
    GROUP BY workload) AS f USING (workload)
ORDER BY j.rowid;

-- name: runs_shown
SELECT
    j.*, j.jobs > 1 AS is_array, j.exit_code IS NOT NULL AS has_exit_code,
    j.wait_s IS NOT NULL AS has_wait, j.load IS NOT NULL AS has_load,
    j.gpu_use_pct IS NOT NULL AS has_gpu_use,
    (SELECT peak_basis FROM runs WHERE id = w.run) = 1 AS peak_is_virtual,
    (SELECT peak_basis FROM runs WHERE id = w.run) = 2 AS peak_is_lower_bound,
    (SELECT peak_basis FROM runs WHERE id = w.run) = 3 AS peak_is_upper_bound
FROM temp.reviewed AS j
JOIN temp.reviewed_workloads AS w USING (workload)
ORDER BY j.rowid;

-- name: workloads_shown
SELECT
    workload, period_start AS first_date, period_end - 1 AS last_date, mem_reason, wall_reason,
    fix AS fix_lines
FROM temp.reviewed_workloads
ORDER BY (SELECT min(rowid) FROM temp.reviewed WHERE workload = reviewed_workloads.workload);

-- name: findings_shown
-- Findings about one request share a fix, which is shown after the last of them.
SELECT
    rule, severity, summary,
    CASE WHEN NOT EXISTS (
        SELECT 1 FROM temp.reviewed_findings
        WHERE workload = f.workload AND fix = f.fix AND rowid > f.rowid) THEN fix END AS fix_lines
FROM temp.reviewed_findings AS f
WHERE workload = :workload
ORDER BY rowid;
