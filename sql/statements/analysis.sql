-- What an analysis leaves behind. A "job" here is a run that ended in the period. NULL is unknown,
-- and any cluster may lack user names. A job's group is its account if [site] group_by says so or
-- if it has no Unix group.
--
-- core_hours are those granted. CPU time is known for measured_core_hours of them: cpu_hours is
-- what those jobs used and idle_core_hours what they left. Likewise mem_reserved_gib_hours and
-- mem_used_gib_hours (peak x run time) cover the jobs whose request and peak are both known, and
-- mem_idle_gib_hours is what they left. What is left is counted job by job, so that one job's excess
-- hides no other's waste. killed_core_hours were lost to kills for time or memory; a session or a chain
-- of jobs loses nothing at its time limit.

-- name: begin
-- Takes no write lock: only TEMP tables are written.
BEGIN DEFERRED;

-- name: create
CREATE TEMP TABLE IF NOT EXISTS cluster_summary (
    cluster TEXT NOT NULL,
    scheduler TEXT NOT NULL,
    -- These describe the whole cluster in the period, whatever user, group or node is selected.
    -- Each has_ column is 1 if the cluster's records hold that fact.
    jobs INTEGER NOT NULL,
    has_user INTEGER,
    has_name INTEGER,
    has_queue INTEGER,
    has_submit INTEGER,
    has_wait INTEGER,
    has_wall INTEGER,
    has_time_request INTEGER,
    has_cores INTEGER,
    has_cpu INTEGER,
    has_mem_request INTEGER,
    has_mem_peak INTEGER,
    has_gpus INTEGER,
    has_gpu_use INTEGER,
    has_io INTEGER,
    has_workdir INTEGER,
    confines_cpus INTEGER, -- jobs run right up to their cores and never past them
    pe TEXT, -- this and the rest: from the configuration, else what jobs use most
    mem_resource TEXT,
    production_queue TEXT,
    requeue_queue TEXT,
    local_scratch TEXT,
    overcounts_gpus INTEGER -- counted for each slot, some job's GPUs are more than any node has
);

