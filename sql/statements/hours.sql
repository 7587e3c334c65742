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
    ('bad-node', 'Failed on a bad node',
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
        'These jobs asked for too few cores to be judged, or for the fewest that their queue '
        || 'grants.'),
    ('cores-for-memory', 'Cores taken for memory',
        'These jobs need so much memory that fewer cores would free nothing for others.'),
    ('busy-namesake', 'Busy at other times',
        'Jobs of the same name used more cores than they were granted, so the program can use'
        || ' them.'),
    ('default-memory', 'Default memory',
        'The user never chose this request: it is the queue''s default.'),
    ('retry', 'Retries',
        'A workflow engine asked for more after a task ran out of memory.');

-- A site's rule may give excuses of its own.
INSERT OR IGNORE INTO temp.hour_causes
SELECT cause, cause, 'One of this site''s rules excuses these hours.'
FROM temp.reserved_hours
WHERE class = 'excused';
