-- title: Something is named like a coin miner
-- explanation: A name proves nothing, and a real miner is often renamed. Look at the job or the
--   process before you speak to its owner.
-- audience: admin
-- evidence: estimated
-- unit: core-hours
-- cost: 10
-- needs: name
-- setting: names xmrig,xmr-stak,xmr-stak-rx,cpuminer,cpuminer-opt,minerd,ccminer,cgminer,bfgminer,ethminer,nbminer,lolminer,nanominer,phoenixminer,teamredminer,srbminer-multi,kdevtmpfsi the names of miners

-- part: findings
SELECT
    cluster,
    user,
    workload,
    jobs,
    core_hours AS harm,
    'warning' AS severity,
    counted(jobs, 'job') || coalesce(' named "' || name || '"', '') || ', most recently '
    || last_job_id || ', had the ' || CASE WHEN flags & (1 << 20) THEN 'arguments' ELSE 'name' END
    || ' of a coin miner, and took ' || counted(core_hours, 'core-hour') || '.' AS summary
FROM workload_summary
WHERE flags & (1 << 20) OR listed(setting('names', cluster, queue), name);

-- part: judged
SELECT cluster, user, total(core_hours) AS judged
FROM workload_summary
GROUP BY user, cluster;