-- The columns of the views workload_summary, with a row for each workload, and workload_shares, with
-- one for each workload and group. Those differ only where a workload ran under several groups. This
-- table stays empty: the rows are in memory, as summarized_workloads.
CREATE TEMP TABLE IF NOT EXISTS workload_columns (
    id INTEGER PRIMARY KEY, -- of the table workloads; negative for one of several shares
    is_whole INTEGER NOT NULL,
    is_share INTEGER NOT NULL,
    workload TEXT NOT NULL, -- the public id
    cluster TEXT NOT NULL,
    scheduler TEXT NOT NULL,
    user TEXT,
    name TEXT, -- the stem of its jobs' names
    queue TEXT,
    queue_kind TEXT NOT NULL, -- gpu, test, requeue or production
    cores_req INTEGER,
    gpus INTEGER,
    mem_req_bytes INTEGER,
    wall_req_s INTEGER,
    mem_is_default INTEGER NOT NULL, -- the user never chose this request
    time_is_default INTEGER NOT NULL,

    -- As most of its jobs have them.
    group_name TEXT,
    account TEXT,
    qos TEXT,
    pe TEXT,
    resources TEXT,
    mem_resource TEXT,
    gpu_type TEXT,

    -- Of its latest job. The directories are ids of the table texts.
    last_run INTEGER NOT NULL, -- id of the table runs
    last_job_id TEXT NOT NULL,
    last_end_time INTEGER,
    workdir INTEGER, -- the views add output_dir and log_dir

    cores INTEGER, -- the most that a job was granted; likewise nodes and tasks
    nodes INTEGER,
    tasks INTEGER,
    least_cores INTEGER, -- the fewest that a job was granted; likewise least_nodes
    least_nodes INTEGER,
    queue_fewest_cores INTEGER, -- that anyone asks for in its queue, if that has many users
    flags INTEGER NOT NULL, -- the JobFlags of core/job.h that any of its jobs has
    is_batch INTEGER NOT NULL, -- neither interactive nor run on the access point
    is_session INTEGER NOT NULL, -- interactive, by its records or its name

    jobs INTEGER NOT NULL,
    user_jobs INTEGER NOT NULL, -- of all this user's workloads on the cluster
    started_jobs INTEGER NOT NULL,
    completed_jobs INTEGER NOT NULL,
    failed_jobs INTEGER NOT NULL, -- but for those on a bad node
    bad_node_jobs INTEGER NOT NULL, -- failed or were killed on one
    unsuccessful_jobs INTEGER NOT NULL, -- failed, or some start was killed for time or memory
    cancelled_jobs INTEGER NOT NULL,
    timeout_jobs INTEGER NOT NULL,
    out_of_memory_jobs INTEGER NOT NULL,
    peak_running INTEGER, -- jobs at once

    core_hours REAL NOT NULL,
    measured_core_hours REAL,
    cpu_hours REAL,
    idle_core_hours REAL,
    mem_reserved_gib_hours REAL,
    mem_used_gib_hours REAL,
    mem_idle_gib_hours REAL,
    killed_core_hours REAL NOT NULL,
    gpu_hours REAL,
    io_bytes INTEGER,

    -- Run times are of the jobs that started; loads are of those long enough to be sampled.
    wall_min_s INTEGER,
    wall_p50_s INTEGER,
    wall_p90_s INTEGER,
    wall_max_s INTEGER,
    wait_p50_s INTEGER,
    load_min REAL,
    load_p50 REAL,
    load_p90 REAL,
    load_high REAL, -- the highest, but for one run in fifty
    load_max REAL,
    mem_peak_p50_bytes INTEGER,
    mem_peak_p90_bytes INTEGER,
    mem_peak_max_bytes INTEGER,

    -- Evidence for the rules, with innocent causes set aside.
    sampled_jobs INTEGER NOT NULL, -- have a load, and ran long enough
    sampled_core_hours REAL NOT NULL,
    cpu_judged_jobs INTEGER NOT NULL, -- whose low load would count
    cpu_judged_core_hours REAL NOT NULL,
    has_overloaded_namesake INTEGER NOT NULL, -- some job of this name passed its cores
    mem_killed_jobs INTEGER NOT NULL,
    mem_killed_core_hours REAL NOT NULL,
    mem_judged_jobs INTEGER NOT NULL, -- completed, sampled, and with a bound on their peak
    mem_judged_gib_hours REAL NOT NULL,
    mem_needed_bytes INTEGER, -- the most that any job can have held, or a namesake was killed at
    mem_resident_max_bytes INTEGER, -- the highest peak as recorded, address space aside
    time_killed_jobs INTEGER NOT NULL,
    time_killed_core_hours REAL NOT NULL,
    chained_jobs INTEGER NOT NULL, -- killed for time, with another waiting to take over
    is_chain INTEGER NOT NULL, -- at least two were, and half of those killed for time
    completed_core_hours REAL NOT NULL,
    failed_core_hours REAL NOT NULL,
    gpu_judged_hours REAL NOT NULL,

    -- The standard counts: runs past the thresholds that summary/thresholds names. For thresholds
    -- of its own, a rule reads measured_runs.
    overloaded_jobs INTEGER NOT NULL,
    overloaded_load REAL, -- their median
    excess_core_hours REAL NOT NULL,
    underloaded_jobs INTEGER NOT NULL,
    underloaded_load REAL, -- their mean
    underloaded_core_hours REAL NOT NULL, -- what they left idle
    mem_exceeded_jobs INTEGER NOT NULL, -- not killed, but over their request
    mem_exceeded_gib_hours REAL NOT NULL,
    short_jobs INTEGER NOT NULL,
    very_short_jobs INTEGER NOT NULL,
    short_wall_s REAL, -- their mean
    gpu_idle_jobs INTEGER NOT NULL,
    gpu_idle_hours REAL NOT NULL,

    -- NULL where no change is safe to advise. Each basis is one sentence for the user.
    advised_cores INTEGER,
    advised_mem_bytes INTEGER, -- for the whole job
    advised_wall_s INTEGER,
    cores_reason TEXT, -- the views make cores_basis from it
    mem_basis TEXT,
    wall_basis TEXT,
    fewer_cores INTEGER, -- that would be safe, even if the standard counts do not call for them
    later_mem_bytes INTEGER, -- what later runs of this name, or a process's other tasks, used; or 0
    later_wall_s INTEGER,

    -- For an engine that retries: what to ask for at the first, the second and the last try.
    first_try_mem_bytes INTEGER,
    retry_mem_bytes INTEGER,
    last_try_mem_bytes INTEGER,
    retries_as_planned INTEGER NOT NULL -- its few kills for memory were all retried with more
);
CREATE TEMP VIEW IF NOT EXISTS workload_rows AS
SELECT
    *,
    (SELECT output_dir FROM main.runs WHERE runs.id = last_run) AS output_dir,
    (SELECT log_dir FROM main.runs WHERE runs.id = last_run) AS log_dir,
    CASE WHEN advised_cores IS NOT NULL THEN
        'Ask for ' || counted(advised_cores, 'core') || ': ' || CASE cores_reason
            WHEN 'load' THEN 'that covers the busier runs'' load of ' || human_number(load_p90) || '.'
            WHEN 'fewer' THEN 'that covers a load of ' || human_number(load_high) || '.'
            ELSE CASE cores_reason WHEN 'node' THEN 'no node of this queue has more.'
                    ELSE 'that is the most that this site allows.' END
                || ' Set the program''s number of threads to match, and check that the time limit '
                || 'is still enough.'
        END
    END AS cores_basis
