-- The tables that the pages' statements share. A page is a `kind` (cluster, user or group) and an
-- `owner` (NULL for the cluster). No row of a user's or group's page is another's, or for admins.

-- name: add_prices
-- Reads day_usage (core/totals.h) of the period.
DROP TABLE IF EXISTS temp.page_prices;
CREATE TEMP TABLE page_prices AS
SELECT cluster, user, group_name,
    sum(cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours)) AS price
FROM temp.day_usage
WHERE :is_wanted
GROUP BY user, group_name, cluster;
CREATE INDEX temp.page_prices_by_member ON page_prices (user, group_name, cluster);

-- name: add_months
-- Reads day_usage of the year up to the period's end.
DROP TABLE IF EXISTS temp.page_months;
CREATE TEMP TABLE page_months AS
SELECT group_name, month_start(day_time, 0) AS month_time, sum(jobs) AS jobs,
    sum(core_hours) AS core_hours, sum(gpu_hours) AS gpu_hours, sum(price) AS price
FROM (
    SELECT group_name, day_time, sum(jobs) AS jobs, sum(core_hours) AS core_hours,
        sum(gpu_hours) AS gpu_hours,
        sum(cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours)) AS price
    FROM temp.day_usage
    WHERE :is_wanted AND day_time IS NOT NULL AND group_name IS NOT NULL
    GROUP BY day_time, group_name
)
GROUP BY 1, 2;
CREATE INDEX temp.page_months_by_group ON page_months (group_name, month_time);

-- name: create
DROP TABLE IF EXISTS temp.page_calendar;
DROP TABLE IF EXISTS temp.page_kinds;
DROP TABLE IF EXISTS temp.page_periods;
DROP TABLE IF EXISTS temp.page_comparisons;
DROP TABLE IF EXISTS temp.page_resources;
DROP TABLE IF EXISTS temp.page_members;
DROP TABLE IF EXISTS temp.page_findings;
DROP TABLE IF EXISTS temp.page_topics;
DROP TABLE IF EXISTS temp.page_shown;
DROP TABLE IF EXISTS temp.page_node_failures;
DROP TABLE IF EXISTS temp.page_usage;
DROP TABLE IF EXISTS temp.page_owners;
DROP TABLE IF EXISTS temp.page_verdicts;
DROP TABLE IF EXISTS temp.page_unchecked;

-- The plots over time have a bar for each bucket of days.
CREATE TEMP TABLE page_calendar (first_day INTEGER, bucket_days INTEGER, buckets INTEGER);

CREATE TEMP TABLE page_kinds AS
SELECT 'cluster' AS kind UNION ALL SELECT 'user' UNION ALL SELECT 'group';

-- The names of the earlier periods, which are slow to make.
CREATE TEMP TABLE page_periods AS
SELECT period_start, period_end, period_words(period_start, period_end) AS period_words
FROM (SELECT DISTINCT period_start, period_end FROM temp.earlier_periods);

-- The last of them for everyone, and for each user who was analyzed alone. It decides what is new.
CREATE TEMP TABLE page_comparisons AS
SELECT user, max(period_end) AS period_end, period_words
FROM temp.earlier_periods
JOIN page_periods USING (period_start, period_end)
WHERE cluster IS NULL OR cluster IN (SELECT cluster FROM temp.cluster_summary)
GROUP BY user;

CREATE TEMP TABLE page_resources (resource, place, title, noun, amount, unit);
INSERT INTO page_resources VALUES
    ('cpu', 1, 'Cores', 'cores', 'Cores', 'core-hours'),
    ('gpu', 2, 'GPUs', 'GPUs', 'GPUs', 'GPU-hours'),
    ('memory', 3, 'Memory', 'memory', 'GiB', 'GiB-hours');

-- Which rows of member_summary a page covers.
CREATE TEMP TABLE page_members AS
SELECT
    kind,
    CASE kind WHEN 'user' THEN user WHEN 'group' THEN group_name END AS owner,
    m.rowid AS member,
    cluster,
    user
FROM temp.member_summary AS m
CROSS JOIN temp.page_kinds
WHERE kind = 'cluster' OR owner IS NOT NULL;
CREATE INDEX temp.page_members_by_page ON page_members (kind, owner);

