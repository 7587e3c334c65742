-- name: create_scripts
-- A row for each wanted workload. The texts are NULL where nothing changes.
CREATE TEMP TABLE IF NOT EXISTS advised_scripts (
    id INTEGER PRIMARY KEY, -- of workload_summary
    workload TEXT NOT NULL UNIQUE,
    summaries TEXT, -- of the findings behind the fix, a line each
    fix_instructions TEXT,
    fix_script TEXT
);
DELETE FROM temp.advised_scripts;

-- name: create_pipelines
CREATE TEMP TABLE IF NOT EXISTS pipeline_files (
    user TEXT, -- NULL in a file for all the selected jobs
    engine TEXT NOT NULL, -- nextflow or snakemake
    file_name TEXT NOT NULL,
    processes INTEGER NOT NULL, -- or rules
    changed_processes INTEGER NOT NULL,
    text TEXT -- it says how it is used; NULL if nothing changes
);
CREATE INDEX IF NOT EXISTS temp.pipeline_files_by_user ON pipeline_files (user);

-- Those whose cores, memory and time a file sets.
CREATE TEMP TABLE IF NOT EXISTS pipeline_workloads (workload TEXT PRIMARY KEY) WITHOUT ROWID;

DELETE FROM temp.pipeline_files;
DELETE FROM temp.pipeline_workloads;

-- name: workloads
SELECT id, name, flags & flag('nextflow', 'snakemake') <> 0 AS is_task FROM temp.workload_summary;

-- name: add_script
INSERT INTO temp.advised_scripts
SELECT id, workload, NULL, fix_instructions, fix_script FROM temp.workload_advice WHERE id = :id;

-- name: add_findings
-- Those that share the workload's request, and those whose own fix is also about what to ask for.
CREATE TEMP TABLE advised_findings AS
SELECT s.id, f.summary, f.fix IS NOT a.fix AS is_apart, f.fix_instructions, f.fix_script
FROM temp.findings AS f
CROSS JOIN temp.advised_scripts AS s ON s.workload = f.workload
LEFT JOIN temp.agreed_requests AS a ON a.id = s.id
WHERE f.audience = 'user' AND f.fix IS NOT NULL AND (f.fix = a.fix
    OR f.fix_kind IN ('pack', 'gpu-idle', 'gpu-stalled', 'gpu-queue', 'queue', 'requeue'))
ORDER BY f.cost DESC;
CREATE INDEX temp.advised_findings_by_id ON advised_findings (id);

UPDATE temp.advised_scripts
SET (summaries, fix_instructions, fix_script) = (
    SELECT
        (SELECT group_concat(summary, char(10)) FROM temp.advised_findings
         WHERE id = advised_scripts.id),
        group_concat(fix_instructions, char(10)), group_concat(fix_script, char(10))
    FROM (
        SELECT advised_scripts.fix_instructions, advised_scripts.fix_script
        UNION ALL
        SELECT DISTINCT fix_instructions, fix_script FROM temp.advised_findings
        WHERE id = advised_scripts.id AND is_apart))
WHERE id IN (SELECT id FROM temp.advised_findings);

-- name: engine_workloads
-- A file holds only sizes, so it says where a fix has more to it. It may be used before the work is
-- bundled, so it leaves to that fix a longer time that only bundles need, and a Snakemake job's
-- share of its group's time.
SELECT
    w.id, w.workload,
    CASE WHEN :is_each_user THEN user END AS owner,
    CASE WHEN flags & flag('nextflow') THEN 'nextflow' ELSE 'snakemake' END AS engine,
    CASE WHEN NOT instr(a.fix_kind, 'bundle') OR w.advised_wall_s > w.wall_req_s
            OR flags & flag('nextflow') AND a.advised_wall_s < w.wall_req_s
        THEN a.advised_wall_s END AS advised_wall_s,
    a.advised_cores, a.advised_mem_bytes, a.first_try_mem_bytes,
    a.retry_mem_bytes, a.last_try_mem_bytes, a.retry_limit_bytes, a.retry_limit_s, a.overrules_memory,
    nullif(trim(coalesce(a.mem_basis, '') || coalesce(' ' || a.cores_basis, '')
        || coalesce(' ' || a.wall_basis, '')
        || CASE WHEN trim(replace(a.fix_kind, 'request', '')) <> ''
            THEN ' These sizes are part of a fix: "jobaudit job ' || last_job_id || '" has the rest.'
            ELSE '' END), '') AS reasons
