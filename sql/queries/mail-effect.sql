-- summary: whether the users who got a digest did better afterwards, rule by rule
-- needs: standings
SELECT
    m.name AS user,
    t.cluster,
    f.rule,
    m.attempt_time AS mailed_time,
    CASE
        WHEN m.period_end > :period_start + (:period_end - :period_start) / 4 OR :undated
        THEN 'too early'
        WHEN t.is_improved THEN 'improved'
        -- What is left of the harm may be that of the very days which the digest was about.
        WHEN m.period_end > :period_start THEN 'too early'
        WHEN t.present_severity IS NOT NULL OR t.has_moved THEN 'not improved'
        ELSE 'inactive'
    END AS outcome,
    round(t.harm, 1) AS harm_before,
    round(t.present_harm, 1) AS harm_after,
    r.harm_unit
FROM mailings AS m
CROSS JOIN mailed_findings AS f ON f.mailing = m.id
CROSS JOIN temp.compared_totals AS t
    ON t.user = m.name AND t.rule = f.rule
    AND t.period_end = m.period_end AND t.period_start = m.period_start
JOIN temp.rules AS r ON r.rule = f.rule
WHERE m.kind = 'user' AND m.state = 'sent' AND t.severity <> 'note'
  AND (:cluster IS NULL OR t.cluster = :cluster)
  AND (:user IS NULL OR t.user = :user)
  AND (:group IS NULL AND :node IS NULL OR t.user IN (SELECT user FROM temp.user_summary))
ORDER BY m.period_end DESC, m.name, f.rule, t.cluster;
