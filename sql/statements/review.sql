-- name: create
-- A row for each run, except that a whole array has one for each workload that its tasks are in.
-- There cpu_s and io_bytes are sums, wait_s is a mean, and the other figures are the highest.
CREATE TEMP TABLE reviewed (
    cluster, schedd, job_id, user, group_name, account, queue, name, workload, jobs, state,
    exit_code, submit_time, start_time, end_time, wait_s, hosts, cores, nodes, gpus, cpu_s, load,
    cpu_efficiency_pct, wall_s, wall_mean_s, wall_req_s, time_used_pct, mem_peak_bytes,
    mem_peak_mean_bytes, mem_req_bytes, mem_efficiency_pct, gpu_use_pct, io_bytes,
    gpu_type, gpu_mem_peak_bytes, gpu_use_basis, billing,
    -- Its last run.
    run INTEGER, number INTEGER, task INTEGER, origin INTEGER, workload_id INTEGER, flags,
    -- What the measure doubts.
    peak_caveat, cpu_is_implausible, gpu_is_unread,
    -- The run that the diagnosis explains, how many are like it, and how many ended early otherwise.
    telling_run, telling_jobs, other_ill_jobs,
    bad_node, diagnosis, remedy, cause
);

CREATE TEMP VIEW reviewed_in_order AS
SELECT *, row_number() OVER (
    ORDER BY cluster, schedd, submit_time, start_time IS NULL, start_time, task) AS place
FROM temp.reviewed;

CREATE TEMP TABLE reviewed_workloads (
    workload PRIMARY KEY, run, period_start, period_end,
    -- The request that is advised, unless a finding has it.
    advised_cores, advised_mem_bytes, advised_wall_s, cores_reason, mem_reason, wall_reason,
    fix, fix_instructions, fix_script, fix_command
);

CREATE TEMP TABLE reviewed_findings (
    workload, rule, severity, summary, fix, advised_cores, advised_mem_bytes, advised_wall_s,
    example_jobs, fix_instructions, fix_script, fix_command
);

CREATE INDEX temp.reviewed_findings_by_workload ON reviewed_findings (workload);

-- name: runs
-- analyze/review/job_rows.c names what is visited.
SELECT 1
FROM runs
WHERE number = :number AND task BETWEEN :first_task AND :last_task
  AND visit(:visitor,
      id, task, origin, workload, state, flags, cause, exit_code, submit_time, held_s, start_time,
      end_time, wall_s, cpu_ms, cores, nodes, mem_peak_bytes, peak_basis, io_bytes, gpu_use_pct,
      gpu_use_basis, gpu_mem_peak_bytes);

-- name: last_task
SELECT max(task) AS task FROM runs WHERE number = :number;

-- name: request
-- No row if the run is not of the cluster or user, or its scheduler writes the task otherwise.
SELECT w.cluster, w.scheduler, w.cores_req, w.wall_req_s, w.mem_req_bytes, w.gpus
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
WHERE r.id = :run AND (:cluster IS NULL OR w.cluster = :cluster)
  AND (:user IS NULL OR w.user = :user)
  AND (:task IS NULL OR job_id(w.scheduler, r.number, r.task, r.flags) = r.number || :task);

-- name: peer_loads
SELECT cpu_ms / 1000.0 / wall_s AS load
FROM runs
WHERE (end_time >= :period_start AND end_time < :period_end OR end_time IS NULL AND :undated)
  AND +workload = :workload AND wall_s >= max(:sampled_s, 1) AND cpu_ms IS NOT NULL
ORDER BY load;

-- name: gpu_type
SELECT (SELECT gpu_type FROM contexts WHERE id = runs.context) AS gpu_type FROM runs WHERE id = :run;

-- name: add_row
INSERT INTO temp.reviewed
SELECT
    w.cluster, (SELECT nullif(schedd, '') FROM origins WHERE id = r.origin),
    job_id(w.scheduler, r.number, CASE WHEN :is_one_task THEN r.task ELSE -1 END, r.flags),
    w.user, c.group_name, c.account, w.queue,
    CASE typeof(r.name)
        WHEN 'integer' THEN replace(w.stem, '#', r.name)
        ELSE coalesce(r.name, w.stem)
    END,
    printf('w%015x', w.hash), :jobs, :state, :exit_code, :submit_time, :start_time, :end_time,
    :wait_s, CASE :jobs WHEN 1 THEN (SELECT text FROM texts WHERE id = r.hosts) END, :cores, :nodes,
    w.gpus, :cpu_s, round(:busy_core_s / :measured_s, 3),
    round(100 * :busy_core_s / :measured_core_s, 1), :wall_s, :wall_mean_s, w.wall_req_s,
    round(100.0 * :wall_s / w.wall_req_s, 1), :mem_peak_bytes, :mem_peak_mean_bytes,
    w.mem_req_bytes, round(100.0 * :mem_used_bytes / w.mem_req_bytes, 1), :gpu_use_pct, :io_bytes,
    c.gpu_type, :gpu_mem_peak_bytes,
    CASE WHEN :gpu_use_is_peak THEN 'peak' WHEN :gpu_use_pct IS NOT NULL THEN 'mean' END, r.billing,
    r.id, r.number, r.task, r.origin, w.id, r.flags,
    :peak_caveat, :cpu_is_implausible, :gpu_is_unread,
    :telling_run, :telling_jobs, :other_ill_jobs, NULL, NULL, NULL, NULL
