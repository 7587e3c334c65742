-- What the nodes are, and what their GPUs did. A node or host is a short name in lower case. A
-- cluster is NULL unless the file or the load named one.

-- One look at a cluster's nodes. Looks that found the same nodes share the rows below.
CREATE TABLE inventories (
    id INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    cluster TEXT,
    scheduler TEXT NOT NULL,
    node_set INTEGER NOT NULL -- a hash of its rows below
);

CREATE TABLE inventory_nodes (
    node_set INTEGER NOT NULL,
    node TEXT NOT NULL,
    cores INTEGER, -- as the scheduler grants them: Slurm's CPUs, Grid Engine's slots
    mem_bytes INTEGER,
    gpus INTEGER,
    gpu_type TEXT, -- several are joined by commas
    PRIMARY KEY (node_set, node)
) WITHOUT ROWID;

CREATE TABLE inventory_queues (
    node_set INTEGER NOT NULL,
    queue TEXT NOT NULL,
    node TEXT NOT NULL,
    cores INTEGER, -- NULL if the queue may use all of the node's
    PRIMARY KEY (node_set, queue, node)
) WITHOUT ROWID;

-- Stretches of time whose GPU snapshots have all been added to the sums below.
CREATE TABLE gpu_spans (
    host TEXT NOT NULL,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL,
    PRIMARY KEY (host, first_time)
) WITHOUT ROWID;

-- One start of a job on one host, as the snapshots saw it.
CREATE TABLE gpu_stays (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    task INTEGER NOT NULL, -- -1 if there is none
    host TEXT NOT NULL,
    scheduler TEXT NOT NULL,
    schedd TEXT NOT NULL,
    start TEXT NOT NULL, -- any text that differs between two starts
    cluster TEXT,
    samples INTEGER NOT NULL,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL,
    is_new INTEGER NOT NULL, -- its run has not been given these sums yet
    UNIQUE (number, task, host, scheduler, schedd, start)
);

CREATE INDEX new_gpu_stays ON gpu_stays (id) WHERE is_new;

CREATE TABLE gpu_stay_devices (
    stay INTEGER NOT NULL,
    device INTEGER NOT NULL, -- nvidia-smi's index
    use_pct_sum INTEGER NOT NULL, -- over the stay's samples
    mem_peak_bytes INTEGER,
    PRIMARY KEY (stay, device)
) WITHOUT ROWID;

-- What the latest analyses of whole periods learnt of the nodes, so that one user's analysis need not
-- read everyone's runs. These can be deleted at any time. sql/statements/capacity.sql has the columns.
CREATE TABLE kept_surveys (
    id INTEGER PRIMARY KEY,
    basis TEXT NOT NULL -- a survey is valid while the period and its runs give the same text
);

CREATE TABLE kept_node_grants (
    survey INTEGER NOT NULL,
    cluster TEXT NOT NULL,
    queue TEXT,
    node TEXT NOT NULL,
    cores INTEGER,
    mem_bytes INTEGER,
    gpus INTEGER,
    least_cores INTEGER,
    queue_users INTEGER NOT NULL
);

CREATE TABLE kept_node_faults (
    survey INTEGER NOT NULL,
    id INTEGER NOT NULL,
    cluster TEXT NOT NULL,
    node TEXT NOT NULL,
    is_crash INTEGER NOT NULL,
    jobs INTEGER NOT NULL,
    twins TEXT
);

CREATE TABLE kept_bad_node_runs (
    survey INTEGER NOT NULL,
    run INTEGER NOT NULL,
    node TEXT NOT NULL,
    fault INTEGER NOT NULL
);
