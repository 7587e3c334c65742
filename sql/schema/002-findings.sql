-- A finding names jobs that did what it says, and its fix comes in parts.

ALTER TABLE kept_findings ADD COLUMN example_jobs TEXT;
ALTER TABLE kept_findings ADD COLUMN fix_instructions TEXT;
ALTER TABLE kept_findings ADD COLUMN fix_script TEXT;
ALTER TABLE kept_findings ADD COLUMN fix_command TEXT;

DROP VIEW findings;
CREATE VIEW findings AS
SELECT
    rule, severity, evidence, period_start, period_end, cluster, user, workload, path, jobs,
    summary, fix, advised_cores, advised_mem_bytes, advised_wall_s, example_jobs, fix_script,
    fix_command, fix_instructions
FROM kept_findings;