FROM summarized_workloads;
CREATE TEMP VIEW IF NOT EXISTS workload_summary AS SELECT * FROM workload_rows WHERE is_whole;
CREATE TEMP VIEW IF NOT EXISTS workload_shares AS SELECT * FROM workload_rows WHERE is_share;

-- One row per cluster and user.
CREATE TEMP TABLE IF NOT EXISTS user_summary (
    cluster TEXT NOT NULL,
    scheduler TEXT NOT NULL,
    user TEXT,
    group_name TEXT, -- this and the next two: of the user's workload with the most jobs
    queue TEXT,
    qos TEXT,
    workloads INTEGER NOT NULL,
    jobs INTEGER NOT NULL,
    completed_jobs INTEGER NOT NULL,
    failed_jobs INTEGER NOT NULL, -- failed, or killed for time or memory
    core_hours REAL NOT NULL,
    measured_core_hours REAL,
    cpu_hours REAL,
    idle_core_hours REAL,
    mem_reserved_gib_hours REAL,
    mem_used_gib_hours REAL,
    mem_idle_gib_hours REAL,
    killed_core_hours REAL NOT NULL,
    gpu_hours REAL,
    io_bytes INTEGER,
    started_jobs INTEGER NOT NULL, -- this and the next five: the sums of its workloads'
    sampled_core_hours REAL NOT NULL,
    cpu_judged_core_hours REAL NOT NULL,
    mem_judged_gib_hours REAL NOT NULL,
    gpu_judged_hours REAL NOT NULL,
    completed_core_hours REAL NOT NULL,
    session_core_hours REAL NOT NULL,
    cpu_efficiency_pct REAL, -- over 100 if the jobs took more than they were granted
    mem_efficiency_pct REAL,
    submissions INTEGER NOT NULL, -- an array is one
    peak_submissions INTEGER, -- in the system at once
    peak_submissions_time INTEGER,
    peak_jobs INTEGER, -- likewise, counting each task of an array
    peak_jobs_time INTEGER,
    peak_running INTEGER,
    burst_submissions INTEGER, -- the longest burst of separate submissions
    burst_s INTEGER,
    burst_time INTEGER,
    unpaused_submissions INTEGER -- the most in a row with no pause of 10 s
);
CREATE INDEX IF NOT EXISTS temp.user_summary_by_user ON user_summary (user, cluster);

