-- name: create
-- One row per cluster, user and rule that fires now, or fired within a period before this one.
CREATE TEMP TABLE IF NOT EXISTS standings (
    cluster TEXT,
    user TEXT,
    rule TEXT NOT NULL,
    -- If it fires: new or continuing, or NULL if no earlier period could be compared. If not: fixed,
    -- inactive (too little ran to tell), unchecked (the rule has lost some of its evidence) or moved.
    standing TEXT,
    severity TEXT, -- NULL if it no longer fires
    harm REAL NOT NULL,
    since_time INTEGER, -- the last second of the first period in its unbroken series
    periods INTEGER NOT NULL, -- in that series, not counting overlaps: 2 or more is a repeat
    earlier_severity TEXT, -- this and the next three: of the worst recent period in which it fired
    earlier_harm REAL,
    earlier_start INTEGER,
    earlier_end INTEGER,
    has_gone_blind INTEGER, -- the rule lacks evidence that it had then, so less harm proves nothing
    has_moved INTEGER, -- the hours left the rule, but are excused, unmeasured or in another finding
    is_improved INTEGER, -- as for fixed, though a finding may remain
    acknowledged_until_time INTEGER -- NULL unless an acknowledgement is in force
);
CREATE INDEX IF NOT EXISTS temp.standings_by_user ON standings (user, rule);

-- The kept periods that this one is compared with.
CREATE TEMP TABLE IF NOT EXISTS earlier_periods (
    period_start INTEGER,
    period_end INTEGER,
    cluster TEXT,
    user TEXT
);

-- Work is in CPU hours, or in core-hours where those are unknown.
CREATE TEMP VIEW IF NOT EXISTS user_work AS
SELECT cluster, user, coalesce(cpu_hours + core_hours - measured_core_hours, core_hours) AS work
FROM temp.user_summary;

-- Only of the stems that have a finding, now or in a kept period.
DROP TABLE IF EXISTS temp.stem_work;
CREATE TEMP TABLE stem_work AS
SELECT cluster, user, stem, sum(coalesce(cpu_hours, core_hours)) AS work
FROM (
    SELECT w.name AS stem FROM temp.findings CROSS JOIN temp.workload_summary AS w USING (workload)
    UNION
    SELECT stem FROM main.past_totals
)
CROSS JOIN temp.workload_summary ON name = stem
GROUP BY user, cluster, stem;
CREATE INDEX temp.stem_work_by_stem ON stem_work (user, cluster, stem);

-- A past total has gone blind if its rule now has a reason not to see that it did not have then.
CREATE TEMP VIEW IF NOT EXISTS sighted_totals AS
SELECT
    t.*,
    EXISTS (
        SELECT 1 FROM temp.blind_rules AS b
        WHERE b.rule = t.rule AND coalesce(b.cluster = t.cluster, 1)
          AND NOT instr(coalesce(t.blind_reasons, ''), b.reason)
    ) AS has_gone_blind
FROM main.past_totals AS t;

-- Each past total beside the present. It has shrunk if its harm, and the share of harm in what was
-- judged, have halved, and not for want of work or of evidence. A good fix shrinks what a rule
-- judges (cores, memory, the number of jobs), so work is compared in CPU hours where it can be.
CREATE TEMP VIEW IF NOT EXISTS shrunk_totals AS
SELECT
    was.*,
    now.harm AS present_harm,
    now.severity AS present_severity,
    u.work AS present_user_work,
    CASE WHEN s.work >= was.stem_work / 3 THEN s.work END AS present_stem_work,
    coalesce(
        NOT was.has_gone_blind
        AND now.judged > 0
        AND now.harm <= was.harm / 2
        AND (now.harm = 0 OR now.harm * was.judged <= was.harm * now.judged / 2)
        AND CASE
            WHEN was.stem IS NULL
            THEN now.judged >= was.judged / 2 OR u.work >= was.user_work / 2
            ELSE s.work >= was.stem_work / 3
            -- It was most of the user's work, and about as much goes on under another name.
            OR was.stem_work >= was.user_work / 2 AND u.work >= was.user_work * 0.75
        END,
        0
    ) AS has_shrunk
FROM temp.sighted_totals AS was
LEFT JOIN temp.rule_totals AS now
    ON now.user IS was.user AND now.rule = was.rule AND now.cluster IS was.cluster
