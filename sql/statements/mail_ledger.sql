-- name: check
-- The state of this very letter; else "cooling" if one like it went out too recently.
SELECT coalesce(
    (SELECT state FROM mailings
     WHERE kind = :kind AND name = coalesce(:name, '')
       AND period_start = :period_start AND period_end = :period_end AND state <> 'failed'),
    (SELECT 'cooling' FROM mailings
     WHERE kind = :kind AND name = :name AND kind IN ('user', 'group')
       AND state <> 'failed' AND attempt_time > :cooled_time)
);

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
