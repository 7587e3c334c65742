-- The admins' page on how full the clusters were. A `pool` is a cluster or one of its queues, given
-- as the rowid of one of its rows in temp.utilization.

-- name: clusters
SELECT
    min(u.rowid) AS pool,
    u.cluster,
    max(u.capacity_hours) IS NOT NULL AS knows_capacity,
    r.noun, r.unit,
    round(b.allocated_pct) AS allocated_pct,
    b.allocated_pct >= 50 AS is_scarce,
    b.waiting_hours, b.freed_hours,
    round(b.freed_pct) AS freed_pct,
    s.recorded_days, s.first_date, s.last_date
FROM temp.utilization AS u
LEFT JOIN (
    SELECT cluster, counted(round(total(end_time - start_time) / 86400), 'day') AS recorded_days,
        min(start_time) AS first_date, max(end_time) - 1 AS last_date
    FROM temp.recorded_spans
    WHERE NOT (SELECT undated FROM temp.selection)
    GROUP BY cluster
    HAVING total(end_time - start_time) <= (SELECT total(end_time - start_time) FROM temp.period_steps) - 86400
) AS s ON s.cluster = u.cluster
LEFT JOIN (SELECT * FROM temp.bottlenecks WHERE queue IS NULL) AS b ON b.cluster = u.cluster
LEFT JOIN temp.page_resources AS r ON r.resource = b.resource
WHERE u.queue IS NULL
GROUP BY u.cluster
HAVING max(u.allocated_hours) > 0
ORDER BY max(u.allocated_hours * (u.resource = 'cpu')) DESC;

-- name: queues
-- The dozen busiest are drawn, and so have a `pool`; a cluster's only queue would just repeat it.
SELECT
    *,
    count(*) OVER () AS all_rows,
    CASE WHEN rank <= 12 AND core_hours > 0 AND count(*) OVER () > 1 THEN any_row END AS pool
FROM (
    SELECT
        min(u.rowid) AS any_row,
        u.queue,
        row_number() OVER (ORDER BY max(u.allocated_hours * (u.resource = 'cpu')) DESC) AS rank,
        max(CASE u.resource WHEN 'cpu' THEN u.allocated_hours END) AS core_hours,
        max(CASE u.resource WHEN 'cpu' THEN u.waiting_hours END) AS waiting_core_hours,
        max(CASE u.resource WHEN 'cpu' THEN round(100 * u.allocated_hours / capacity_hours) END) AS cpu_pct,
        max(CASE u.resource WHEN 'gpu' THEN round(100 * u.allocated_hours / capacity_hours) END) AS gpu_pct,
        max(CASE u.resource WHEN 'memory' THEN round(100 * u.allocated_hours / capacity_hours) END)
            AS memory_pct,
        q.jobs, q.wait_p50_s, q.wait_p90_s, q.wait_max_s
    FROM temp.utilization AS u
    LEFT JOIN temp.queue_summary AS q ON q.cluster = u.cluster AND q.queue = u.queue
    WHERE u.cluster = (SELECT cluster FROM temp.utilization WHERE rowid = :pool)
      AND u.queue IS NOT NULL
    GROUP BY u.queue
)
ORDER BY rank
LIMIT 100;

-- name: resources
SELECT
    u.rowid AS series,
    CASE WHEN (SELECT first_day FROM temp.page_calendar) IS NOT NULL THEN 'plot/capacity.gp' END
        AS plot_script,
    r.title, r.amount, r.unit,
    u.capacity_hours, u.allocated_hours, u.waiting_hours,
    round(100 * u.allocated_hours / u.capacity_hours) AS allocated_pct
FROM temp.utilization AS pool
JOIN temp.utilization AS u ON u.cluster = pool.cluster AND u.queue IS pool.queue
JOIN temp.page_resources AS r ON r.resource = u.resource
WHERE pool.rowid = :pool AND u.allocated_hours > 0
ORDER BY r.place;

-- name: steps
-- The mean amounts in each step. Days count from the calendar's first.
SELECT
    (start_time - first_day) / 86400.0 AS from_day,
    (end_time - first_day) / 86400.0 AS to_day,
    coalesce(3600 * s.allocated_hours / (end_time - start_time), 0) AS allocated,
    coalesce(3600 * s.waiting_hours / (end_time - start_time), 0) AS waiting,
    coalesce(3600 * s.capacity_hours / (end_time - start_time), 0) AS capacity
FROM temp.utilization AS u
CROSS JOIN temp.utilization_steps AS s
    ON s.cluster = u.cluster AND s.queue IS u.queue AND s.resource = u.resource
CROSS JOIN temp.page_calendar
WHERE u.rowid = :series
ORDER BY start_time;

-- name: sizes
SELECT w.*, coalesce(round(100.0 * wait_p90_s / max(wait_p90_s) OVER ()), 0) AS wait_share
FROM temp.utilization AS pool
CROSS JOIN temp.waits_by_size AS w ON w.cluster = pool.cluster AND w.queue IS pool.queue
WHERE pool.rowid = :pool
ORDER BY size_order;