LEFT JOIN temp.user_work AS u ON u.user IS was.user AND u.cluster = was.cluster
LEFT JOIN temp.stem_work AS s ON s.user IS was.user AND s.cluster = was.cluster AND s.stem = was.stem;

-- The rules whose harm is unused hours, and what an hour of each resource counts as. A session's
-- memory counts as nothing here: most sessions leave a little, which was never part of their harm.
CREATE TEMP VIEW IF NOT EXISTS idle_rules AS
SELECT rule, cpu, gpu, memory
FROM temp.rules
JOIN (
    SELECT 'idle core-hours' AS harm_unit, 1 AS cpu, 0 AS gpu, 0 AS memory
    UNION ALL SELECT 'idle GPU-hours', 0, 1, 0
    UNION ALL SELECT 'unused GiB-hours', 0, 0, 1
    UNION ALL SELECT 'core-hours'' worth of idle cores, GPUs and memory', 1, 20, 0
) USING (harm_unit);

-- Harm in unused hours can shrink though nothing is used any better: the request comes to look like
-- a default, one run lifts the peak, the jobs begin to fail. So the hours themselves must have halved,
-- in proportion to the work. They have not if the worst workload's runs still leave most of their
-- grant, nor if the user has that many hours under an excuse that the others may have moved to.
CREATE TEMP VIEW IF NOT EXISTS moved_totals AS
SELECT
    t.*,
    coalesce(CASE WHEN has_shrunk THEN (
        SELECT t.harm / 2 < max(
            coalesce(t.stem_work / present_stem_work, t.user_work / present_user_work, 1) * (
                SELECT total(hours * (
                    i.cpu * CASE WHEN busy_cores < held_cores / 2.0
                        THEN held_cores - busy_cores ELSE 0 END
                    + i.gpu * CASE WHEN busy_gpus < gpus / 3.0 THEN gpus - busy_gpus ELSE 0 END
                    + i.memory * CASE WHEN used_bytes < mem_bytes / 2.0
                        THEN (mem_bytes - used_bytes) * 1.0 / (1 << 30) ELSE 0 END))
                FROM (
                    SELECT
                        r.hours, r.gpus, r.mem_bytes,
                        CASE WHEN w.cores_req < r.cores AND NOT r.flags & flag('exclusive')
                            THEN w.cores_req ELSE r.cores END AS held_cores,
                        coalesce(r.load, 0) AS busy_cores,
                        coalesce(r.gpu_most, 0) AS busy_gpus,
                        coalesce(r.mem_used_bytes, 0) AS used_bytes
                    FROM temp.workload_summary AS w
                    CROSS JOIN measured_runs AS r ON r.workload_id = w.id
                    WHERE w.user IS t.user AND w.cluster = t.cluster
                      AND (present_stem_work IS NULL OR +w.name = t.stem))),
            coalesce(t.user_work / present_user_work, 1) * (
                SELECT total(hours * CASE resource WHEN 'cpu' THEN cpu WHEN 'gpu' THEN gpu ELSE memory END)
                FROM temp.reserved_hours
                WHERE user IS t.user AND cluster = t.cluster AND class = 'excused'
                  AND cause NOT IN ('headroom', 'not-asked', 'bad-node', 'session', 'gpu-job')))
        FROM temp.idle_rules AS i
        WHERE i.rule = t.rule
    ) END, 0) AS has_moved
FROM temp.shrunk_totals AS t;

CREATE TEMP VIEW IF NOT EXISTS compared_totals AS
SELECT *, has_shrunk AND NOT has_moved AS is_improved FROM temp.moved_totals;

-- What fired in the earlier periods that reach this one, or else in the last of them.
CREATE TEMP VIEW IF NOT EXISTS recent_totals AS
SELECT t.*
FROM temp.compared_totals AS t
WHERE (+t.period_start, +t.period_end) IN (SELECT period_start, period_end FROM temp.earlier_periods)
  AND t.period_end >= min(
    (SELECT period_start FROM temp.selection),
    (SELECT max(p.period_end) FROM temp.earlier_periods AS p
     WHERE (p.cluster IS NULL OR p.cluster = t.cluster) AND (p.user IS NULL OR p.user = t.user)));

-- name: clear
DELETE FROM temp.standings;
DELETE FROM temp.earlier_periods;