-- One row per cluster, user and group, for the jobs that the user ran under that group.
CREATE TEMP TABLE IF NOT EXISTS member_summary (
    cluster TEXT NOT NULL,
    user TEXT,
    group_name TEXT,
    jobs INTEGER NOT NULL,
    completed_jobs INTEGER NOT NULL,
    failed_jobs INTEGER NOT NULL,
    core_hours REAL NOT NULL,
    measured_core_hours REAL,
    cpu_hours REAL,
    idle_core_hours REAL,
    mem_reserved_gib_hours REAL,
    mem_used_gib_hours REAL,
    mem_idle_gib_hours REAL,
    killed_core_hours REAL NOT NULL,
    gpu_hours REAL,
    io_bytes INTEGER
);
CREATE INDEX IF NOT EXISTS temp.member_summary_by_user ON member_summary (user);
CREATE INDEX IF NOT EXISTS temp.member_summary_by_group ON member_summary (group_name);

-- By user and by group.
CREATE TEMP VIEW IF NOT EXISTS waste AS
SELECT
    kind,
    CASE kind WHEN 'user' THEN user ELSE group_name END AS name,
    round(sum(core_hours), 2) AS core_hours,
    round(sum(idle_core_hours), 2) AS idle_core_hours,
    round(100 * sum(idle_core_hours) / sum(measured_core_hours), 1) AS idle_pct,
    round(sum(mem_idle_gib_hours), 2) AS unused_gib_hours,
    round(100 - 100 * sum(mem_idle_gib_hours) / sum(mem_reserved_gib_hours), 1)
        AS mem_efficiency_pct,
    round(sum(killed_core_hours), 2) AS killed_core_hours
FROM member_summary, (SELECT 'user' AS kind UNION ALL SELECT 'group')
GROUP BY 1, 2;

-- One row per cluster, user, group and day. A job counts, whole, on the day when it ended.
CREATE TEMP TABLE IF NOT EXISTS day_summary (
    cluster TEXT NOT NULL,
    user TEXT,
    group_name TEXT,
    day_time INTEGER NOT NULL, -- its midnight, in the configured zone
    jobs INTEGER NOT NULL,
    completed_jobs INTEGER NOT NULL,
    failed_jobs INTEGER NOT NULL,
    core_hours REAL NOT NULL,
    measured_core_hours REAL,
    cpu_hours REAL,
    idle_core_hours REAL,
    mem_reserved_gib_hours REAL,
    mem_used_gib_hours REAL,
    mem_idle_gib_hours REAL,
    killed_core_hours REAL NOT NULL,
    gpu_hours REAL,
    io_bytes INTEGER
);
CREATE INDEX IF NOT EXISTS temp.day_summary_by_user ON day_summary (user);
CREATE INDEX IF NOT EXISTS temp.day_summary_by_group ON day_summary (group_name);

-- Of the selected jobs. A wait runs from when the job was free to start.
CREATE TEMP TABLE IF NOT EXISTS queue_summary (
    cluster TEXT NOT NULL,
    queue TEXT,
    queue_kind TEXT NOT NULL,
    jobs INTEGER NOT NULL,
    core_hours REAL NOT NULL,
    wait_p50_s INTEGER,
    wait_p90_s INTEGER,
    wait_max_s INTEGER
);

-- The rules that are switched on.
CREATE TEMP TABLE IF NOT EXISTS rules (
    rule TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    explanation TEXT NOT NULL, -- why it matters, for a user
    audience TEXT NOT NULL, -- user, or admin if its findings are never for users' eyes
    harm_unit TEXT NOT NULL,
    weight REAL NOT NULL -- the core-hours that a unit of harm is worth, unless a row says otherwise
);

-- What could not be checked.
CREATE TEMP TABLE IF NOT EXISTS blind_rules (
    cluster TEXT, -- NULL for all of them
    rule TEXT NOT NULL,
    reason TEXT NOT NULL,
    cure TEXT -- a sentence: what would let it see
);

