-- Evidence from outside the scheduler's accounting. A host is a short name in lower case. A cluster
-- is NULL unless the load named one. A user is a uid, as text, where it had no name.

-- A machine from one boot to the next.
CREATE TABLE nfs_boots (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    boot_id TEXT NOT NULL,
    cluster TEXT,
    UNIQUE (host, boot_id)
);

CREATE TABLE nfs_mounts (
    id INTEGER PRIMARY KEY,
    server TEXT NOT NULL,
    export TEXT NOT NULL,
    path TEXT NOT NULL,
    UNIQUE (server, export, path)
);

-- A host's NFS counters over one UTC day, packed as core/nfs_samples.h describes.
CREATE TABLE nfs_days (
    id INTEGER PRIMARY KEY,
    host TEXT NOT NULL,
    day INTEGER NOT NULL, -- since 1970
    snapshots INTEGER NOT NULL,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL,
    samples BLOB NOT NULL,
    UNIQUE (host, day)
);

-- Load per user, as a file server reported it.
CREATE TABLE nfs_user_loads (
    end_time INTEGER NOT NULL,
    start_time INTEGER NOT NULL,
    user TEXT NOT NULL,
    filesystem TEXT NOT NULL,
    source TEXT NOT NULL,
    cluster TEXT,
    ops INTEGER,
    meta_ops INTEGER,
    read_bytes INTEGER,
    write_bytes INTEGER,
    PRIMARY KEY (end_time, start_time, user, filesystem, source)
) WITHOUT ROWID;

-- Each name under which a user ran a process, once per UTC day.
CREATE TABLE process_names (
    day INTEGER NOT NULL,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    host TEXT NOT NULL, -- empty from process accounting, which names none
    cluster TEXT,
    PRIMARY KEY (day, user, name, host)
) WITHOUT ROWID;

-- Busy or large processes: as ps saw them, or (with an empty host) as they ended.
CREATE TABLE process_samples (
    time INTEGER NOT NULL,
    host TEXT NOT NULL,
    pid INTEGER NOT NULL,
    uid INTEGER NOT NULL,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    cluster TEXT,
    elapsed_s INTEGER NOT NULL,
    cpu_s INTEGER NOT NULL,
    rss_bytes INTEGER,
    PRIMARY KEY (time, host, pid)
) WITHOUT ROWID;

-- sdiag's counters, which run from the controller's start.
CREATE TABLE scheduler_requests (
    time INTEGER NOT NULL,
    all_requests INTEGER NOT NULL, -- of all users; tells apart two snapshots of one second
    user TEXT NOT NULL,
    cluster TEXT,
    requests INTEGER NOT NULL,
    all_queries INTEGER, -- those of all_requests that only ask for information
    PRIMARY KEY (time, all_requests, user)
) WITHOUT ROWID;

CREATE TABLE module_loads (
    user TEXT NOT NULL,
    host TEXT NOT NULL,
    time_us INTEGER NOT NULL,
    module TEXT NOT NULL,
    PRIMARY KEY (user, host, time_us, module)
) WITHOUT ROWID;
