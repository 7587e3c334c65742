-- name: create_scripts
-- A row for each wanted workload. The texts are NULL where nothing changes.
CREATE TEMP TABLE IF NOT EXISTS advised_scripts (
    id INTEGER PRIMARY KEY, -- of workload_summary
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
SELECT
    id, workload, name,
    coalesce(advised_cores, advised_mem_bytes, advised_wall_s, first_try_mem_bytes) IS NOT NULL
        AS has_advice,
    flags & flag('nextflow', 'snakemake') <> 0 AS is_task
FROM temp.workload_summary;

-- name: add_script
INSERT INTO temp.advised_scripts VALUES (:id, :instructions, :script);

-- name: engine_workloads
SELECT
    id, workload,
    CASE WHEN :is_each_user THEN user END AS owner,
    CASE WHEN flags & flag('nextflow') THEN 'nextflow' ELSE 'snakemake' END AS engine,
    nullif(trim(coalesce(mem_basis, '') || coalesce(' ' || cores_basis, '')
        || coalesce(' ' || wall_basis, '')), '') AS reasons
FROM temp.workload_summary
WHERE flags & flag('nextflow', 'snakemake')
ORDER BY owner, engine, user, jobs DESC, mem_req_bytes, workload;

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
    w.cluster, w.user, w.workload, w.name, w.queue, w.jobs, w.cores_req, w.advised_cores,
    w.mem_req_bytes, w.advised_mem_bytes, w.first_try_mem_bytes, w.retry_mem_bytes, w.wall_req_s,
    w.advised_wall_s, w.cores_basis, w.mem_basis, w.wall_basis, a.fix_instructions, a.fix_script
FROM temp.advised_scripts AS a
JOIN temp.workload_summary AS w USING (id)
WHERE coalesce(a.fix_script, w.mem_basis, w.wall_basis) IS NOT NULL
ORDER BY w.core_hours DESC, w.workload;

-- name: scripts_shown
SELECT
    w.cluster, w.user, w.name, w.queue, counted(w.jobs, 'job') AS jobs,
    counted(w.cores_req, 'core') AS cores, w.mem_req_bytes, w.wall_req_s, w.cores_basis,
    w.mem_basis, w.wall_basis,
    '# ' || replace(a.fix_instructions, char(10), char(10) || '# ') AS instruction_lines,
    a.fix_script AS script_lines
FROM temp.advised_scripts AS a
JOIN temp.workload_summary AS w USING (id)
WHERE coalesce(a.fix_script, w.mem_basis, w.wall_basis) IS NOT NULL
ORDER BY w.core_hours DESC, w.workload;

-- name: unchanged
-- No row if there are none.
SELECT counted(sum(w.jobs), 'job') AS jobs, counted(count(*), 'workload') AS workloads
FROM temp.advised_scripts AS a
JOIN temp.workload_summary AS w USING (id)
WHERE coalesce(a.fix_script, w.mem_basis, w.wall_basis) IS NULL
GROUP BY NULL;

-- name: files_shown
SELECT
    engine, engine = 'nextflow' AS is_nextflow, processes, changed_processes, text AS text_lines
FROM temp.pipeline_files
ORDER BY engine;