FROM runs AS r
CROSS JOIN workloads AS w ON w.id = r.workload
LEFT JOIN contexts AS c ON c.id = r.context
WHERE r.id = :run;

-- name: subjects
-- For a job that has not ended, the last thing known of it dates it.
SELECT cluster, user, max(coalesce(end_time, start_time, submit_time)) AS end_time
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
    workload, max(run), CASE WHEN NOT :undated THEN :period_start END,
    CASE WHEN NOT :undated THEN :period_end END
FROM temp.reviewed
WHERE cluster = :cluster AND user IS :user
GROUP BY workload;

-- name: take_kept
INSERT INTO temp.reviewed_findings
SELECT
    workload, rule, severity, summary, fix, advised_cores, advised_mem_bytes, advised_wall_s,
    example_jobs, fix_instructions, fix_script, fix_command
FROM main.kept_findings
WHERE period_start = :period_start AND period_end = :period_end
  AND workload IN (SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user);

-- name: take_fresh
INSERT INTO temp.reviewed_findings
SELECT
    workload, rule, severity, summary, fix, advised_cores, advised_mem_bytes, advised_wall_s,
    example_jobs, fix_instructions, fix_script, fix_command
FROM temp.findings
WHERE workload IN (SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user)
ORDER BY cost DESC;

-- name: forget_kept
DELETE FROM temp.reviewed_findings
WHERE workload IN (SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user);

-- name: workload_ids
SELECT group_concat(workload) AS workloads FROM temp.reviewed_workloads;

-- name: take_advice
UPDATE temp.reviewed_workloads
SET (advised_cores, advised_mem_bytes, advised_wall_s, cores_reason, mem_reason, wall_reason, fix,
     fix_instructions, fix_script, fix_command) = (
    SELECT
        advised_cores, advised_mem_bytes, advised_wall_s,
        CASE WHEN NOT instr(said, cores_basis) THEN cores_basis END,
        CASE WHEN NOT instr(said, mem_basis) THEN mem_basis END,
        CASE WHEN NOT instr(said, wall_basis) THEN wall_basis END,
        fix, fix_instructions, fix_script, fix_command
    FROM temp.workload_advice AS a, (
        SELECT coalesce(group_concat(summary), '') AS said
        FROM temp.reviewed_findings
        WHERE workload = reviewed_workloads.workload)
    WHERE a.workload = reviewed_workloads.workload AND NOT EXISTS (
        SELECT 1 FROM temp.reviewed_findings WHERE workload = a.workload AND fix = a.fix))
WHERE workload IN (SELECT workload FROM temp.reviewed WHERE cluster = :cluster AND user IS :user);

-- name: unsized
-- The workloads for which no kept finding has a size. The kept findings do not tell all if some of
-- the user's were added up into one. Cores and the shortest limits are advised even with no finding.
SELECT
    v.workload, v.run, j.workload_id,
    max(j.wall_req_s < 600 OR j.load > j.cores + 0.5
        OR 2 * j.load < j.cores AND j.cores > 1 AND j.wall_s >= 600 AND NOT coalesce(j.gpus, 0)
        OR EXISTS (
            SELECT 1 FROM main.kept_findings
            WHERE period_start = :period_start AND period_end = :period_end AND cluster = :cluster
              AND user IS :user AND workload IS NULL AND path IS NULL AND fix IS NULL
              AND rule NOT IN ('memory-over-requested', 'time-over-requested')))
        AS needs_analysis,
    max(j.flags & flag('nextflow', 'snakemake')
        OR v.workload IN (SELECT workload FROM temp.reviewed_findings WHERE fix IS NOT NULL))
        AS may_yield
FROM temp.reviewed_workloads AS v
JOIN temp.reviewed AS j USING (workload)
WHERE j.cluster = :cluster AND j.user IS :user
  AND v.workload NOT IN (
      SELECT workload FROM temp.reviewed_findings
      WHERE coalesce(advised_cores, advised_mem_bytes, advised_wall_s) IS NOT NULL)
GROUP BY v.workload;

-- name: add_sizes
UPDATE temp.reviewed_workloads
SET advised_mem_bytes = :mem_bytes, advised_wall_s = :wall_s, mem_reason = :mem_reason,
    wall_reason = :wall_reason, fix = :fix, fix_instructions = :fix_instructions,
    fix_script = :fix_script, fix_command = :fix_command
WHERE workload = :workload;

