-- title: Every task of an array loads modules
-- explanation: Loading a module reads many small files on the file server. Thousands of tasks
--   that each do it at their start add up to a storm.
-- gain: Each task starts seconds sooner.
-- unit: tasks
-- cost: 0.05
-- fix: modules
-- setting: array_tasks 100 an array of this many tasks is large
-- setting: share 0.5 more than this share of its tasks must load one module
-- setting: within_s 300 in this many seconds from their start
-- setting: min_tasks 500 such tasks for a warning
-- warning: harm >= min_tasks

-- part: findings
WITH suspects AS (
    SELECT id
    FROM workload_summary AS w
    WHERE user_jobs >= setting('array_tasks', cluster)
      AND EXISTS (SELECT 1 FROM module_loads WHERE user = w.user)
),

-- The log names no job, so a load is a task's if the user, host and time agree. Some sites log the
-- cluster's name as the host.
tasks AS (
    SELECT
        r.workload, r.number, w.user,
        CASE
            WHEN EXISTS (SELECT 1 FROM module_loads WHERE user = w.user AND host = lower(w.cluster))
                THEN lower(w.cluster)
            ELSE first_host((SELECT text FROM texts WHERE id = r.hosts))
        END AS host,
        r.start_time * 1000000 AS from_us,
        (min(r.end_time, r.start_time + setting('within_s', w.cluster)) + 1) * 1000000 AS until_us
    FROM (SELECT 1 FROM suspects LIMIT 1)
    CROSS JOIN runs AS r
    CROSS JOIN workloads AS w ON w.id = r.workload
    WHERE r.end_time >= :period_start AND r.end_time < :period_end AND +r.workload IN suspects
      AND r.task >= 0 AND r.start_time IS NOT NULL
),

placed AS (
    SELECT
        workload, number, user, host, min(from_us) AS from_us, max(until_us) AS until_us,
        sum(count(*)) OVER (PARTITION BY workload, number) AS array_tasks,
        sum(EXISTS (
            SELECT 1
            FROM module_loads
            WHERE user = t.user AND host = t.host AND time_us >= t.from_us AND time_us < t.until_us
        )) AS loading_tasks
    FROM tasks AS t
    GROUP BY workload, number, host
),

-- One load cannot be that of several tasks which started together.
modules AS (
    SELECT workload, number, array_tasks, module, sum(tasks) AS tasks
    FROM (
        SELECT workload, number, array_tasks, module, min(count(*), loading_tasks) AS tasks
        FROM placed AS p
        CROSS JOIN workloads AS w ON w.id = p.workload
        CROSS JOIN module_loads AS l
            ON l.user = p.user AND l.host = p.host AND time_us >= from_us AND time_us < until_us
        WHERE loading_tasks > 0 AND array_tasks >= setting('array_tasks', w.cluster, w.queue)
        GROUP BY workload, number, p.host, module
    )
    GROUP BY workload, number, module
),

arrays AS (
    SELECT workload, max(tasks) AS tasks, count(*) AS modules, min(module) AS module
    FROM modules
    WHERE tasks > array_tasks * setting('share')
    GROUP BY workload, number
)

SELECT
    w.cluster,
    w.user,
    w.workload,
    sum(a.tasks) AS jobs,
    some_jobs(sum(a.tasks), w.jobs, w.name) || ', in ' || counted(count(*), 'array')
    || ', each loaded ' || min(module)
    || CASE WHEN min(modules) > 1 THEN ' and ' || counted(min(modules) - 1, 'other module')
        ELSE '' END
    || ' on starting.' AS summary
FROM arrays AS a
JOIN workload_summary AS w ON w.id = a.workload
GROUP BY a.workload;

-- part: judged
SELECT cluster, user, jobs AS judged
FROM (SELECT 1 FROM module_loads WHERE time_us / 1000000 BETWEEN :period_start AND :period_end LIMIT 1)
CROSS JOIN user_summary
WHERE jobs >= setting('array_tasks', cluster);

-- part: blind
SELECT
    NULL AS cluster,
    'no module loads are loaded for this period' AS reason,
    'switch on Lmod''s usage tracking, and ingest its log' AS cure
WHERE NOT EXISTS (
    SELECT 1 FROM module_loads WHERE time_us / 1000000 BETWEEN :period_start AND :period_end
);
