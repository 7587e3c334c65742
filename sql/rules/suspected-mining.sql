-- title: Something is named like a coin miner
-- explanation: A name proves nothing, and a real miner is often renamed. Look at the job or the
--   process before you speak to its owner.
-- audience: admin
-- evidence: estimated
-- unit: core-hours
-- cost: 10
-- priced: held
-- needs: name
-- setting: names xmrig,xmr-stak,xmr-stak-rx,cpuminer,cpuminer-opt,minerd,ccminer,cgminer,bfgminer,ethminer,nbminer,lolminer,nanominer,phoenixminer,teamredminer,srbminer-multi,kdevtmpfsi the names of miners

-- part: findings
SELECT
    cluster,
    user,
    workload,
    jobs,
    core_hours AS harm,
    (
        SELECT these_runs(run, core_hours)
        FROM measured_runs
        WHERE workload_id = w.id
          AND (flags & flag('miner_arguments') OR NOT w.flags & flag('miner_arguments'))
    ) AS runs,
    'warning' AS severity,
    counted(jobs, 'job') || coalesce(' named "' || name || '"', '') || ', most recently '
    || last_job_id || ', had the '
    || CASE WHEN flags & flag('miner_arguments') THEN 'arguments' ELSE 'name' END
    || ' of a coin miner, and took ' || counted(core_hours, 'core-hour') || '.' AS summary
FROM workload_shares AS w
WHERE flags & flag('miner_arguments') OR listed(setting('names', cluster, queue), name);

-- part: judged
SELECT cluster, user, core_hours AS judged FROM user_summary;