-- name: rows
WITH fixes AS (
    SELECT workload, fix, fix_instructions, fix_script, fix_command FROM temp.reviewed_findings
    UNION
    SELECT workload, fix, fix_instructions, fix_script, fix_command FROM temp.reviewed_workloads
)
SELECT
    cluster, schedd, job_id, user, group_name, account, queue, name, workload, jobs, state,
    exit_code, submit_time, start_time, end_time, wait_s, hosts, cores, nodes, gpus, cpu_s, load,
    cpu_efficiency_pct, wall_s, wall_mean_s, wall_req_s, time_used_pct, mem_peak_bytes,
    mem_peak_mean_bytes, mem_req_bytes, mem_efficiency_pct, gpu_use_pct, io_bytes,
    f.findings, coalesce(f.advised_cores, w.advised_cores) AS advised_cores,
    coalesce(f.advised_mem_bytes, w.advised_mem_bytes) AS advised_mem_bytes,
    coalesce(f.advised_wall_s, w.advised_wall_s) AS advised_wall_s,
    x.fix, diagnosis, remedy, cause, gpu_type, gpu_mem_peak_bytes, gpu_use_basis, billing,
    f.example_jobs, x.fix_instructions, x.fix_script, x.fix_command
FROM temp.reviewed_in_order AS j
JOIN temp.reviewed_workloads AS w USING (workload)
LEFT JOIN (
    SELECT
        workload, group_concat(DISTINCT rule) AS findings, max(advised_cores) AS advised_cores,
        max(advised_mem_bytes) AS advised_mem_bytes, max(advised_wall_s) AS advised_wall_s,
        (SELECT example_jobs FROM temp.reviewed_findings
         WHERE workload = own.workload AND example_jobs IS NOT NULL ORDER BY rowid) AS example_jobs
    FROM temp.reviewed_findings AS own
    GROUP BY workload) AS f USING (workload)
LEFT JOIN (
    SELECT
        workload, group_concat(fix, char(10, 10)) AS fix,
        group_concat(fix_instructions, char(10)) AS fix_instructions,
        group_concat(fix_script, char(10)) AS fix_script,
        group_concat(fix_command, char(10)) AS fix_command
    FROM fixes
    GROUP BY workload) AS x USING (workload)
ORDER BY j.place;

-- name: runs_shown
SELECT
    *, jobs > 1 AS is_array,
    (SELECT counted(cores_req, 'core') || coalesce(', ' || counted(nullif(gpus, 0), 'GPU'), '')
     FROM workloads WHERE id = workload_id) AS processors,
    exit_code IS NOT NULL AS has_exit_code, wait_s IS NOT NULL AS has_wait,
    load IS NOT NULL AS has_load, start_time IS NOT NULL OR wall_s > 0 AS has_run,
    gpu_use_basis = 'peak' AS gpu_use_is_peak, gpu_use_basis = 'mean' AS gpu_use_is_mean,
    gpu_use_pct = 0 AND gpu_mem_peak_bytes > 1 << 30 AS gpu_only_holds_memory,
    gpus > 0 OR flags & flag('gpu_shared') AS has_gpus, gpus > 1 AS has_several_gpus,
    flags & flag('gpu_shared', 'gpu_slice') AS has_part_of_gpu,
    flags & flag('mem_chosen') AS mem_is_chosen, flags & flag('mem_default') AS mem_is_default,
    flags & flag('time_chosen') AS time_is_chosen, flags & flag('time_default') AS time_is_default,
    peak_caveat = 'virtual' AS peak_is_virtual,
    peak_caveat = 'one-task' AS peak_is_lower_bound,
    peak_caveat = 'upper-bound' AS peak_is_upper_bound,
    peak_caveat = 'shared-pages' AS peak_shares_pages,
    peak_caveat = 'page-cache' AS peak_holds_cache,
    peak_caveat = 'missed-spike' AS peak_missed_spike
FROM temp.reviewed_in_order
ORDER BY place;

-- name: workloads_shown
SELECT
    workload, period_start AS first_date, period_end - 1 AS last_date,
    cores_reason, mem_reason, wall_reason,
    fix IS NOT NULL AS shows_fix, fix_instructions AS instructions_lines,
    fix_script AS script_lines, fix_command AS command_lines
FROM temp.reviewed_workloads
JOIN (SELECT workload, min(place) AS place FROM temp.reviewed_in_order GROUP BY workload)
    USING (workload)
ORDER BY place;

-- name: findings_shown
-- Findings about one request share a fix, which is shown after the last of them.
SELECT
    rule, severity, summary, example_jobs,
    fix IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM temp.reviewed_findings
        WHERE workload = f.workload AND fix = f.fix AND rowid > f.rowid) AS shows_fix,
    fix_instructions AS instructions_lines,
    -- A finding that was kept before fixes had parts has only the whole.
    CASE WHEN coalesce(fix_instructions, fix_command) IS NULL THEN coalesce(fix_script, fix)
        ELSE fix_script END AS script_lines,
    fix_command AS command_lines
FROM temp.reviewed_findings AS f
WHERE workload = :workload
ORDER BY rowid;
