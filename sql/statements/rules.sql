-- name: subject
-- Always one row. Someone with no jobs on the cluster keeps the group of their jobs elsewhere.
SELECT
    w.cluster,
    w.user,
    CASE WHEN w.id IS NOT NULL THEN w.queue WHEN u.cluster = :cluster THEN u.queue END,
    CASE WHEN w.id IS NOT NULL THEN w.group_name ELSE u.group_name END,
    CASE WHEN w.id IS NOT NULL THEN w.qos WHEN u.cluster = :cluster THEN u.qos END
FROM (SELECT 1)
LEFT JOIN temp.workload_summary AS w ON w.workload = :workload
LEFT JOIN temp.user_summary AS u ON u.user = :user AND :workload IS NULL
ORDER BY u.cluster IS :cluster DESC, u.jobs DESC
LIMIT 1;

-- name: add_rule
INSERT INTO temp.rules VALUES (:rule, :title, :explanation, :audience, :unit);

-- name: add_total
INSERT INTO temp.rule_totals VALUES (:cluster, :user, :rule, :judged, :harm, :severity);

-- name: add_blind
INSERT INTO temp.blind_rules VALUES (:cluster, :rule, printable(:reason), printable(:cure));

-- name: add_finding
INSERT INTO temp.findings (
    rule, severity, evidence, period_start, period_end, cluster, user, workload, path, jobs,
    summary, group_name, audience, harm, harm_unit, cost, gain
)
VALUES (
    :rule, :severity, :evidence, :period_start, :period_end, :cluster, :user, :workload, :path,
    :jobs, printable(:summary), :group, :audience, :harm, :unit, :cost, printable(:gain)
);

-- name: add_unmet_needs
-- The has_ columns come from a sample, so a finding overrules them.
WITH facts (need, what, slurm, sge, condor) AS (
    VALUES
    ('user', 'user names', 'User', NULL, 'Owner'),
    ('name', 'job names', 'JobName', NULL, 'Cmd'),
    ('queue', 'queues', 'Partition', NULL, NULL),
    ('submit', 'submit times', 'Submit', NULL, 'QDate'),
    ('wait', 'waiting times', 'Submit,Eligible,Start', NULL, 'QDate and JobCurrentStartDate'),
    ('wall', 'run times', 'ElapsedRaw', NULL, 'RemoteWallClockTime'),
    ('time_request', 'time limits', 'Timelimit', 'jobs that ask for h_rt',
        'AllowedExecuteDuration, or one named in condor_time_attributes'),
    ('cores', 'core counts', 'ReqCPUS,AllocCPUS', NULL, 'RequestCpus'),
    ('cpu', 'CPU times', 'TotalCPU,ElapsedRaw,AllocCPUS, without -X',
        'accounting without ACCT_RESERVED_USAGE', 'RemoteUserCpu and RemoteSysCpu'),
    ('mem_request', 'memory requests', 'AllocTRES,ReqMem',
        'the site''s memory resource, named in sge_memory_resources', 'RequestMemory'),
    ('mem_peak', 'memory peaks', 'MaxRSS,TRESUsageInTot, without -X',
        'accounting without ACCT_RESERVED_USAGE', 'ResidentSetSize_RAW'),
    ('gpus', 'jobs with GPUs', 'AllocTRES, with gres/gpu in AccountingStorageTRES',
        'the site''s GPU resource, named in sge_gpu_resources', 'RequestGPUs'),
    ('gpu_use', 'measured GPU use', 'TRESUsageInTot, with gres/gpuutil in AccountingStorageTRES',
        NULL, 'GPUsAverageUsage, from the GPU monitor'),
    ('io', 'I/O volumes', 'TRESUsageInTot,TRESUsageOutTot, without -X', NULL, NULL),
    ('workdir', 'working directories', 'WorkDir', NULL, 'Iwd')
)
INSERT INTO temp.blind_rules
SELECT
    c.cluster,
    :rule,
    'the records hold no ' || group_concat(f.what, ' and no '),
    group_concat(CASE c.scheduler
        WHEN 'slurm' THEN 'sacct -o ' || f.slurm
        WHEN 'sge' THEN f.sge
        WHEN 'condor' THEN 'the attribute ' || f.condor
    END, '; ')
FROM temp.cluster_summary AS c
JOIN facts AS f ON listed(:needs, f.need)
WHERE NOT CASE f.need
        WHEN 'user' THEN c.has_user
        WHEN 'name' THEN c.has_name
        WHEN 'queue' THEN c.has_queue
        WHEN 'submit' THEN c.has_submit
        WHEN 'wait' THEN c.has_wait
        WHEN 'wall' THEN c.has_wall
        WHEN 'time_request' THEN c.has_time_request
        WHEN 'cores' THEN c.has_cores
        WHEN 'cpu' THEN c.has_cpu
        WHEN 'mem_request' THEN c.has_mem_request
        WHEN 'mem_peak' THEN c.has_mem_peak
        WHEN 'gpus' THEN c.has_gpus
        WHEN 'gpu_use' THEN c.has_gpu_use
        WHEN 'io' THEN c.has_io
        WHEN 'workdir' THEN c.has_workdir
    END
  AND c.cluster NOT IN (
      SELECT cluster FROM temp.rule_totals WHERE rule = :rule AND harm > 0 AND cluster IS NOT NULL
  )
GROUP BY c.cluster;