-- name: forget_findings
DELETE FROM main.kept_findings
WHERE (period_start IS NULL OR period_start < :period_end AND period_end > :period_start)
  AND (:cluster IS NULL OR cluster = :cluster)
  AND (:user IS NULL OR user = :user);

-- name: add_findings
INSERT INTO main.kept_findings
SELECT
    f.rule, f.severity, f.evidence, f.period_start, f.period_end, f.cluster, f.user, f.workload,
    f.path, f.jobs, f.summary, f.fix, f.advised_cores, f.advised_mem_bytes, f.advised_wall_s,
    f.example_jobs, f.fix_instructions, f.fix_script, f.fix_command
FROM temp.findings AS f, temp.selection AS s
WHERE (s.cluster IS NULL OR f.cluster = s.cluster) AND (s.user IS NULL OR f.user = s.user)
ORDER BY f.cost DESC;

-- name: forget_totals
DELETE FROM past_totals
WHERE period_start = :period_start AND period_end = :period_end
  AND (:cluster IS NULL OR cluster = :cluster)
  AND (:user IS NULL OR user = :user);

-- name: forget_period
DELETE FROM past_periods
WHERE period_start = :period_start AND period_end = :period_end
  AND (:cluster IS NULL OR cluster = :cluster)
  AND (:user IS NULL OR user = :user);

-- name: add_period
INSERT INTO past_periods VALUES (:period_start, :period_end, :cluster, :user);

-- name: add_totals
INSERT INTO past_totals (
    period_start, period_end, cluster, user, rule, severity, harm, judged, user_work, stem,
    stem_work, blind_reasons)
SELECT
    :period_start, :period_end, cluster, user, rule, severity, harm, judged,
    (SELECT work FROM temp.user_work WHERE user IS t.user AND cluster = t.cluster),
    stem,
    (SELECT work FROM temp.stem_work
     WHERE user IS t.user AND cluster = t.cluster AND stem = t.stem),
    (SELECT group_concat(reason, char(10)) FROM temp.blind_rules AS b
     WHERE b.rule = t.rule AND coalesce(b.cluster = t.cluster, 1))
FROM (
    SELECT
        *,
        -- What the total was about: its worst workload's name, or the bad nodes.
        CASE r.rule WHEN 'bad-node' THEN (
            SELECT group_concat(path, ' ') FROM temp.findings AS f
            WHERE f.user IS NULL AND f.cluster IS r.cluster AND f.rule = r.rule
        ) ELSE (
            SELECT w.name FROM temp.findings AS f CROSS JOIN temp.workload_summary AS w USING (workload)
            WHERE f.user IS r.user AND f.cluster IS r.cluster AND f.rule = r.rule
            ORDER BY f.harm DESC LIMIT 1
        ) END AS stem
    FROM temp.rule_totals AS r
    WHERE severity IS NOT NULL
      AND (:cluster IS NULL OR cluster = :cluster)
      AND (:user IS NULL OR user = :user)
) AS t;

-- name: thin_periods
-- Of sliding windows that ended before this one began, the last of each month is enough.
DELETE FROM past_periods
WHERE period_end < :period_start
  AND EXISTS (
    SELECT 1 FROM past_periods AS later
    WHERE later.period_end > past_periods.period_end
      AND later.period_start < past_periods.period_end
      AND 1.0 * (later.period_end - later.period_start)
          / (past_periods.period_end - past_periods.period_start) BETWEEN 0.75 AND 1.33
      AND later.cluster IS past_periods.cluster AND later.user IS past_periods.user
      AND strftime('%Y%m', later.period_end - 43201, 'unixepoch')
          = strftime('%Y%m', past_periods.period_end - 43201, 'unixepoch')
);

-- name: thin_totals
DELETE FROM past_totals
WHERE NOT EXISTS (
    SELECT 1 FROM past_periods AS p
    WHERE p.period_end = past_totals.period_end AND p.period_start = past_totals.period_start
);

-- name: earlier
INSERT INTO temp.earlier_periods
SELECT * FROM past_periods
WHERE period_start < :period_start AND period_end < :period_end
  AND (:may_overlap OR period_end <= :period_start)
  AND 1.0 * (period_end - period_start) / (:period_end - :period_start) BETWEEN 0.75 AND 1.33;

