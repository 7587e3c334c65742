-- name: check
-- The state of this very letter; else "cooling" if one like it went out too recently. Another time
-- zone moves a period by up to 26 hours, and it is still the same one; but notices and the admins'
-- digests follow each other by a day.
SELECT coalesce(
    (SELECT state FROM mailings
     WHERE kind = :kind AND name = coalesce(:name, '') AND state <> 'failed'
       AND max(abs(period_start - :period_start), abs(period_end - :period_end)) <= CASE kind
           WHEN 'admins' THEN 12 * 3600
           ELSE min(26 * 3600, (period_end - period_start) / 2)
       END),
    (SELECT 'cooling' FROM mailings
     WHERE kind = :kind AND name = :name AND kind IN ('user', 'group')
       AND state <> 'failed' AND attempt_time > :cooled_time)
) AS state;

-- name: forget_findings
DELETE FROM mailed_findings
WHERE mailing IN (
    SELECT id FROM mailings
    WHERE kind = :kind AND name = coalesce(:name, '')
      AND period_start = :period_start AND period_end = :period_end
);

-- name: claim
INSERT OR REPLACE INTO mailings (kind, name, period_start, period_end, address, state, attempt_time)
VALUES (:kind, coalesce(:name, ''), :period_start, :period_end, :address, 'sending', :now);

-- name: add_finding
INSERT OR IGNORE INTO mailed_findings VALUES (:mailing, :rule);

-- name: settle
UPDATE mailings SET state = :state
WHERE kind = :kind AND name = coalesce(:name, '')
  AND period_start = :period_start AND period_end = :period_end;
