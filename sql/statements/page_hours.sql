-- Where a page's reserved hours went: by resource, then class, then cause, then user.

-- name: create
DROP TABLE IF EXISTS temp.page_hours;
DROP TABLE IF EXISTS temp.page_excused;

-- Hours in a finding that a page may not show are, on that page, excused with no cause.
CREATE TEMP TABLE page_hours AS
SELECT
    kind, owner, resource, user, sum(hours) AS hours,
    CASE WHEN is_secret THEN 'excused' ELSE class END AS class,
    CASE WHEN is_secret THEN '' ELSE coalesce(cause, '') END AS cause
FROM (
    SELECT
        h.*,
        kind <> 'cluster' AND class = 'finding' AND NOT EXISTS (
            SELECT 1 FROM temp.page_topics AS t
            WHERE t.kind = 'user' AND t.owner = h.user AND t.user = h.user AND t.rule = h.cause
        ) AS is_secret
    FROM (
        SELECT kind, CASE kind WHEN 'user' THEN user WHEN 'group' THEN group_name END AS owner, r.*
        FROM temp.reserved_hours AS r
        CROSS JOIN temp.page_kinds
        WHERE hours > 0 AND (kind = 'cluster' OR owner IS NOT NULL)
    ) AS h
)
GROUP BY kind, owner, resource, 6, 7, user;
CREATE INDEX temp.page_hours_by_page ON page_hours (kind, owner, resource, class, cause);
CREATE INDEX temp.page_hours_by_user ON page_hours (user, kind, owner);

-- The idle cores and GPUs of each group's members that are excused, but may be waste all the same.
CREATE TEMP TABLE page_excused AS
SELECT owner, user, title, sum(hours * CASE resource WHEN 'gpu' THEN 20 ELSE 1 END) AS cost
FROM temp.page_hours
JOIN temp.hour_causes USING (cause)
WHERE kind = 'group' AND class = 'excused' AND resource <> 'memory'
  AND cause NOT IN ('headroom', 'not-asked', 'bad-node', 'exempt', 'gpu-job')
GROUP BY user, owner, cause;
CREATE INDEX temp.page_excused_by_member ON page_excused (user, owner);

-- name: resources
-- An all-clear owns up to a large share that was unused or unmeasured. Memory needs more headroom.
SELECT
    *,
    all_hours >= 10 AND unused_hours >= all_hours * CASE resource WHEN 'memory' THEN 0.75 ELSE 0.4 END
        AS is_much_unused,
    unmeasured_hours >= 0.5 * all_hours AS is_much_unmeasured
FROM (
    SELECT
        resource,
        sum(hours) AS all_hours,
        total(hours * (class IN ('finding', 'excused'))) AS unused_hours,
        total(hours * (class = 'unmeasured')) AS unmeasured_hours
    FROM temp.page_hours
    WHERE kind = :kind AND owner IS :owner
    GROUP BY resource
)
JOIN temp.page_resources USING (resource)
ORDER BY place;

-- name: classes
SELECT
    resource, class, :all_hours AS all_hours,
    CASE class
        WHEN 'used' THEN CASE WHEN max(cause) = '' THEN 'Used' ELSE 'Used, at most' END
        WHEN 'finding' THEN 'Unused, in findings'
        WHEN 'excused' THEN 'Unused, excused'
        ELSE 'Not measured'
    END AS title,
    sum(hours) AS hours,
    100 * sum(hours) / :all_hours AS share,
    CASE WHEN sum(hours) < 0.005 * :all_hours THEN '<1%'
        ELSE printf('%.0f%%', 100 * sum(hours) / :all_hours) END AS share_words
FROM temp.page_hours
WHERE kind = :kind AND owner IS :owner AND resource = :resource
GROUP BY class
HAVING sum(hours) >= 0.005
ORDER BY instr('used finding excused unmeasured', class);

-- name: causes
SELECT
    resource, class, h.cause,
    coalesce(r.title, c.title, 'Other') AS title,
    c.explanation,
    sum(hours) AS hours
FROM temp.page_hours AS h
LEFT JOIN temp.rules AS r ON class = 'finding' AND r.rule = h.cause
LEFT JOIN temp.hour_causes AS c ON class <> 'finding' AND c.cause = h.cause
WHERE kind = :kind AND owner IS :owner AND resource = :resource AND class = :class
  AND (class <> 'used' OR h.cause <> '')
GROUP BY h.cause
HAVING sum(hours) >= 0.005 -- less is written as 0
ORDER BY sum(hours) DESC;

-- name: holders
-- The 25 users with the most hours of a cause. The last row also counts the rest.
SELECT
    user, hours,
    (SELECT page FROM temp.page_owners WHERE :kind = 'cluster' AND kind = 'user' AND owner = user)
        AS page,
    CASE WHEN place = 25 THEN users - place END AS other_users,
    rest_hours AS other_hours
FROM (
    SELECT
        user, hours,
        row_number() OVER most_first AS place,
        count(*) OVER () AS users,
        sum(hours) OVER () - sum(hours) OVER most_first AS rest_hours
    FROM temp.page_hours
    WHERE kind = :kind AND owner IS :owner AND resource = :resource AND class = :class
      AND cause = coalesce(:cause, '') AND hours >= 0.005
    WINDOW most_first AS (ORDER BY hours DESC, user)
)
WHERE place <= 25
ORDER BY place;
