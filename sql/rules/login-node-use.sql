-- title: Heavy work on a login node
-- explanation: Everyone edits, compiles and submits on the login nodes. One heavy program there
--   slows them all.
-- gain: Your program gets cores and memory of its own, and is not killed for using them.
-- unit: hours
-- cost: 50
-- fix: interactive
-- setting: max_cores 1 a process may keep this many cores busy, and a tenth more
-- setting: max_gib 4 and hold this many GiB
-- setting: minutes 5 it is reported after this many minutes past either
-- setting: at_limit_minutes 60 or, as a note, after this many right at max_cores
-- setting: min_minutes 10 minutes past a limit, over all of a user's processes, for a warning
-- setting: first_uid 1000 lower uids are the system's
-- setting: allowed rsync,scp,sftp*,ssh*,rclone,globus*,bbcp,wget,curl,cp,mv,tar,git*,cc1*,f951,lto1*,ld,ld.*,clang*,vi,vim,nvim,nano,emacs*
--   names of programs that belong on a login node
-- warning: over_minutes >= min_minutes

-- part: findings
WITH sampled AS (
    SELECT *,
        -- The start of a process, which tells it from an earlier one of its pid, jitters.
        abs(time - elapsed_s - lag(time - elapsed_s) OVER process) <= 2 AS continues,
        time - lag(time) OVER process AS step_s,
        cpu_s - lag(cpu_s) OVER process AS step_cpu_s,
        min(rss_bytes, lag(rss_bytes) OVER process) AS held_bytes
    FROM process_samples
    WHERE time >= :period_start - 86400 AND time < :period_end
      AND uid >= setting('first_uid') AND uid <> 65534
      AND (:node IS NULL OR hostlist_has(host, :node))
    WINDOW process AS (PARTITION BY host, pid ORDER BY time)
),

-- From the sample before, else from the start of the process.
spans AS (
    SELECT
        cluster, user, host, pid, name, time, rss_bytes,
        min(CASE WHEN continues THEN step_s ELSE elapsed_s END, time - :period_start) AS seconds,
        CASE WHEN continues THEN 1.0 * step_cpu_s / step_s ELSE 1.0 * cpu_s / elapsed_s END AS load,
        continues AND held_bytes > setting('max_gib') * (1 << 30) AS is_large
    FROM sampled
    WHERE time >= :period_start AND NOT listed(setting('allowed'), name)
),

by_source AS (
    SELECT
        max(cluster) AS cluster, user, host, pid, name,
        min(CASE WHEN load >= 0.9 * setting('max_cores') OR is_large THEN time - seconds END)
            AS first_time,
        max(CASE WHEN load >= 0.9 * setting('max_cores') OR is_large THEN time END) AS last_time,
        max(rss_bytes) AS peak_bytes,
        total(seconds * (load > 1.1 * setting('max_cores') OR is_large)) AS over_s,
        total(seconds * (load >= 0.9 * setting('max_cores'))) AS busy_s,
        max(CASE WHEN load >= 0.9 * setting('max_cores') THEN load END) AS load,
        max(CASE WHEN is_large THEN rss_bytes END) AS rss_bytes
    FROM spans
    GROUP BY user, host, pid, name
),

-- ps and process accounting may both have seen a process.
processes AS (
    SELECT
        max(cluster) AS cluster, user, name, nullif(max(host), '') AS host,
        min(first_time) AS first_time, max(last_time) AS last_time, max(load) AS load,
        max(rss_bytes) AS rss_bytes, max(peak_bytes) AS peak_bytes,
        max(over_s * (over_s >= 60 * setting('minutes'))) AS over_s,
        max(busy_s * (busy_s >= 60 * setting('at_limit_minutes'))) AS busy_s
    FROM by_source
    GROUP BY user, pid, name
)

SELECT
    coalesce(max(p.cluster), h.cluster) AS cluster,
    p.user,
    CASE WHEN has_address(p.user) THEN 'user' ELSE 'admin' END AS audience,
    total(max(over_s, busy_s)) / 3600 AS harm,
    total(over_s) / 60 AS over_minutes,
    -- A request that covers what was measured: whole cores, a quarter more memory in whole GiB, and
    -- half as much time again in whole hours. The process ran on for a while after its last sample.
    max(1, CAST(coalesce(max(load), 0) + 0.9 AS INTEGER)) AS advised_cores,
    ((max(peak_bytes) * 5 / 4 >> 30) + 1) << 30 AS advised_mem_bytes,
    (CAST(max(last_time - first_time) * 1.5 / 3600 AS INTEGER) + 1) * 3600 AS advised_wall_s,
    'Your program "' || name || '" ran on '
    || CASE WHEN min(host) = max(host) THEN 'the login node ' || min(host) ELSE 'a login node' END
    || ' for ' || human_duration(total(max(over_s, busy_s)))
    || CASE WHEN count(*) > 1 THEN ' in ' || human_number(count(*)) || ' runs' ELSE '' END
    || ', using up to '
    || coalesce(
        counted(round(max(load), 1), 'core') || coalesce(' and ' || human_bytes(max(rss_bytes)), ''),
        human_bytes(max(rss_bytes)) || ' of memory')
    || ', between ' || local_time(min(first_time)) || ' and ' || local_time(max(last_time)) || '.' AS summary
FROM processes AS p
LEFT JOIN home_clusters AS h ON h.user = p.user
WHERE over_s > 0 OR busy_s > 0
GROUP BY p.user, name
HAVING :cluster IS NULL OR coalesce(max(p.cluster), h.cluster) = :cluster;

-- part: judged
SELECT coalesce(p.cluster, h.cluster) AS cluster, p.user, 24 * max(days) AS judged
FROM seen_processes AS p
JOIN home_clusters AS h ON h.user = p.user
WHERE EXISTS (
    SELECT 1 FROM signal_coverage WHERE source = 'processes' AND cluster IS NULL AND shortfall IS NULL)
GROUP BY 1, 2;

-- part: blind
SELECT
    NULL AS cluster,
    coalesce('the samples of login nodes'' processes ' || shortfall,
        'no processes of login nodes are loaded for this period') AS reason,
    'Run jobaudit-ps-snapshot from cron on the login nodes and ingest its files, or ingest their'
    || ' pacct files.' AS cure
FROM (SELECT 1)
LEFT JOIN signal_coverage AS c ON source = 'processes' AND c.cluster IS NULL
WHERE source IS NULL OR shortfall IS NOT NULL;