-- name: present
-- A series ends at the last period that was clean. For a warning, a note counts as clean, and
-- for bad nodes so does a period in which one of them was sound.
WITH looks AS (
    SELECT
        r.rowid AS total,
        p.period_end,
        EXISTS (
            SELECT 1 FROM past_totals AS t
            WHERE t.user IS r.user AND t.rule = r.rule AND t.cluster IS r.cluster
              AND t.period_end = p.period_end AND t.period_start = p.period_start
              AND (t.severity <> 'note' OR r.severity = 'note')
              AND (r.rule <> 'bad-node' OR NOT EXISTS (
                SELECT 1 FROM temp.findings AS f
                WHERE f.user IS NULL AND f.cluster IS r.cluster AND f.rule = r.rule
                  AND NOT instr(' ' || t.stem || ' ', ' ' || f.path || ' ')))
        ) AS fired
    FROM temp.rule_totals AS r
    CROSS JOIN temp.earlier_periods AS p
    WHERE r.severity IS NOT NULL
      AND (p.cluster IS NULL OR p.cluster = r.cluster) AND (p.user IS NULL OR p.user = r.user)
),
series AS (
    SELECT total, min(period_end) AS first_end, count(DISTINCT period_end) AS kept
    FROM (
        SELECT
            *,
            max(CASE WHEN fired THEN 0 ELSE period_end END) OVER (PARTITION BY total) AS clean_end
        FROM looks
    )
    WHERE fired AND period_end >= clean_end
    GROUP BY total
)
INSERT INTO temp.standings (cluster, user, rule, standing, severity, harm, since_time, periods)
SELECT
    r.cluster, r.user, r.rule,
    CASE
        WHEN s.kept > 0 THEN 'continuing'
        WHEN r.rowid IN (SELECT total FROM looks) THEN 'new'
    END,
    r.severity,
    r.harm,
    CASE WHEN NOT :undated THEN coalesce(s.first_end, :period_end) - 1 END,
    CASE
        WHEN s.first_end <= :period_start THEN min(
            s.kept + 1,
            2 + CAST(0.1 + (:period_start - s.first_end) / CASE
                WHEN (:period_end - :period_start + 3600) / 86400 BETWEEN 28 AND 31
                THEN 30.44 * 86400
                ELSE 1.0 * (:period_end - :period_start)
            END AS INTEGER))
        ELSE 1
    END
FROM temp.rule_totals AS r
LEFT JOIN series AS s ON s.total = r.rowid
WHERE r.severity IS NOT NULL;

-- name: vanished
INSERT INTO temp.standings (cluster, user, rule, standing, harm, periods)
SELECT
    cluster, user, rule, 'inactive',
    (SELECT total(harm) FROM temp.rule_totals
     WHERE user IS t.user AND rule = t.rule AND cluster IS t.cluster),
    0
FROM (SELECT DISTINCT cluster, user, rule FROM temp.recent_totals) AS t
WHERE rule IN (SELECT rule FROM temp.rules)
  AND (:cluster IS NULL OR cluster = :cluster)
  AND (:user IS NULL OR user = :user)
  AND (:group IS NULL OR user IN (SELECT user FROM temp.user_summary))
  AND :node IS NULL
  AND NOT EXISTS (
    SELECT 1 FROM temp.standings WHERE user IS t.user AND rule = t.rule AND cluster IS t.cluster
);

-- name: improved
UPDATE temp.standings
SET (
    earlier_severity, earlier_harm, earlier_start, earlier_end, has_gone_blind, has_moved, is_improved
) = (
    SELECT severity, harm, period_start, period_end, has_gone_blind, has_moved, is_improved
    FROM temp.recent_totals AS was
    WHERE was.user IS standings.user AND was.rule = standings.rule
      AND was.cluster IS standings.cluster
    ORDER BY harm DESC, period_end DESC
    LIMIT 1
);

-- name: conclude
UPDATE temp.standings
SET standing = CASE
        WHEN severity IS NULL AND is_improved THEN 'fixed'
        WHEN severity IS NULL AND has_gone_blind THEN 'unchecked'
        WHEN severity IS NULL AND has_moved THEN 'moved'
        ELSE standing
    END,
    is_improved = coalesce(is_improved, 0),
    acknowledged_until_time = (
        SELECT until_time FROM acknowledgements AS a
        WHERE a.user = standings.user AND a.rule = standings.rule AND until_time > :now
    );

-- name: acknowledge
INSERT OR REPLACE INTO acknowledgements VALUES (:user, :rule, :until_time);
