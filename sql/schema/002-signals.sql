-- Lustre's job_stats, and what the roll-up of old samples (analyze/signals/roll_up.h) needs. The
-- partial indexes hold just the rows that still await it.

-- A rolled-up day holds only some of its `snapshots`.
ALTER TABLE nfs_days ADD COLUMN is_rolled_up INTEGER NOT NULL DEFAULT 0;
CREATE INDEX nfs_days_to_roll_up ON nfs_days (day) WHERE NOT is_rolled_up;

ALTER TABLE process_samples ADD COLUMN is_rolled_up INTEGER NOT NULL DEFAULT 0;
CREATE INDEX process_samples_to_roll_up ON process_samples (time) WHERE NOT is_rolled_up;

-- The snapshots of ps that samples were dropped from, so that loading them again adds nothing.
CREATE TABLE thinned_process_snapshots (
    time INTEGER NOT NULL,
    host TEXT NOT NULL,
    PRIMARY KEY (time, host)
) WITHOUT ROWID;

-- A rolled-up row stands for all that the user loaded on the host in one second: its module is
-- empty, and `module_set` says what they were.
ALTER TABLE module_loads ADD COLUMN module_set INTEGER;
CREATE INDEX module_loads_to_roll_up ON module_loads (time_us) WHERE module_set IS NULL;

CREATE TABLE module_sets (
    id INTEGER PRIMARY KEY,
    modules TEXT NOT NULL UNIQUE -- in order, with spaces between
);

CREATE TABLE module_set_members (
    module_set INTEGER NOT NULL,
    module TEXT NOT NULL,
    loads INTEGER NOT NULL,
    PRIMARY KEY (module_set, module)
) WITHOUT ROWID;

-- The UTC days that have rolled-up loads.
CREATE TABLE module_days (day INTEGER PRIMARY KEY);

CREATE TABLE lustre_targets (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE, -- such as scratch-OST0001
    filesystem TEXT NOT NULL,
    cluster TEXT
);

-- Each time that a target's job_stats were read.
CREATE TABLE lustre_listings (
    target INTEGER NOT NULL,
    time INTEGER NOT NULL,
    is_rolled_up INTEGER NOT NULL DEFAULT 0, -- loading it again adds nothing
    PRIMARY KEY (target, time)
) WITHOUT ROWID;

-- The counters of one job id on one target, which run from `start_time`. An idle entry is listed
-- again and again with the same `active_time`.
CREATE TABLE lustre_samples (
    active_time INTEGER NOT NULL,
    target INTEGER NOT NULL,
    job TEXT NOT NULL, -- as the client gave it; may be empty
    start_time INTEGER, -- old servers give none
    first_listed INTEGER NOT NULL,
    last_listed INTEGER NOT NULL,
    ops INTEGER NOT NULL,
    meta_ops INTEGER NOT NULL,
    read_bytes INTEGER NOT NULL,
    write_bytes INTEGER NOT NULL,
    follows INTEGER NOT NULL DEFAULT 0, -- the roll-up dropped samples that led up to this one
    is_rolled_up INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (active_time, target, job)
) WITHOUT ROWID;

CREATE INDEX lustre_samples_to_roll_up ON lustre_samples (active_time) WHERE NOT is_rolled_up;