-- Which findings a page covers. In the report of one cluster, a finding that names no cluster must
-- be about nobody, or about one of this cluster's users.
CREATE TEMP TABLE page_findings AS
SELECT
    kind,
    CASE kind WHEN 'user' THEN f.user WHEN 'group' THEN f.group_name END AS owner,
    f.rowid AS finding,
    f.cluster, f.user, rule, audience, evidence, harm, harm_unit, cost, price,
    CASE severity WHEN 'critical' THEN 2 WHEN 'warning' THEN 1 ELSE 0 END AS level,
    workload IS NULL AND path IS NULL AS is_remainder,
    kind = 'user' AND fix_kind = 'request' AND workload IN temp.pipeline_workloads AS is_in_pipeline,
    CASE WHEN f.user IS NULL THEN path END AS subject
FROM temp.selection AS s
CROSS JOIN temp.findings AS f
CROSS JOIN temp.page_kinds
WHERE (kind = 'cluster' OR audience = 'user' AND f.user IS NOT NULL AND owner IS NOT NULL)
  AND (s.cluster IS NULL OR f.cluster = s.cluster
       OR f.cluster IS NULL AND (f.user IS NULL OR f.user IN (SELECT user FROM temp.user_summary)));
CREATE INDEX temp.page_findings_by_topic ON page_findings (kind, owner, user, rule);

-- A topic is what a page says about one cluster, user and rule; or, where there is no user, about one
-- `subject` such as a node. Its `rank` is its place on the page.
CREATE TEMP TABLE page_topics AS
SELECT
    t.*,
    row_number() OVER (
        PARTITION BY kind, owner
        ORDER BY level > 0 DESC, s.acknowledged_until_time IS NULL DESC, level DESC, cost DESC,
            t.user, t.rule
    ) AS rank,
    CASE level WHEN 2 THEN 'critical' WHEN 1 THEN 'warning' ELSE 'note' END AS severity,
    r.title,
    s.standing,
    s.periods,
    s.since_time AS since_date,
    s.is_improved,
    level = 0 AND s.earlier_severity <> 'note' AND NOT s.has_gone_blind AND NOT s.has_moved
        AS has_eased,
    -- A standing covers all of a user's work, of which a group or a subject is only a part.
    CASE WHEN kind <> 'group' AND subject IS NULL THEN CASE t.harm_unit
        WHEN 'GiB' THEN human_bytes(s.earlier_harm * (1 << 30)) ELSE s.earlier_harm END
    END AS earlier_harm,
    -- Sizes are written as the findings' sentences write them.
    CASE t.harm_unit WHEN 'GiB' THEN human_bytes(t.harm * (1 << 30)) END AS harm_size,
    (SELECT period_words FROM temp.page_periods
     WHERE period_start = s.earlier_start AND period_end = s.earlier_end) AS earlier_words,
    s.acknowledged_until_time - 1 AS acknowledged_date,
    level > 0 AND s.acknowledged_until_time IS NULL AS is_pressing,
    t.audience = 'admin' AS is_admin_only
FROM (
    SELECT
        kind, owner, cluster, user, subject, rule, audience, harm_unit,
        max(level) AS level,
        min(evidence) = 'estimated' AS is_estimated,
        count(*) AS findings,
        count(*) > 1 AS has_several,
        sum(harm) AS harm,
        sum(cost) AS cost,
        sum(price) AS price,
        money(sum(price)) AS price_words
    FROM page_findings
    GROUP BY kind, owner, user, rule, cluster, subject, audience, harm_unit
) AS t
JOIN temp.rules AS r USING (rule)
LEFT JOIN temp.standings AS s ON s.user IS t.user AND s.rule = t.rule AND s.cluster IS t.cluster;
CREATE INDEX temp.page_topics_by_page ON page_topics (kind, owner, rank);
CREATE INDEX temp.page_topics_by_user ON page_topics (kind, owner, user);

-- The findings that a page shows of each topic, worst first. Where several have one fix, it stands
-- under the first, whose topic is `fix_topic`. On a user's page a pipeline's file stands for the
-- fixes of its processes' requests.
CREATE TEMP TABLE page_shown AS
SELECT
    topic, turn, finding, is_in_pipeline,
    first_value(topic) OVER same_fix AS fix_topic,
    row_number() OVER same_fix = 1 AS gives_fix
