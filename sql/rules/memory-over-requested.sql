-- title: Jobs reserve far more memory than they use
-- explanation: Reserved memory is lost to other jobs even while it lies unused, and can leave the
--   node's cores idle too.
-- gain: Smaller requests fit on more nodes, so your jobs start sooner.
-- unit: unused GiB-hours
-- cost: 0.25
-- needs: mem_request mem_peak
-- covers: memory
-- fix: request
-- advises: memory
-- setting: ratio 0.333 the highest peak must stay under this share of the request
-- setting: min_gib_hours 4000 unused GiB-hours for a warning
-- warning: harm >= min_gib_hours

-- part: findings
SELECT
    w.cluster,
    w.user,
    w.workload,
    count(*) AS jobs,
    total(r.hours) * (w.mem_req_bytes - w.mem_needed_bytes) / (1 << 30) AS harm,
    these_runs(r.run, r.hours) AS runs,
    CASE
        WHEN NOT w.is_batch THEN 'session'
        WHEN w.mem_is_default THEN 'default-memory'
        WHEN w.retries_as_planned THEN 'retry'
    END AS excuse,
    some_jobs(count(*), w.jobs, w.name) || ' asked for ' || human_bytes(w.mem_req_bytes)
    || ' of memory and ' || CASE
        WHEN coalesce(w.advised_mem_bytes, w.first_try_mem_bytes) IS NULL
        THEN 'used at most ' || human_bytes(w.mem_needed_bytes)
        ELSE 'left ' || (100 * (w.mem_req_bytes - w.mem_needed_bytes) / w.mem_req_bytes)
            || '% of it unused'
    END || '. ' || coalesce(w.mem_basis, 'The records do not show how much less would be safe.')
        AS summary
FROM workload_shares AS w
JOIN measured_runs AS r ON r.workload_id = w.id
WHERE w.mem_judged_jobs > 0
  AND w.mem_needed_bytes < w.mem_req_bytes * setting('ratio', w.cluster, w.queue)
  AND r.mem_judged
GROUP BY w.id;

-- part: judged
SELECT cluster, user, mem_judged_gib_hours AS judged FROM user_summary;
