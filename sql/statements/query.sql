-- name: has_kept_findings
SELECT EXISTS (SELECT 1 FROM main.findings);

-- name: narrow_jobs
CREATE TEMP VIEW jobs AS SELECT * FROM selected_jobs;