FROM temp.workload_summary AS w
CROSS JOIN temp.workload_advice AS a ON a.id = w.id
WHERE flags & flag('nextflow', 'snakemake')
ORDER BY owner, engine, user, jobs DESC, mem_req_bytes, w.workload;

-- name: add_file
INSERT INTO temp.pipeline_files
VALUES (
    :user, :engine, CASE :engine WHEN 'nextflow' THEN 'jobaudit.config' ELSE 'config.yaml' END,
    :processes, :changed_processes, :text
);

-- name: add_workload
INSERT OR IGNORE INTO temp.pipeline_workloads VALUES (:workload);

-- name: has_job
SELECT 1 FROM runs WHERE number = coalesce(:number, number) LIMIT 1;

-- name: has_user
SELECT 1 FROM workloads WHERE user = :user LIMIT 1;

-- name: scripts
-- Also those with a reason and no number, such as the brake's.
SELECT
    w.cluster, w.user, w.workload, w.name, w.queue, w.jobs, w.cores_req, a.advised_cores,
    w.mem_req_bytes, a.advised_mem_bytes, a.first_try_mem_bytes, a.retry_mem_bytes, w.wall_req_s,
    a.advised_wall_s, a.cores_basis, a.mem_basis, a.wall_basis, s.fix_instructions, s.fix_script
FROM temp.advised_scripts AS s
CROSS JOIN temp.workload_summary AS w ON w.id = s.id
CROSS JOIN temp.workload_advice AS a ON a.id = s.id
WHERE coalesce(s.fix_script, s.fix_instructions, a.mem_basis, a.wall_basis) IS NOT NULL
ORDER BY w.core_hours DESC, w.workload;

-- name: scripts_shown
-- A stem such as "#" or "#_#" is no name. A reason is given once, and a summary may quote it.
SELECT
    w.cluster, w.user, CASE WHEN trim(w.name, '#_-. ') <> '' THEN w.name END AS name, w.queue,
    counted(w.jobs, 'job') AS jobs,
    counted(w.cores_req, 'core') || coalesce(', ' || counted(nullif(w.gpus, 0), 'GPU'), '') AS cores,
    w.mem_req_bytes, w.wall_req_s,
    '# ' || replace(s.summaries, char(10), char(10) || '# ') AS summary_lines,
    CASE WHEN NOT instr(coalesce(s.summaries, ''), a.cores_basis) THEN a.cores_basis END
        AS cores_basis,
    CASE WHEN NOT instr(coalesce(s.summaries, ''), a.mem_basis) THEN a.mem_basis END AS mem_basis,
    CASE WHEN NOT instr(coalesce(s.summaries, ''), a.wall_basis) THEN a.wall_basis END AS wall_basis,
    '# ' || replace(s.fix_instructions, char(10), char(10) || '# ') AS instruction_lines,
    s.fix_script AS script_lines
FROM temp.advised_scripts AS s
CROSS JOIN temp.workload_summary AS w ON w.id = s.id
CROSS JOIN temp.workload_advice AS a ON a.id = s.id
WHERE coalesce(s.fix_script, s.fix_instructions, a.mem_basis, a.wall_basis) IS NOT NULL
ORDER BY w.core_hours DESC, w.workload;

-- name: unchanged
-- No row if there are none.
SELECT counted(sum(w.jobs), 'job') AS jobs, counted(count(*), 'workload') AS workloads
FROM temp.advised_scripts AS s
CROSS JOIN temp.workload_summary AS w ON w.id = s.id
CROSS JOIN temp.workload_advice AS a ON a.id = s.id
WHERE coalesce(s.fix_script, s.fix_instructions, a.mem_basis, a.wall_basis) IS NULL
GROUP BY NULL;

-- name: files_shown
-- `faulted_job` is a task whose fix is more than the sizes that a file can hold.
SELECT
    engine, engine = 'nextflow' AS is_nextflow, processes, changed_processes, text AS text_lines,
    (SELECT last_job_id
     FROM temp.agreed_requests AS a
     CROSS JOIN temp.workload_summary AS w ON w.id = a.id
     WHERE trim(replace(a.fix_kind, 'request', '')) <> ''
       AND w.flags & CASE engine WHEN 'nextflow' THEN flag('nextflow') ELSE flag('snakemake') END
     ORDER BY w.core_hours DESC) AS faulted_job
FROM temp.pipeline_files
ORDER BY engine;
