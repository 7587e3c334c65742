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
        r.id AS run, r.workload, r.number, w.user,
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

-- `run` is one of those tasks that loaded anything.
placed AS (
    SELECT
        workload, number, user, host, min(from_us) AS from_us, max(until_us) AS until_us,
        sum(count(*)) OVER (PARTITION BY workload, number) AS array_tasks,
        count(loading_run) AS loading_tasks, max(loading_run) AS run
    FROM (
        SELECT *, (
            SELECT t.run
            FROM module_loads
            WHERE user = t.user AND host = t.host AND time_us >= t.from_us AND time_us < t.until_us
        ) AS loading_run
        FROM tasks AS t
    )
    GROUP BY workload, number, host
),

-- One load cannot be that of several tasks which started together.
modules AS (
    SELECT workload, number, array_tasks, module, sum(tasks) AS tasks, max(last_us) AS last_us,
        max(run) AS run
    FROM (
        SELECT workload, number, array_tasks, coalesce(m.module, l.module) AS module,
            min(sum(coalesce(m.loads, 1)), loading_tasks) AS tasks, max(time_us) AS last_us, run
        FROM placed AS p
        CROSS JOIN workloads AS w ON w.id = p.workload
        CROSS JOIN module_loads AS l
            ON l.user = p.user AND l.host = p.host AND time_us >= from_us AND time_us < until_us
        LEFT JOIN module_set_members AS m ON m.module_set = l.module_set
        WHERE loading_tasks > 0 AND array_tasks >= setting('array_tasks', w.cluster, w.queue)
        GROUP BY workload, number, p.host, 4
    )
    GROUP BY workload, number, module
),

arrays AS (
    SELECT workload, number, max(tasks) AS tasks, count(*) AS modules, min(module) AS module,
        max(last_us) AS last_us, max(run) AS run
    FROM modules
    WHERE tasks > array_tasks * setting('share')
    GROUP BY workload, number
)

SELECT
    w.cluster,
    w.user,
    w.workload,
    sum(a.tasks) AS jobs,
    (
        SELECT these_runs(r.run, r.end_time)
        FROM measured_runs AS r
        WHERE r.workload_id = w.id AND r.id IN (SELECT run FROM arrays)
    ) AS runs,
    some_jobs(sum(a.tasks), w.jobs, w.name) || ', in ' || counted(count(*), 'array')
    || ', each loaded ' || min(module)
    || CASE WHEN min(modules) > 1 THEN ' and ' || counted(min(modules) - 1, 'other module')
        ELSE '' END
    || ' on starting, last at ' || local_time(max(last_us) / 1000000) || '.' AS summary
FROM arrays AS a
JOIN workload_summary AS w ON w.id = a.workload
GROUP BY a.workload;

-- part: judged
SELECT u.cluster, user, jobs AS judged
FROM signal_coverage AS c
CROSS JOIN user_summary AS u
WHERE source = 'modules' AND c.cluster IS NULL AND shortfall IS NULL
  AND jobs >= setting('array_tasks', u.cluster);

-- part: blind
SELECT
    NULL AS cluster,
    coalesce('the logged module loads ' || shortfall, 'no module loads are loaded for this period')
        AS reason,
    'Switch on Lmod''s usage tracking, and ingest its log.' AS cure
FROM (SELECT 1)
LEFT JOIN signal_coverage AS c ON source = 'modules' AND c.cluster IS NULL
WHERE source IS NULL OR shortfall IS NOT NULL;
