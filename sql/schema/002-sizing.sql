-- Weekly histograms of memory and time, so that sizing need not read half a year of runs, and how
-- each week's advice would have fared. All of it can be deleted at any time, and is made again.
-- Schema 1's monthly tallies read runs differently, and go.

DROP TABLE sizing_months;
DROP TABLE sizing_tallies;

CREATE TABLE sizing_weeks (
    start_time INTEGER PRIMARY KEY,
    basis TEXT NOT NULL -- the tallies are valid while the runs and the settings give the same text
);

CREATE TABLE sizing_tallies (
    start_time INTEGER NOT NULL,
    cluster TEXT NOT NULL,
    user TEXT NOT NULL, -- empty where the records name none
    tallies BLOB NOT NULL, -- one for each workload, packed as in analyze/sizing/tally.c
    UNIQUE (start_time, user, cluster)
);

-- See analyze/sizing/brake.h.
CREATE TABLE sizing_trials (
    start_time INTEGER NOT NULL,
    cluster TEXT NOT NULL,
    need INTEGER NOT NULL, -- a Need of analyze/sizing/need.h
    basis TEXT NOT NULL,
    advised_jobs INTEGER NOT NULL,
    killed_jobs INTEGER NOT NULL,
    PRIMARY KEY (start_time, cluster, need)
) WITHOUT ROWID;
