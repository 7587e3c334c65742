-- name: add
INSERT INTO temp.reserved_hours
VALUES (:cluster, :user, :group, :resource, :class, :cause, :hours);

-- name: add_causes
INSERT INTO temp.hour_causes VALUES
    ('gpu-peak', 'Used, at most',
        'The scheduler records only a GPU''s busiest moment, so the real use may be far lower.'
        || ' Jobstats or jobaudit-gpu-snapshot gives the mean.'),
    ('not-recorded', 'Use not recorded',
        'The records of these jobs do not say how much they used.'),
    ('implausible', 'Impossible CPU time',
        'The record has far more CPU time than the job''s cores or any like job had.'),
    ('one-task', 'One task''s peak',
        'The memory peak is that of one task, and the records do not say how many tasks there'
        || ' were.'),
    ('gpu-slice', 'Part of a GPU',
        'The use of a MIG slice or a shared GPU is not measured.'),
    ('gpu-unread', 'GPUs that always read 0',
        'No job shows any use on this type of GPU, so the monitor probably cannot read it.'),
    ('bad-node', 'Lost to a bad node',
        'The node fails many users'' jobs, so these failures are held against nobody.'),
    ('too-short', 'Too short to sample',
        'These jobs ended before the scheduler''s samples could show their real use.'),
    ('session', 'Interactive sessions',
        'A session idles while its user thinks. Only large ones that do next to nothing are a'
        || ' finding.'),
    ('unfinished', 'Failed, killed or cancelled',
        'A job that stopped early may not have reached the work that needed its request.'),
    ('end-unknown', 'Ending not recorded',
        'The records do not say whether these jobs ran to their end.'),
    ('wall-derived', 'Run time in doubt',
        'The run time comes from dates, and may include time when the job was not running.'),
    ('hidden-ranks', 'Other nodes not seen',
        'Only one node''s work was recorded. The others may have been idle, but ranks started '
        || 'by ssh look just the same.'),
    ('whole-node', 'Whole nodes',
        'These jobs held whole nodes, so asking for less of one would have freed nothing.'),
    ('gpu-job', 'Beside a GPU',
        'A job that works on a GPU may leave its cores waiting.'),
    ('not-asked', 'Granted unasked',
        'The scheduler granted more CPUs than were asked for, as it does with hyperthreads.'),
    ('headroom', 'Headroom',
        'These jobs used enough of their request that no rule objects to the rest.'),
    ('uneven', 'Uneven work',
        'These jobs used under a quarter of their request. No rule objects, usually because '
        || 'other jobs of the same workload need more.'),
    ('exempt', 'Exempt',
        'The configuration exempts this user, group, queue or QOS, or switches the rule off.'),
    ('below-floor', 'Too little to mention',
        'A rule saw this, but the user''s total stayed under its floor.'),
    ('fewest-cores', 'Smallest request',
        'These jobs asked for too few cores to be judged, or for the fewest that anyone does '
        || 'in their queue.'),
    ('cores-for-memory', 'Cores taken for memory',
        'These jobs need so much memory that fewer cores would free nothing for others.'),
    ('busy-namesake', 'Busy at other times',
        'Jobs of the same name used more cores than they were granted, so the program can use'
        || ' them.'),
    ('default-memory', 'Probably the default memory',
        'The records show no request, or one that many of the queue''s users make. So it may be the'
        || ' queue''s default, and not a choice.'),
    ('retry', 'Retries',
        'A workflow engine asked for more after a task ran out of memory.');

-- A site's rule may give excuses of its own.
INSERT OR IGNORE INTO temp.hour_causes
SELECT cause, cause, 'One of this site''s rules excuses these hours.'
FROM temp.reserved_hours
WHERE class = 'excused';

-- What is too large to pass over, though no warning can rest on it: a user's notes under one rule, or
-- a quarter or more of their hours under one excuse. The floor is in core-hours' worth.
CREATE TEMP VIEW IF NOT EXISTS large_unwarned AS
SELECT * FROM (
    SELECT
        cluster, user, title, 0 AS is_note,
        substr(
            coalesce(' and ' || counted(max(CASE resource WHEN 'cpu' THEN hours END), 'core-hour'), '')
            || coalesce(' and ' || counted(max(CASE resource WHEN 'gpu' THEN hours END), 'GPU-hour'), '')
            || coalesce(' and ' || counted(max(CASE resource WHEN 'memory' THEN hours END), 'GiB-hour'), ''),
            6) || ' with no use seen' AS amount,
        explanation AS summary,
        sum(hours * CASE resource WHEN 'cpu' THEN 1 WHEN 'gpu' THEN 20 ELSE 0.25 END) AS cost
    FROM (
        SELECT cluster, user, resource, cause, sum(hours) AS hours
        FROM temp.reserved_hours
        WHERE class = 'excused' AND cause NOT IN ('headroom', 'not-asked', 'bad-node', 'exempt')
        GROUP BY user, cluster, resource, cause
    ) AS h
    JOIN temp.hour_causes USING (cause)
    WHERE 4 * hours >= (
        SELECT sum(hours) FROM temp.reserved_hours
        WHERE user IS h.user AND cluster = h.cluster AND resource = h.resource)
    GROUP BY user, cluster, cause
    UNION ALL
    SELECT
        cluster, user, title, 1, human_number(harm) || ' ' || n.harm_unit, third_person(summary), cost
    FROM (
        -- The summary is that of the row with the max(), which is no remainder.
        SELECT
            cluster, user, rule, harm_unit, summary, sum(harm) AS harm, sum(cost) AS cost,
            max(cost * (workload IS NOT NULL OR path IS NOT NULL))
        FROM temp.findings
        GROUP BY user, cluster, rule, harm_unit
        HAVING total(severity <> 'note') = 0
    ) AS n
    JOIN temp.rules USING (rule)
)
WHERE cost >= 10000;
