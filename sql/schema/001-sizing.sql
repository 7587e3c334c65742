-- Monthly histograms of memory and time, so that sizing need not read half a year of runs. They
-- can be deleted at any time, and are made again.

CREATE TABLE sizing_months (
    start_time INTEGER PRIMARY KEY,
    end_time INTEGER NOT NULL,
    basis TEXT NOT NULL -- the tallies are valid while the runs and the settings give the same text
);

CREATE TABLE sizing_tallies (
    start_time INTEGER NOT NULL,
    owner TEXT NOT NULL, -- a cluster and a user
    tallies BLOB NOT NULL, -- one for each workload, packed as in analyze/sizing/tally.c
    UNIQUE (start_time, owner)
);
