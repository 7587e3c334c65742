-- What more than one kind of page shows, and what users' and groups' pages do. :kind and :owner
-- name the page, as in page_tables.sql. report/html/layout.c says which page has which.

-- name: calendar
SELECT
    first_day AS first_date,
    bucket_days,
    buckets * bucket_days AS days,
    CASE bucket_days WHEN 1 THEN 'day' WHEN 7 THEN 'week' ELSE (bucket_days / 7) || ' weeks' END
        AS bucket
FROM temp.page_calendar;

-- name: scope
SELECT
    coalesce(:cluster, CASE WHEN count(*) > 1 THEN count(*) || ' clusters' ELSE min(cluster) END)
        AS title,
    group_concat(cluster, ', ') AS cluster_names,
    count(*) > 1 AS has_clusters,
    period_words(:period_start, :period_end) AS period_words,
    :undated AS is_all_time,
    EXISTS (SELECT 1 FROM temp.page_prices WHERE price IS NOT NULL) AS has_prices,
    (SELECT count(*) FROM temp.rules WHERE audience = 'user') AS user_rules,
    CASE :group_by WHEN 'account' THEN 'Account' ELSE 'Group' END AS group_word
FROM (SELECT DISTINCT cluster FROM temp.cluster_summary WHERE jobs > 0 ORDER BY cluster);

-- name: owners
SELECT owner FROM temp.page_owners WHERE kind = :kind;

-- name: totals
SELECT
    *,
    failed_jobs = jobs AS all_failed,
    failed_jobs >= 0.25 * jobs AS many_failed
FROM temp.page_usage
WHERE kind = :kind AND owner IS :owner;

-- name: verdict
SELECT
    *,
    max(pressed_users - 10, 0) AS unlisted_users,
    max(topics - CASE :kind WHEN 'cluster' THEN 1000 ELSE 40 END, 0) AS unlisted_topics
FROM temp.page_verdicts
WHERE kind = :kind AND owner IS :owner;

-- name: comparison
SELECT period_words
FROM temp.page_comparisons
WHERE user IS NULL OR :kind = 'user' AND user = :owner
ORDER BY period_end DESC
LIMIT 1;

-- name: topics
SELECT
    t.rowid AS topic,
    t.*,
    CASE :kind WHEN 'user' THEN explanation ELSE third_person(explanation) END AS explanation,
    rank = 1 AS is_first,
    rank = 2 AS is_second,
    rank <= CASE :kind WHEN 'user' THEN 3 ELSE 1 END AS is_leading,
    max(findings - 5, 0) AS unlisted_findings,
    CASE WHEN findings > 5 THEN harm - (
        SELECT total(f.harm) FROM temp.page_shown CROSS JOIN temp.findings AS f ON f.rowid = finding
        WHERE topic = t.rowid
    ) END AS unlisted_harm
FROM temp.page_topics AS t
JOIN temp.rules USING (rule)
WHERE kind = :kind AND owner = :owner AND rank <= 40
ORDER BY rank;

-- name: findings
SELECT
    s.finding,
    f.rule,
    f.group_name,
    CASE WHEN turn = 1 THEN f.workload END AS workload, -- only the worst gets bars
    turn = 1 AS is_worst,
    -- A sentence on a user's space gives the whole, of which the other findings are parts.
    :has_several AND NOT coalesce(instr(f.summary, :harm_size), 0) AS is_part,
    CASE :kind WHEN 'user' THEN f.summary ELSE third_person(f.summary) END AS summary,
    CASE :kind WHEN 'user' THEN f.gain ELSE third_person(f.gain) END AS gain,
    gives_fix,
    is_in_pipeline,
    f.fix IS NOT NULL AS has_fix,
    (SELECT title FROM temp.page_topics WHERE rowid = fix_topic AND rowid <> topic) AS fix_title,
    (SELECT rank FROM temp.page_topics WHERE rowid = fix_topic) AS fix_rank,
    CASE :kind WHEN 'user' THEN f.fix_instructions ELSE third_person(f.fix_instructions) END
        AS instruction_lines,
    f.fix_script AS script_lines,
    f.fix_command AS command_lines
FROM temp.page_shown AS s
CROSS JOIN temp.findings AS f ON f.rowid = s.finding
WHERE topic = :topic
ORDER BY turn;

