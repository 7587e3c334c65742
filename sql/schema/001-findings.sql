-- What `analyze` and `run` keep.

-- The findings of the kept analyses that no overlapping one has replaced.
CREATE TABLE kept_findings (
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    evidence TEXT NOT NULL,
    period_start INTEGER, -- both are NULL if the period is all
    period_end INTEGER,
    cluster TEXT,
    user TEXT,
    workload TEXT,
    path TEXT,
    jobs INTEGER,
    summary TEXT NOT NULL,
    fix TEXT,
    advised_cores INTEGER,
    advised_mem_bytes INTEGER,
    advised_wall_s INTEGER
);

CREATE VIEW findings AS
SELECT
    rule, severity, evidence, period_start, period_end, cluster, user, workload, path, jobs,
    summary, fix, advised_cores, advised_mem_bytes, advised_wall_s
FROM kept_findings;

-- The periods that were analyzed, and for whom: a NULL cluster or user means all of them.
CREATE TABLE past_periods (
    period_start INTEGER NOT NULL,
    period_end INTEGER NOT NULL,
    cluster TEXT,
    user TEXT
);

-- A row wherever a rule fired in one of those periods. Work is in CPU hours, or in core-hours
-- where those are unknown.
CREATE TABLE past_totals (
    period_start INTEGER NOT NULL,
    period_end INTEGER NOT NULL,
    cluster TEXT,
    user TEXT,
    rule TEXT NOT NULL,
    severity TEXT NOT NULL,
    harm REAL NOT NULL,
    judged REAL NOT NULL,
    user_work REAL,
    stem TEXT, -- of the worst workload's name
    stem_work REAL -- of all the user's jobs with that stem
);

CREATE INDEX past_totals_by_user ON past_totals (user, rule, period_end);

CREATE TABLE acknowledgements (
    user TEXT NOT NULL,
    rule TEXT NOT NULL,
    until_time INTEGER NOT NULL,
    PRIMARY KEY (user, rule)
) WITHOUT ROWID;