-- One row wherever a rule had work to judge, or found something.
CREATE TEMP TABLE IF NOT EXISTS rule_totals (
    cluster TEXT,
    user TEXT,
    rule TEXT NOT NULL,
    judged REAL NOT NULL, -- in a unit of the rule's own: compare harm / judged between periods
    harm REAL NOT NULL, -- also where it was too little for a finding
    severity TEXT -- the worst of its findings; NULL if there is none
);
CREATE INDEX IF NOT EXISTS temp.rule_totals_by_user ON rule_totals (user, rule);

-- A row for each of a user's worst workloads under a rule, and one, with no workload, for the rest
-- of them. Severity is that of the user's total. Texts are safe to print.
CREATE TEMP TABLE IF NOT EXISTS findings (
    rule TEXT NOT NULL,
    severity TEXT NOT NULL, -- note, warning or critical
    evidence TEXT NOT NULL, -- measured or estimated
    period_start INTEGER, -- both are NULL if the period is all
    period_end INTEGER,
    cluster TEXT,
    user TEXT,
    workload TEXT,
    path TEXT, -- as it is on disk: not made safe to print
    jobs INTEGER,
    summary TEXT NOT NULL,
    fix TEXT, -- lines; findings about one workload's request share one combined request
    advised_cores INTEGER,
    advised_mem_bytes INTEGER,
    advised_wall_s INTEGER,
    group_name TEXT,
    audience TEXT NOT NULL, -- user, or admin: keep it out of users' mail and pages
    harm REAL NOT NULL,
    harm_unit TEXT NOT NULL,
    cost REAL NOT NULL, -- the harm in rough core-hours: ranks findings of different rules
    gain TEXT, -- one sentence: what is in it for the user
    fix_kind TEXT,
    example_jobs TEXT, -- up to three ids of jobs that did this, separated by spaces
    fix_instructions TEXT, -- this and the next two are the parts of `fix`: its prose,
    fix_script TEXT, -- its lines for the script or configuration,
    fix_command TEXT, -- and its command for a job that is still queued
    price REAL -- of its hours, in the configured currency
);
CREATE INDEX IF NOT EXISTS temp.findings_by_user ON findings (user);

-- The jobs of each finding's example_jobs, the worst first.
CREATE TEMP TABLE IF NOT EXISTS finding_examples (
    finding INTEGER NOT NULL, -- its rowid in findings
    rank INTEGER NOT NULL, -- from 1
    job_id TEXT NOT NULL,
    end_time INTEGER,
    asked TEXT, -- "16 cores"
    used TEXT, -- "1.2 cores"
    check_command TEXT, -- the scheduler's own, to show that job
    PRIMARY KEY (finding, rank)
);

-- A user's rows for one resource add up to what the period's jobs were granted of it.
CREATE TEMP TABLE IF NOT EXISTS reserved_hours (
    cluster TEXT NOT NULL,
    user TEXT,
    group_name TEXT,
    resource TEXT NOT NULL, -- cpu, gpu or memory
    class TEXT NOT NULL, -- used, finding, excused or unmeasured
    cause TEXT, -- a finding's rule, else one of hour_causes; NULL for plain use
    hours REAL NOT NULL -- core-, GPU- or GiB-hours
);
CREATE INDEX IF NOT EXISTS temp.reserved_hours_by_user ON reserved_hours (user);
CREATE INDEX IF NOT EXISTS temp.reserved_hours_by_group ON reserved_hours (group_name);

CREATE TEMP TABLE IF NOT EXISTS hour_causes (
    cause TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    explanation TEXT NOT NULL
);

DELETE FROM temp.finding_examples;
DELETE FROM temp.reserved_hours;
DELETE FROM temp.hour_causes;
DELETE FROM temp.cluster_summary;
DELETE FROM temp.user_summary;
DELETE FROM temp.member_summary;
DELETE FROM temp.day_summary;
DELETE FROM temp.queue_summary;
DELETE FROM temp.rules;
DELETE FROM temp.blind_rules;
DELETE FROM temp.rule_totals;
DELETE FROM temp.findings;
