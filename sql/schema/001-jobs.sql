-- Job records. core/job.h gives the meaning of each field and the values of the enums.

-- A space of job numbers: a cluster, or one schedd of an HTCondor pool.
CREATE TABLE origins (
    id INTEGER PRIMARY KEY,
    cluster TEXT NOT NULL,
    scheduler TEXT NOT NULL,
    schedd TEXT NOT NULL,
    has_raw_ids INTEGER NOT NULL DEFAULT 0, -- some of its runs may be numbered by JobIDRaw
    UNIQUE (cluster, scheduler, schedd)
);

-- A user's jobs on one cluster with the same name stem, queue and request.
CREATE TABLE workloads (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE, -- 60 bits of the other columns; the public id is made from it
    cluster TEXT NOT NULL,
    scheduler TEXT NOT NULL,
    user TEXT,
    stem TEXT,
    queue TEXT,
    cores_req INTEGER, -- the cores granted, where the record has no request
    gpus INTEGER,
    mem_req_bytes INTEGER,
    wall_req_s INTEGER
);

-- What many runs share that does not define their workload.
CREATE TABLE contexts (
    id INTEGER PRIMARY KEY,
    hash INTEGER NOT NULL UNIQUE,
    group_name TEXT,
    account TEXT,
    qos TEXT,
    pe TEXT,
    resources TEXT,
    mem_resource TEXT
);

-- Host lists and directories. A text may stand here twice: an index would cost more than that.
CREATE TABLE texts (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    task INTEGER NOT NULL, -- -1 if there is none
    origin INTEGER NOT NULL,
    stamp INTEGER NOT NULL, -- tells apart the runs of one id: see run_stamp
    workload INTEGER NOT NULL,
    context INTEGER NOT NULL,
    state INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    exit_code INTEGER,
    submit_time INTEGER,
    held_s INTEGER, -- from submission until it was eligible to start
    start_time INTEGER,
    end_time INTEGER,
    wall_s INTEGER,
    cpu_ms INTEGER,
    lost_wall_s INTEGER,
    cores INTEGER,
    nodes INTEGER,
    tasks INTEGER,
    mem_peak_bytes INTEGER,
    peak_basis INTEGER NOT NULL,
    io_bytes INTEGER,
    gpu_use_pct INTEGER,
    hosts INTEGER, -- this and the next three are ids of texts
    workdir INTEGER,
    output_dir INTEGER,
    log_dir INTEGER,
    name, -- NULL if it is the workload's stem; an integer if it is that with the integer for "#"
    workdir_rest TEXT, -- where jobs have a directory each, `workdir` is an ancestor and this follows
    provenance INTEGER NOT NULL DEFAULT 0, -- see ingest/jobs/run.h
    UNIQUE (number, task, origin, stamp)
);

CREATE INDEX runs_by_end ON runs (end_time, workload);

-- Records that belong to a run only in the light of other records: Grid Engine's parallel tasks,
-- those with no submit time, and all others with the same job id. The runs of such an id are made
-- afresh from these whenever one arrives, so that the order of loading does not matter.
CREATE TABLE run_parts (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    task INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    workload INTEGER NOT NULL,
    context INTEGER NOT NULL,
    state INTEGER NOT NULL,
    flags INTEGER NOT NULL,
    exit_code INTEGER,
    submit_time INTEGER,
    held_s INTEGER,
    start_time INTEGER,
    end_time INTEGER,
    wall_s INTEGER,
    cpu_ms INTEGER,
    lost_wall_s INTEGER,
    cores INTEGER,
    nodes INTEGER,
    tasks INTEGER,
    mem_peak_bytes INTEGER,
    peak_basis INTEGER NOT NULL,
    io_bytes INTEGER,
    gpu_use_pct INTEGER,
    hosts INTEGER,
    workdir INTEGER,
    output_dir INTEGER,
    log_dir INTEGER,
    name,
    workdir_rest TEXT,
    provenance INTEGER NOT NULL,
    pe_task TEXT NOT NULL, -- empty for a record of the whole job
    UNIQUE (number, task, pe_task, origin, stamp)
);

-- Grows whenever a run that ends on the day is stored, changed or removed.
CREATE TABLE end_days (
    day INTEGER PRIMARY KEY, -- end_time / 86400
    changes INTEGER NOT NULL
);

CREATE VIEW jobs AS
SELECT
    w.cluster,
    w.scheduler,
    r.number || CASE
        WHEN r.task < 0 THEN ''
        WHEN w.scheduler <> 'slurm' THEN '.' || r.task
        WHEN r.flags & (1 << 13) THEN '+' || r.task
        ELSE '_' || r.task
    END AS job_id,
    r.number AS job_number,
    w.user,
    (SELECT group_name FROM contexts WHERE id = r.context) AS group_name,
    (SELECT account FROM contexts WHERE id = r.context) AS account,
    w.queue,
    (SELECT qos FROM contexts WHERE id = r.context) AS qos,
    CASE typeof(r.name)
        WHEN 'integer' THEN replace(w.stem, '#', r.name)
        ELSE coalesce(r.name, w.stem)
    END AS name,
    (SELECT text FROM texts WHERE id = r.hosts) AS hosts,
    (SELECT text FROM texts WHERE id = r.workdir) || coalesce(r.workdir_rest, '') AS workdir,
    printf('w%015x', w.hash) AS workload,
    CASE r.state
        WHEN 1 THEN 'pending'
        WHEN 2 THEN 'running'
        WHEN 3 THEN 'completed'
        WHEN 4 THEN 'failed'
        WHEN 5 THEN 'cancelled'
        WHEN 6 THEN 'timeout'
        WHEN 7 THEN 'out_of_memory'
        WHEN 8 THEN 'requeued'
        WHEN 9 THEN 'preempted'
        WHEN 10 THEN 'node_fail'
    END AS state,
    r.exit_code,
    r.submit_time,
    r.start_time,
    r.end_time,
    r.wall_s,
    w.wall_req_s,
    r.cpu_ms / 1000.0 AS cpu_s,
    r.cpu_ms / 1000.0 / nullif(r.wall_s, 0) AS load,
    coalesce(r.cores, w.cores_req) AS cores,
    r.nodes,
    w.gpus,
    w.mem_req_bytes,
    r.mem_peak_bytes,
    r.io_bytes,
    w.cores_req,
    max(r.start_time - r.submit_time - coalesce(r.held_s, 0), 0) AS wait_s,
    r.gpu_use_pct,
    (SELECT nullif(schedd, '') FROM origins WHERE id = r.origin) AS schedd
FROM runs AS r
JOIN workloads AS w ON w.id = r.workload;
