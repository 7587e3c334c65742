-- title: Jobs reserve far more memory than they use
-- explanation: Reserved memory is lost to other jobs even while it lies unused, and can leave the
--   node's cores idle too.
-- gain: Smaller requests fit on more nodes, so your jobs start sooner.
-- unit: unused GiB-hours
-- cost: 0.25
-- needs: mem_request mem_peak
-- fix: request
-- advises: memory
-- setting: ratio 0.333 the highest peak must stay under this share of the request
-- setting: min_gib_hours 4000 unused GiB-hours for a warning
-- warning: harm >= min_gib_hours

-- part: findings
SELECT
    cluster,
    user,
    workload,
    mem_judged_jobs AS jobs,
    mem_judged_gib_hours * (1 - 1.0 * mem_needed_bytes / mem_req_bytes) AS harm,
    some_jobs(mem_judged_jobs, jobs, name) || ' asked for ' || human_bytes(mem_req_bytes)
    || ' of memory and used at most ' || human_bytes(mem_needed_bytes) || '. '
    || coalesce(mem_basis, 'The records do not show how much less would be safe.') AS summary
FROM workload_summary
WHERE mem_judged_jobs > 0 AND is_batch AND NOT mem_is_default
  AND mem_needed_bytes < mem_req_bytes * setting('ratio', cluster, queue);

-- part: judged
SELECT cluster, user, total(mem_judged_gib_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;
