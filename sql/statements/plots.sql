-- name: finding_bars
-- The bars of a finding's plot. A role is a colour of report/templates/plot/begin.gp.
WITH
    subject (rule, quantity) AS (VALUES
        ('cpu-oversubscribed', 'cores'), ('cpu-idle', 'cores'),
        ('memory-under-requested', 'memory'), ('memory-over-requested', 'memory'),
        ('time-exceeded', 'time'), ('time-over-requested', 'time'), ('short-time-request', 'time'),
        ('short-jobs', 'short'), ('repeated-failures', 'failed'), ('gpu-idle', 'gpu'),
        ('gpu-underused', 'gpus'), ('whole-node-idle', 'cores'), ('idle-session', 'cores')),
    bar (quantity, place, label, role) AS (VALUES
        ('cores', 1, 'Asked for', 'asked'), ('cores', 2, 'Typical use', 'used'),
        ('cores', 3, 'Highest use', 'used'), ('cores', 4, 'Advised', 'advised'),
        ('memory', 1, 'Asked for', 'asked'), ('memory', 2, 'Typical peak', 'used'),
        ('memory', 3, 'Highest peak', 'used'), ('memory', 4, 'Advised', 'advised'),
        ('memory', 5, 'First try', 'advised'),
        ('time', 1, 'Time limit', 'asked'), ('time', 2, 'Typical run', 'used'),
        ('time', 3, 'Longest run', 'used'), ('time', 4, 'Advised', 'advised'),
        ('short', 1, 'Short runs', 'warned'), ('short', 2, 'Other runs', 'used'),
        ('failed', 1, 'Failed', 'warned'), ('failed', 2, 'Completed', 'used'),
        ('gpu', 1, 'GPUs idle', 'warned'), ('gpu', 2, 'GPUs in use', 'used'),
        ('gpus', 1, 'Asked for', 'asked'), ('gpus', 2, 'Busy, at most', 'used')),
    figure AS (
        SELECT quantity, place, label, role,
            CASE quantity || place
                WHEN 'cores1' THEN CASE rule WHEN 'cpu-idle' THEN cores_req ELSE cores END
                WHEN 'cores2' THEN
                    CASE rule
                        WHEN 'cpu-idle' THEN underloaded_load
                        WHEN 'cpu-oversubscribed' THEN overloaded_load
                        ELSE load_p50
                    END
                WHEN 'cores3' THEN load_max
                WHEN 'cores4' THEN f.advised_cores
                WHEN 'memory1' THEN mem_req_bytes
                WHEN 'memory2' THEN mem_peak_p50_bytes
                WHEN 'memory3' THEN mem_peak_max_bytes
                WHEN 'memory4' THEN CASE WHEN first_try_mem_bytes IS NULL THEN f.advised_mem_bytes END
                WHEN 'memory5' THEN first_try_mem_bytes
                WHEN 'time1' THEN wall_req_s
                WHEN 'time2' THEN wall_p50_s
                WHEN 'time3' THEN wall_max_s
                WHEN 'time4' THEN f.advised_wall_s
                WHEN 'short1' THEN short_jobs
                WHEN 'short2' THEN jobs - short_jobs
                WHEN 'failed1' THEN failed_jobs
                WHEN 'failed2' THEN completed_jobs
                WHEN 'gpu1' THEN gpu_idle_hours
                WHEN 'gpu2' THEN gpu_judged_hours - gpu_idle_hours
                WHEN 'gpus1' THEN gpus
                WHEN 'gpus2' THEN (
                    SELECT sum(gpu_most * hours) / sum(CASE WHEN gpu_most >= 0 THEN hours END)
                    FROM measured_runs WHERE workload_id = w.id)
            END AS size
        FROM subject
        JOIN bar USING (quantity)
        CROSS JOIN temp.workload_shares AS w
        CROSS JOIN (
            SELECT max(advised_cores) AS advised_cores, max(advised_mem_bytes) AS advised_mem_bytes,
                max(advised_wall_s) AS advised_wall_s
            FROM temp.findings
            WHERE user IS (SELECT user FROM temp.workload_summary WHERE workload = :workload)
              AND rule = :rule AND workload = :workload) AS f
        WHERE rule = :rule AND workload = :workload AND (is_whole OR group_name IS :group_name))
SELECT
    label,
    role,
    CASE
        WHEN quantity = 'memory' THEN human_bytes(size)
        WHEN quantity = 'time' THEN human_duration(size)
        ELSE counted(size, CASE quantity
            WHEN 'cores' THEN 'core' WHEN 'gpus' THEN 'GPU' WHEN 'gpu' THEN 'GPU-hour' ELSE 'job' END)
    END AS amount,
    coalesce(1.0 * size / max(size) OVER (), 0) AS length
FROM figure
WHERE size >= 0 AND (SELECT count(*) FROM figure WHERE size >= 0) > 1
ORDER BY place;