FROM (
    SELECT
        t.rowid AS topic, t.kind, t.owner, t.user, t.rank, p.finding, p.is_in_pipeline,
        row_number() OVER (
            PARTITION BY t.rowid ORDER BY p.is_remainder, p.level DESC, p.cost DESC, p.finding
        ) AS turn
    FROM page_topics AS t
    CROSS JOIN page_findings AS p
        ON p.kind = t.kind AND p.owner IS t.owner AND p.user IS t.user AND p.rule = t.rule
        AND p.cluster IS t.cluster AND p.subject IS t.subject AND p.audience = t.audience
        AND p.harm_unit = t.harm_unit
) AS ranked
CROSS JOIN temp.findings AS f ON f.rowid = ranked.finding
WHERE turn <= CASE kind WHEN 'cluster' THEN 1 ELSE 5 END
WINDOW same_fix AS (PARTITION BY kind, owner, ranked.user, is_in_pipeline, f.fix ORDER BY rank, turn);
CREATE INDEX temp.page_shown_by_topic ON page_shown (topic, turn);

-- The users and groups that have a page, and its folder. The removed (core/removed.h) have none.
CREATE TEMP TABLE page_owners AS
SELECT kind, owner, page_name(owner) AS page
FROM (SELECT kind, owner FROM page_members UNION SELECT kind, owner FROM page_topics)
WHERE owner NOT GLOB '(removed *)';
CREATE INDEX temp.page_owners_by_name ON page_owners (kind, owner);

-- The rules that speak to users and lack some evidence where a page's jobs ran. One that found
-- something there has not been blind to it.
CREATE TEMP TABLE page_unchecked (
    kind, owner, title TEXT, rule TEXT, PRIMARY KEY (kind, owner, title, rule)
) WITHOUT ROWID;
INSERT OR IGNORE INTO page_unchecked
SELECT kind, owner, title, rule
FROM (
    SELECT kind, owner, cluster FROM page_members WHERE kind <> 'cluster'
    UNION SELECT kind, owner, NULL FROM page_topics WHERE kind <> 'cluster'
) AS m
CROSS JOIN (
    SELECT DISTINCT cluster, rule, title FROM temp.blind_rules JOIN temp.rules USING (rule)
    WHERE audience = 'user'
) AS b ON b.cluster IS NULL OR b.cluster = m.cluster
WHERE NOT EXISTS (
    SELECT 1 FROM page_topics AS t WHERE t.kind = m.kind AND t.owner = m.owner AND t.rule = b.rule);

-- What each page's findings come to, and how many of the rules that speak to users had any of its
-- work to judge. Those in page_unchecked are not among them.
CREATE TEMP TABLE page_verdicts AS
SELECT
    o.kind, o.owner,
    total(level > 0) AS warnings,
    total(is_pressing) AS pressing,
    counted(total(is_pressing), 'warning') AS pressing_words,
    total(is_pressing AND level = 2) AS critical,
    total(is_pressing AND standing = 'new') AS new,
    total(level > 0 AND NOT is_pressing) AS acknowledged,
    count(DISTINCT CASE WHEN is_pressing THEN user END) AS pressed_users,
    total(level = 0) AS notes,
    count(rank) AS topics,
    money(sum(price)) AS price_words,
    j.judging_rules
FROM (SELECT kind, owner FROM page_owners UNION ALL SELECT 'cluster', NULL) AS o
LEFT JOIN (
    SELECT kind, owner, count(*) AS judging_rules
    FROM (
        SELECT DISTINCT kind, owner, rule
        FROM page_members AS m
        CROSS JOIN temp.rule_totals AS r ON r.user = m.user AND coalesce(r.cluster = m.cluster, 1)
        WHERE kind <> 'cluster' AND (judged > 0 OR severity IS NOT NULL)
          AND rule IN (SELECT rule FROM temp.rules WHERE audience = 'user')
        EXCEPT SELECT kind, owner, rule FROM page_unchecked
    )
    GROUP BY kind, owner
) AS j ON j.kind = o.kind AND j.owner = o.owner
LEFT JOIN page_topics AS t ON t.kind = o.kind AND t.owner IS o.owner
GROUP BY o.kind, o.owner;
CREATE INDEX temp.page_verdicts_by_page ON page_verdicts (kind, owner);

