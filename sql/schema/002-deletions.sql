-- What `prune` has removed, so that loading the same records again does not bring it back.

-- From the first to the last of a cluster's jobs that were removed for their age.
CREATE TABLE pruned_spans (
    cluster TEXT PRIMARY KEY,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL
) WITHOUT ROWID;

-- Schema 1 shows a prune only by days that once had jobs.
INSERT INTO pruned_spans (cluster, first_time, last_time)
SELECT DISTINCT cluster, first_time, last_time
FROM origins,
    (SELECT min(day) * 86400 AS first_time FROM end_days),
    (SELECT min(end_time) - 1 AS last_time FROM runs)
WHERE first_time / 86400 < (last_time + 1) / 86400;

-- Users who have left, and the groups, accounts and queues that were theirs alone and had their name.
CREATE TABLE removed_names (
    hash INTEGER PRIMARY KEY, -- of the kind of name, and the name
    alias TEXT NOT NULL,
    time INTEGER NOT NULL -- later records are of a new user, or of one who has come back
);