-- name: examples
SELECT job_id, end_time AS end_date, asked, used, CASE rank WHEN 1 THEN check_command END AS check_command
FROM temp.finding_examples
WHERE finding = :finding
ORDER BY rank;

-- name: pipelines
SELECT
    CASE engine WHEN 'nextflow' THEN 'Nextflow configuration' ELSE 'Snakemake profile' END AS title,
    engine, file_name, processes, changed_processes, rtrim(text, char(10)) AS text_lines
FROM temp.pipeline_files
WHERE user = :owner AND text IS NOT NULL
ORDER BY engine;

-- name: mended
-- Warnings that were fixed. A group hears only of members who ran under no other.
SELECT s.user, r.title, s.earlier_harm, r.harm_unit,
    (SELECT period_words FROM temp.page_periods
     WHERE period_start = s.earlier_start AND period_end = s.earlier_end) AS earlier_words
FROM temp.standings AS s
JOIN temp.rules AS r USING (rule)
WHERE s.user IN (SELECT user FROM temp.page_members WHERE kind = :kind AND owner = :owner)
  AND s.standing = 'fixed' AND s.earlier_severity <> 'note' AND r.audience = 'user'
  AND (:kind = 'user' OR NOT EXISTS (
      SELECT 1 FROM temp.member_summary WHERE user = s.user AND group_name IS NOT :owner))
ORDER BY s.user, s.rule;

-- name: days
-- `middle` is that of the bucket, in days from the calendar's first.
SELECT
    ((day_time - first_day + 43200) / 86400 / bucket_days + 0.5) * bucket_days AS middle,
    min(day_time) AS day_date,
    sum(jobs) AS jobs,
    sum(completed_jobs) AS completed_jobs,
    sum(failed_jobs) AS failed_jobs,
    sum(completed_jobs + failed_jobs) AS decided_jobs,
    total(core_hours) AS core_hours,
    total(measured_core_hours) AS measured_core_hours,
    max(total(measured_core_hours - idle_core_hours), 0) AS busy_core_hours,
    total(idle_core_hours) AS idle_core_hours,
    total(core_hours) + max(total(cpu_hours + idle_core_hours - measured_core_hours), 0)
        AS taken_core_hours, -- with those beyond the grant
    total(mem_used_gib_hours) AS mem_used_gib_hours,
    max(total(mem_reserved_gib_hours), total(mem_used_gib_hours)) AS mem_reserved_gib_hours
FROM (
    SELECT * FROM temp.day_summary WHERE :kind = 'cluster'
    UNION ALL
    SELECT * FROM temp.day_summary WHERE :kind = 'user' AND user = :owner
    UNION ALL
    SELECT * FROM temp.day_summary WHERE :kind = 'group' AND group_name = :owner
)
CROSS JOIN temp.page_calendar
GROUP BY 1
ORDER BY 1;

-- name: core_trend
-- No row if none of the jobs has a date.
SELECT 'plot/usage.gp' AS plot_script, excess_core_hours > 0.005 * core_hours AS has_excess
FROM temp.page_usage
WHERE kind = :kind AND owner IS :owner AND core_hours > 0 AND CASE :kind
    WHEN 'user' THEN EXISTS (SELECT 1 FROM temp.day_summary WHERE user = :owner)
    WHEN 'group' THEN EXISTS (SELECT 1 FROM temp.day_summary WHERE group_name = :owner)
    ELSE EXISTS (SELECT 1 FROM temp.day_summary)
END;

-- name: gaps
SELECT
    cluster,
    start_time AS first_date,
    end_time - 1 AS last_date,
    days > 1 AS is_long,
    (start_time - first_day + 43200) / 86400 AS from_day,
    (end_time - first_day + 43200) / 86400 AS to_day,
    count(*) OVER () AS all_rows
FROM temp.data_gaps, temp.page_calendar
WHERE :kind = 'cluster'
   OR cluster IN (SELECT cluster FROM temp.page_members WHERE kind = :kind AND owner = :owner)
ORDER BY days DESC, start_time
LIMIT 12;

-- name: workloads
WITH owned AS (
    SELECT id, core_hours, jobs FROM temp.workload_summary WHERE :kind = 'user' AND user = :owner
    UNION ALL
    SELECT id, core_hours, jobs FROM temp.workload_shares WHERE :kind = 'group' AND group_name = :owner)