-- Jobs whose node went down, which the summaries count neither as completed nor as failed.
CREATE TEMP TABLE page_node_failures AS
SELECT w.cluster, w.user, w.group_name, count(*) AS jobs
FROM temp.workload_shares AS w
CROSS JOIN measured_runs AS r ON r.workload_id = w.id
WHERE w.jobs > w.completed_jobs + w.failed_jobs + w.cancelled_jobs + w.timeout_jobs + w.out_of_memory_jobs
  AND r.state = state('node_fail')
GROUP BY w.user, w.group_name, w.cluster;
CREATE INDEX temp.page_node_failures_by_member ON page_node_failures (user, group_name, cluster);

-- The totals of each page, and as further kinds those of each group's `member` and of each cluster
-- (`site`), which are named by `part`. Use beyond a job's grant is kept apart as excess, so that it
-- cannot hide another job's waste.
CREATE TEMP TABLE page_usage AS
SELECT
    kind, owner, part,
    sum(jobs) AS jobs,
    money(sum((
        SELECT price FROM temp.page_prices AS p
        WHERE p.user IS m.user AND p.group_name IS m.group_name AND p.cluster = m.cluster
    ))) AS use_price_words,
    count(DISTINCT user) AS user_count,
    replace(group_concat(DISTINCT cluster), ',', ', ') AS cluster_names,
    count(DISTINCT cluster) > 1 AS has_clusters,
    nullif(sum(core_hours), 0) AS core_hours,
    nullif(sum(gpu_hours), 0) AS gpu_hours,
    sum(idle_core_hours) AS idle_core_hours,
    round(100 - 100 * sum(idle_core_hours) / sum(measured_core_hours)) AS cpu_pct,
    sum(cpu_hours + idle_core_hours - measured_core_hours) AS excess_core_hours,
    sum(cpu_hours + idle_core_hours) > 1.1 * sum(measured_core_hours) AS is_overloaded,
    CASE WHEN sum(measured_core_hours) < 0.95 * sum(core_hours)
        THEN max(1, round(100 * sum(measured_core_hours) / sum(core_hours))) END AS measured_pct,
    round(100 * sum(mem_used_gib_hours) / sum(mem_reserved_gib_hours)) AS memory_pct,
    sum(mem_reserved_gib_hours) AS mem_reserved_gib_hours,
    sum(mem_idle_gib_hours) AS mem_idle_gib_hours,
    sum(killed_core_hours) AS killed_core_hours,
    CASE WHEN sum(completed_jobs + failed_jobs) > 0 THEN sum(failed_jobs) END AS failed_jobs,
    sum((
        SELECT jobs FROM temp.page_node_failures AS n
        WHERE n.user IS m.user AND n.group_name IS m.group_name AND n.cluster = m.cluster
    )) AS node_fail_jobs,
    round(100.0 * sum(completed_jobs) / sum(jobs)) AS completed_pct,
    sum(measured_core_hours) > 0 AS knows_cpu,
    sum(mem_reserved_gib_hours) > 0 AS knows_memory,
    sum(completed_jobs + failed_jobs) > 0 AS knows_states,
    sum(core_hours) - total(measured_core_hours) > 0.005 * sum(core_hours) AS has_unmeasured
FROM (
    SELECT kind, owner, NULL AS part, member FROM page_members
    UNION ALL
    SELECT 'member', owner, user, member FROM page_members WHERE kind = 'group'
    UNION ALL
    SELECT 'site', NULL, cluster, member FROM page_members WHERE kind = 'cluster'
)
CROSS JOIN temp.member_summary AS m ON m.rowid = member
GROUP BY kind, owner, part;
CREATE INDEX temp.page_usage_by_page ON page_usage (kind, owner);

-- name: fill_calendar
INSERT INTO temp.page_calendar
SELECT first_day, bucket_days, (days + bucket_days - 1) / bucket_days
FROM (
    SELECT *, CASE WHEN days <= 93 THEN 1 ELSE 7 * ((days + 650) / 651) END AS bucket_days
    FROM (
        SELECT first_day, (last_day - first_day + 43200) / 86400 + 1 AS days
        FROM (
            SELECT
                coalesce(:first_day, min(day_time)) AS first_day,
                coalesce(:last_day, max(day_time)) AS last_day
            FROM temp.day_summary)));
