-- title: Jobs need more memory than they ask for
-- explanation: A job that passes its memory request is killed, or takes memory that was promised
--   to the other jobs on its node.
-- gain: Your jobs finish at the first try.
-- unit: runs
-- needs: mem_request
-- shows: memory
-- priced: lost
-- fix: request
-- advises: memory
-- setting: ratio 1.1 a peak must pass the request by this factor
-- setting: min_runs 3 runs killed for a warning; or runs over their request, if they are also
-- setting: min_share_pct 10 this share of the user's jobs
-- setting: min_excess_mib 32 and over by this many MiB for each core
-- setting: min_core_hours 100 kills that a workflow engine made up for must also lose this much
-- warning: final_kills >= min_runs
-- warning: mem_killed_jobs >= min_runs, mem_killed_core_hours >= min_core_hours
-- warning: harmful_jobs >= min_runs, share_pct >= min_share_pct

-- part: findings
WITH short_of_memory AS (
    SELECT
        w.*,
        count(*) AS short_runs,
        count(*) - total(r.mem_killed) AS over_runs,
        -- Summed over processes, a peak counts the pages that they share many times.
        min(NOT r.mem_killed AND doubted(r.mem_doubts, 'shared-pages')) AS is_doubtful,
        max(CASE WHEN NOT r.mem_killed THEN coalesce(r.mem_used_bytes, r.mem_least_bytes) END)
            AS over_bytes,
        total(CASE WHEN NOT r.mem_killed
            THEN (r.mem_least_bytes - r.mem_bytes) * r.hours / (1 << 30) END) AS over_gib_hours,
        these_runs(r.run, CASE WHEN r.mem_killed THEN 1e30 ELSE r.mem_least_bytes END) AS runs
    FROM workload_shares AS w
    JOIN measured_runs AS r ON r.workload_id = w.id
    WHERE (w.mem_killed_jobs > 0
           OR w.mem_resident_max_bytes > w.mem_req_bytes * setting('ratio', w.cluster, w.queue))
      AND w.is_batch AND NOT w.retries_as_planned AND NOT r.on_bad_node
      AND (r.mem_killed OR (
            (r.mem_least_bytes > r.mem_bytes * setting('ratio', w.cluster, w.queue)
             OR doubted(r.mem_doubts, 'shared-pages'))
            AND r.mem_bytes > 0 AND NOT doubted(r.mem_doubts, 'too-short')
            AND NOT r.flags & flag('mem_default', 'exclusive')
        ))
    GROUP BY w.id
)
SELECT
    cluster,
    user,
    workload,
    short_runs AS jobs,
    runs,
    mem_killed_jobs,
    mem_killed_core_hours,
    CASE WHEN mem_killed_jobs > 0 AND flags & flag('nextflow', 'snakemake') THEN max(0, mem_killed_jobs - (
        SELECT total(retry.completed_jobs)
        FROM workload_summary AS retry
        WHERE retry.user IS s.user AND retry.cluster = s.cluster AND +retry.name = s.name
          AND retry.mem_req_bytes > s.mem_req_bytes
    )) ELSE mem_killed_jobs END AS final_kills,
    mem_killed_jobs + over_runs * coalesce(
        (over_bytes - mem_req_bytes) / (1 << 20)
        >= setting('min_excess_mib', cluster, queue) * coalesce(cores, 1), 0) AS harmful_jobs,
    100.0 * short_runs / user_jobs AS share_pct,
    1 + (mem_killed_core_hours + max(over_gib_hours, 0) / 4) / short_runs AS cost,
    CASE WHEN is_doubtful THEN 'note' END AS severity,
    CASE WHEN is_doubtful THEN 'estimated' END AS evidence,
    CASE WHEN mem_killed_jobs > 0 THEN
        some_jobs(mem_killed_jobs, jobs, name) || ' ran out of memory'
        || CASE WHEN mem_basis IS NULL AND mem_req_bytes > 0
            THEN ' at ' || human_bytes(mem_req_bytes) ELSE '' END
        || CASE WHEN mem_killed_core_hours >= 1
            THEN ', losing ' || counted(mem_killed_core_hours, 'core-hour') ELSE '' END
        || CASE WHEN over_runs > 0
            THEN ', and ' || human_number(over_runs) || ' more went over it' ELSE '' END
    ELSE
        some_jobs(over_runs, jobs, name) || ' asked for ' || human_bytes(mem_req_bytes)
        || ' of memory and ' || CASE WHEN is_doubtful THEN 'may have ' ELSE '' END
        || 'used up to ' || human_bytes(over_bytes)
    END || '. ' || CASE WHEN is_doubtful
        THEN 'That is only an estimate: the records count memory that processes share once for '
            || 'each of them, so the request may well be enough.'
        ELSE coalesce(mem_basis,
            'The records do not show how much is enough: try one job with a larger request.')
    END AS summary
FROM short_of_memory AS s;

-- part: judged
SELECT cluster, user, started_jobs AS judged FROM user_summary;
