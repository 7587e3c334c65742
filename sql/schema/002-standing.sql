-- Why the rule could not see everything in that period, a reason on each line. A finding that goes
-- away when a new reason comes is not taken for fixed.
ALTER TABLE past_totals ADD COLUMN blind_reasons TEXT;
