-- name: create
CREATE TEMP TABLE IF NOT EXISTS bill_spans (start_time INTEGER PRIMARY KEY, end_time INTEGER);
DELETE FROM temp.bill_spans;

-- From when to when each run held its grant. Where one record covers all starts, its end may be
-- that of a later wait. A run with no date at all is put at the start of time.
CREATE TEMP VIEW IF NOT EXISTS holdings AS
SELECT
    workload, context, hosts, cores, billing, end_time, wall_s,
    coalesce(start_time, end_time - wall_s, CASE WHEN wall_s > 0 THEN 0 END) AS from_time,
    coalesce(
        CASE WHEN origin IN (SELECT id FROM origins
                             WHERE scheduler_trait(scheduler, 'restarts_in_place'))
            THEN start_time + wall_s END,
        end_time,
        coalesce(start_time, 0) + wall_s) AS until_time
FROM runs
WHERE (end_time >= (SELECT period_start FROM selection) OR end_time IS NULL)
  AND NOT flags & flag('no_slot');

-- The totals by day count a run's wall time in the span of its end. This is what that lacks, or has
-- too much: nothing, for most runs.
CREATE TEMP VIEW IF NOT EXISTS bill_corrections AS
SELECT
    span_time, workload, context, total(extra_s) AS extra_s, sum(extra_s * cores) AS core_s,
    total(extra_s * (cores IS NULL)) AS ungranted_s, sum(extra_s * billing) AS billing_s
FROM (
    SELECT
        p.start_time AS span_time, workload, context, cores, billing, hosts,
        1.0 * coalesce(max(min(until_time, p.end_time) - max(from_time, p.start_time), 0), 0)
            - coalesce(wall_s * (h.end_time >= p.start_time AND h.end_time < p.end_time), 0)
            AS extra_s
    FROM holdings AS h
    CROSS JOIN bill_spans AS p)
WHERE extra_s <> 0
  AND ((SELECT node FROM selection) IS NULL
       OR hostlist_has((SELECT text FROM texts WHERE id = hosts), (SELECT node FROM selection)))
GROUP BY workload, context, span_time, billing IS NULL;

-- Rows that add up to what was held in each span.
CREATE TEMP VIEW IF NOT EXISTS billed AS
SELECT *, cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours) AS cost
FROM (
    SELECT
        (SELECT coalesce(max(start_time), (SELECT min(start_time) FROM bill_spans))
         FROM bill_spans WHERE start_time <= day_time) AS span_time,
        cluster, account, user, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours
    FROM day_usage
    WHERE day_time IS NOT NULL
    UNION ALL
    SELECT
        h.span_time, w.cluster, c.account, w.user, w.queue, c.gpu_type,
        coalesce(h.core_s + h.ungranted_s * coalesce(w.cores_req, 0), h.ungranted_s * w.cores_req)
            / 3600,
        h.extra_s * w.gpus / 3600,
        h.extra_s * w.mem_req_bytes / (1 << 30) / 3600,
        h.billing_s / 3600
    FROM bill_corrections AS h
    CROSS JOIN workloads AS w ON w.id = h.workload
    CROSS JOIN contexts AS c ON c.id = h.context
    CROSS JOIN selection AS s
    WHERE (s.cluster IS NULL OR w.cluster = s.cluster)
      AND (s.user IS NULL OR w.user = s.user)
      AND (s.group_name IS NULL OR s.group_name = CASE s.group_by
          WHEN 'account' THEN c.account ELSE coalesce(c.group_name, c.account) END));

CREATE TEMP VIEW IF NOT EXISTS bill_lines AS
SELECT
    span_time, cluster, account, user,
    round(sum(core_hours), 4) AS core_hours,
    round(sum(gpu_hours), 4) AS gpu_hours,
    round(sum(billing_hours), 4) AS billing_hours,
    round(sum(cost), 2) AS cost
FROM billed
GROUP BY span_time, cluster, account, user
HAVING round(total(billed.core_hours) + total(billed.gpu_hours) + total(billed.billing_hours), 4) > 0;

-- name: whole_period
INSERT INTO temp.bill_spans SELECT period_start, period_end FROM temp.selection;

-- name: months
WITH RECURSIVE
    held (first_time, last_time) AS (
        SELECT
            max(min(coalesce(from_time, end_time)), (SELECT period_start FROM selection)),
            min(max(max(until_time, coalesce(end_time + 1, 0))), (SELECT period_end FROM selection))
        FROM holdings
        WHERE from_time > 0 OR end_time > 0),
    months (start_time) AS (
        SELECT first_time FROM held WHERE first_time < last_time
        UNION
        SELECT month_start(start_time, 1) FROM months, held
        WHERE month_start(start_time, 1) < last_time)
INSERT INTO temp.bill_spans
SELECT start_time, min(month_start(start_time, 1), last_time) FROM months, held;
