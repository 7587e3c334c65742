-- name: create
CREATE TEMP TABLE IF NOT EXISTS bill_spans (start_time INTEGER PRIMARY KEY, end_time INTEGER);
DELETE FROM temp.bill_spans;

-- From when to when each run held its grant. Where one record covers all starts, its end may be
-- that of a later wait. A run with no date at all is put at the start of time.
CREATE TEMP VIEW IF NOT EXISTS holdings AS
SELECT
    workload, context, hosts, cores, billing,
    coalesce(start_time, end_time - wall_s, 0) AS start_time,
    coalesce(
        CASE WHEN origin IN (SELECT id FROM origins
                             WHERE scheduler_trait(scheduler, 'restarts_in_place'))
            THEN start_time + wall_s END,
        end_time,
        coalesce(start_time, 0) + wall_s) AS end_time
FROM runs
WHERE (runs.end_time >= (SELECT period_start FROM selection) OR runs.end_time IS NULL)
  AND (runs.start_time IS NOT NULL OR wall_s > 0) AND NOT flags & flag('no_slot');

-- A row for each span and each kind of job.
CREATE TEMP VIEW IF NOT EXISTS billed AS
SELECT *, cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours) AS cost
FROM (
    SELECT
        h.span_time, w.cluster, c.account, w.user, w.queue, c.gpu_type,
        coalesce(h.core_s + h.ungranted_s * coalesce(w.cores_req, 0), h.ungranted_s * w.cores_req)
            / 3600 AS core_hours,
        h.held_s * w.gpus / 3600 AS gpu_hours,
        h.held_s * w.mem_req_bytes / (1 << 30) / 3600 AS gib_hours,
        h.billing_s / 3600 AS billing_hours
    FROM (
        SELECT
            span_time, workload, context, total(held_s) AS held_s, sum(held_s * cores) AS core_s,
            total(held_s * (cores IS NULL)) AS ungranted_s, sum(held_s * billing) AS billing_s
        FROM (
            SELECT
                p.start_time AS span_time, workload, context, cores, billing,
                (min(h.end_time, p.end_time) - max(h.start_time, p.start_time)) * 1.0 AS held_s
            FROM holdings AS h
            CROSS JOIN bill_spans AS p ON p.start_time < h.end_time AND p.end_time > h.start_time
            WHERE h.end_time > h.start_time
              AND ((SELECT node FROM selection) IS NULL OR hostlist_has(
                  (SELECT text FROM texts WHERE id = h.hosts), (SELECT node FROM selection))))
        GROUP BY workload, context, span_time, billing IS NULL
    ) AS h
    CROSS JOIN workloads AS w ON w.id = h.workload
    CROSS JOIN contexts AS c ON c.id = h.context
    CROSS JOIN selection AS s
    WHERE (s.cluster IS NULL OR w.cluster = s.cluster)
      AND (s.user IS NULL OR w.user = s.user)
      AND (s.group_name IS NULL OR s.group_name = CASE s.group_by
          WHEN 'account' THEN c.account ELSE coalesce(c.group_name, c.account) END));

-- name: whole_period
INSERT INTO temp.bill_spans SELECT period_start, period_end FROM temp.selection;

-- name: months
WITH RECURSIVE
    held (first_time, last_time) AS (
        SELECT max(min(start_time), (SELECT period_start FROM selection)),
            min(max(end_time), (SELECT period_end FROM selection))
        FROM holdings
        WHERE start_time > 0),
    months (start_time) AS (
        SELECT first_time FROM held WHERE first_time < last_time
        UNION
        SELECT month_start(start_time, 1) FROM months, held
        WHERE month_start(start_time, 1) < last_time)
INSERT INTO temp.bill_spans
SELECT start_time, min(month_start(start_time, 1), last_time) FROM months, held;
