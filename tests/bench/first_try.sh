#!/usr/bin/env bash
# Usage: first_try.sh FILE... Scores first tries within single Nextflow runs, which are too short
# for `jobaudit replay`: it learns from the first half of each process's tasks, and scores the rest.
# A run is a user's tasks up to ten seconds with none queued or running. A failed try is charged in full.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

jobaudit ingest --quiet --db "$work/all.db" "$@"
cd "$work"
sqlite3 all.db >first_halves <<'SQL'
CREATE TABLE tasks AS
WITH pauses AS (
    SELECT *, substr(name, 1, instr(name || '_(', '_(') - 1) AS process,
        coalesce(submit_time > 10 + max(end_time) OVER (
            PARTITION BY user ORDER BY submit_time, job_number
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 1) AS begins_run
    FROM jobs
    WHERE name GLOB 'nf-*' AND state = 'completed' AND mem_peak_bytes > 0 AND mem_req_bytes > 0
),
numbered AS (
    SELECT *,
        user || '.' || sum(begins_run) OVER (PARTITION BY user ORDER BY submit_time, job_number) AS run
    FROM pauses
)
SELECT *,
    2 * row_number() OVER (PARTITION BY run, process ORDER BY submit_time, job_number)
    <= count(*) OVER (PARTITION BY run, process) AS is_learnt
FROM numbered;

SELECT 'JobID|User|JobName|End|ElapsedRaw|State|AllocCPUS|ReqMem|TRESUsageInTot';
SELECT tasks.rowid || step, run, name, end_time, wall_s, 'COMPLETED', cores, (mem_req_bytes >> 10) || 'K',
    'mem=' || mem_peak_bytes
FROM tasks CROSS JOIN (SELECT '' AS step UNION ALL SELECT '.batch')
WHERE is_learnt;
SQL

jobaudit ingest --quiet --db learnt.db first_halves
jobaudit query workloads --db learnt.db --period all --format csv >advice.csv
sqlite3 -header -column all.db <<'SQL'
ATTACH 'learnt.db' AS learnt;
.import --csv advice.csv advice
CREATE TABLE tries AS
SELECT t.run, t.process, t.mem_req_bytes,
    max(CAST(nullif(a.first_try_mem_bytes, '') AS INTEGER)) AS first,
    max(CAST(a.retry_mem_bytes AS INTEGER)) AS retry
FROM learnt.jobs AS j
JOIN tasks AS t ON t.rowid = j.job_number
JOIN advice AS a ON a.workload = j.workload
GROUP BY 1, 2, 3;

SELECT pipeline, count(DISTINCT run) AS runs, count(*) AS tasks, count(first) AS advised,
    round(100 * total(mem_peak_bytes > first) / count(first), 2) AS retried_pct,
    round(100 * total(1.0 * wall_s * (mem_req_bytes - first - (mem_peak_bytes > first) * retry))
        / total(1.0 * wall_s * max(mem_req_bytes - mem_peak_bytes, 0)), 1) AS freed_pct
FROM (SELECT user AS pipeline, * FROM tasks UNION ALL SELECT '(all)', * FROM tasks)
LEFT JOIN tries USING (run, process, mem_req_bytes)
WHERE NOT is_learnt
GROUP BY pipeline;
SQL
