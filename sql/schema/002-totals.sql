-- Sums over the runs that ended on each day, kept up as jobs load. They can be deleted at any
-- time: a day that is not here is added up from `runs`.

-- The days whose totals are complete. They are those of the time zone in which they were made, and
-- never overlap.
CREATE TABLE total_days (
    day_time INTEGER PRIMARY KEY,
    end_time INTEGER NOT NULL,
    version INTEGER NOT NULL -- TOTALS_VERSION
);

-- An unknown text is empty. core/totals_sums.h explains the figures.
CREATE TABLE day_totals (
    day_time INTEGER NOT NULL,
    cluster TEXT NOT NULL,
    user TEXT NOT NULL,
    group_name TEXT NOT NULL,
    account TEXT NOT NULL,
    queue TEXT NOT NULL,
    gpu_type TEXT NOT NULL,
    jobs REAL NOT NULL,
    failed_jobs REAL NOT NULL,
    memory_kills REAL NOT NULL,
    core_jobs REAL NOT NULL,
    core_s REAL NOT NULL,
    measured_core_s REAL NOT NULL,
    cpu_ms REAL NOT NULL,
    gpu_jobs REAL NOT NULL,
    gpu_s REAL NOT NULL,
    billing_jobs REAL NOT NULL,
    billing_s REAL NOT NULL,
    mib_s REAL NOT NULL,
    measured_mib_s REAL NOT NULL,
    used_mib_s REAL NOT NULL,
    shared_mib_s REAL NOT NULL,
    PRIMARY KEY (day_time, cluster, user, group_name, account, queue, gpu_type)
) WITHOUT ROWID;