SELECT
    cluster, user, name, queue, w.jobs, nullif(w.core_hours, 0) AS core_hours,
    coalesce(cores_req, cores) AS cores, load_p50 AS load,
    mem_req_bytes, mem_peak_max_bytes, wall_req_s, wall_max_s,
    unsuccessful_jobs AS failed_jobs
FROM (SELECT id FROM owned ORDER BY core_hours DESC, jobs DESC, id LIMIT 25)
CROSS JOIN temp.workload_rows AS w USING (id)
ORDER BY w.core_hours DESC, w.jobs DESC, id;

-- name: unlisted_workloads
SELECT max(0, CASE :kind
    WHEN 'user' THEN (SELECT total(workloads) FROM temp.user_summary WHERE user = :owner)
    ELSE (SELECT count(*) FROM temp.workload_shares WHERE group_name = :owner)
END - 25) AS count;

-- name: members
-- Those with a warning come first, then those whose findings and excused cores and GPUs weigh most.
-- A note on under a twentieth of a member's work is no reason to be named for it.
SELECT
    *,
    count(*) OVER () AS all_rows,
    (SELECT title FROM temp.page_topics AS t
     WHERE t.kind = :kind AND t.owner = :owner AND t.rank = m.rank
       AND (level > 0 OR 20 * t.cost >= coalesce(m.core_hours, 0))) AS title,
    CASE WHEN 4 * excused_cost >= core_hours + 20 * coalesce(gpu_hours, 0) THEN (
        SELECT title FROM temp.page_excused AS e
        WHERE e.user = part AND e.owner = :owner
        ORDER BY e.cost DESC
    ) END AS excuse
FROM (
    SELECT
        part AS user,
        u.*,
        (SELECT sum(hours) FROM temp.page_hours AS h
         WHERE h.user = part AND h.kind = :kind AND h.owner = :owner AND resource = 'gpu'
           AND class IN ('finding', 'excused')) AS idle_gpu_hours,
        (SELECT total(cost) FROM temp.page_excused AS e WHERE e.user = part AND e.owner = :owner)
            AS excused_cost,
        (SELECT count(*) FROM temp.page_topics AS t
         WHERE t.kind = :kind AND t.owner = :owner AND t.user = part AND level > 0) AS warnings,
        (SELECT total(cost) FROM temp.page_topics AS t
         WHERE t.kind = :kind AND t.owner = :owner AND t.user = part) AS cost,
        (SELECT money(sum(price)) FROM temp.page_topics AS t
         WHERE t.kind = :kind AND t.owner = :owner AND t.user = part) AS price_words,
        (SELECT min(rank) FROM temp.page_topics AS t
         WHERE t.kind = :kind AND t.owner = :owner AND t.user = part AND rank <= 40) AS rank
    FROM temp.page_usage AS u
    WHERE kind = 'member' AND owner = :owner
) AS m
ORDER BY warnings > 0 DESC, cost + CASE WHEN excuse IS NULL THEN 0 ELSE excused_cost END DESC,
    idle_core_hours DESC, part
LIMIT 500;

-- name: unchecked
SELECT title FROM temp.page_unchecked WHERE kind = :kind AND owner = :owner ORDER BY title;

-- name: year
SELECT 'plot/months.gp' AS plot_script
WHERE EXISTS (SELECT 1 FROM temp.page_months WHERE group_name = :owner);

-- name: months
-- The last twelve, but for those before the first record of any group.
WITH RECURSIVE
span AS (
    SELECT min(month_time) AS first_time,
        CASE WHEN :undated THEN max(month_time) ELSE month_start(:period_end - 1, 0) END AS last_time
    FROM temp.page_months
),
months (month_time, back) AS (
    SELECT last_time, 0 FROM span
    UNION ALL
    SELECT month_start(month_time, -1), back + 1 FROM months, span
    WHERE back < 11 AND month_time > first_time
)
SELECT
    back,
    substr(local_date(months.month_time), 1, 7) AS month,
    coalesce(jobs, 0) AS jobs,
    coalesce(core_hours, 0) AS core_hours,
    coalesce(gpu_hours, 0) AS gpu_hours,
    coalesce(price, 0) AS price,
    money(price) AS price_words
FROM months
LEFT JOIN temp.page_months AS m ON group_name = :owner AND m.month_time = months.month_time
ORDER BY back DESC;
