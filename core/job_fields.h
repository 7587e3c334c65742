/* Every field of a Job, once. Whoever includes this defines JOB_FIELD(type, name, home, ...).
 *
 * The type is int64_t (UNKNOWN where the record does not say), Text (empty there) or an enum (0).
 * What follows the name fills a JobField, which ingest/jobs/fields.h explains: where the field is
 * stored, how two records of a run merge, and how parallel tasks fold into their job.
 *
 * A new field is a line here, a column of that name in a migration, and its readers. */

JOB_FIELD(Scheduler, scheduler, HOME_KEY)
JOB_FIELD(Text, cluster, HOME_KEY) /* only if the record names one */
JOB_FIELD(Text, schedd, HOME_KEY)
JOB_FIELD(int64_t, number, HOME_RUN)
/* An array's task, HTCondor's ProcId or a heterogeneous component. */
JOB_FIELD(int64_t, task, HOME_RUN)
/* Set in a record that covers one task of a Grid Engine parallel job. */
JOB_FIELD(Text, pe_task, HOME_KEY)
JOB_FIELD(int64_t, raw_number, HOME_RUN) /* Slurm's JobIDRaw, only where it is not `number` */

JOB_FIELD(Text, user, HOME_WORKLOAD, MERGE_LATER, .slot = 15)
JOB_FIELD(Text, group, HOME_CONTEXT, MERGE_LATER, .slot = 16, .column = "group_name")
JOB_FIELD(Text, account, HOME_CONTEXT, MERGE_LATER, .slot = 17)
JOB_FIELD(Text, queue, HOME_WORKLOAD, MERGE_LATER, .slot = 18)
JOB_FIELD(Text, qos, HOME_CONTEXT, MERGE_LATER, .slot = 19)
JOB_FIELD(Text, name, HOME_RUN, MERGE_LATER, .slot = 2, .inexact = JOB_TEXT_CUT)
/* Only where the name does not tell workloads apart: a Snakemake rule, say. */
JOB_FIELD(Text, stem, HOME_WORKLOAD)
/* In Slurm's host list syntax, of which "a,b" is a case. */
JOB_FIELD(Text, hosts, HOME_TEXTS, MERGE_LATER, .slot = 13, .inexact = JOB_TEXT_CUT)
JOB_FIELD(Text, workdir, HOME_TEXTS, MERGE_LATER, .slot = 14, .inexact = JOB_TEXT_CUT)
/* Where stdout or stderr is written as it runs, unless that is under `workdir`. */
JOB_FIELD(Text, output_dir, HOME_TEXTS, MERGE_LATER, .slot = 20)
JOB_FIELD(Text, log_dir, HOME_TEXTS, MERGE_LATER, .slot = 21) /* of HTCondor's user log */

/* How the request was written, which a fix has to repeat or replace. */
JOB_FIELD(Text, pe, HOME_CONTEXT)
JOB_FIELD(Text, resources, HOME_CONTEXT)     /* "h_data=16G,h_rt=600", "--ntasks=4 --exclusive" */
JOB_FIELD(Text, mem_resource, HOME_CONTEXT)  /* what gave `mem_req_bytes`: "h_data", "mem" */
JOB_FIELD(Text, time_resource, HOME_CONTEXT) /* what gave `wall_req_s`: "h_rt", "MaxRuntime" */

JOB_FIELD(JobState, state, HOME_RUN, .fold = FOLD_NEVER)
JOB_FIELD(uint64_t, flags, HOME_RUN, MERGE_FLAGS) /* of JobFlag */
JOB_FIELD(int64_t, exit_code, HOME_RUN, .fold = FOLD_NEVER)
JOB_FIELD(EndCause, cause, HOME_RUN, MERGE_OUTCOME, .fold = FOLD_NEVER)
/* The scheduler's own words on why it waits, is held or ended. */
JOB_FIELD(Text, reason, HOME_RUN, MERGE_OUTCOME, .fold = FOLD_NEVER)
/* Who cancelled it: a name, or a uid in digits. */
JOB_FIELD(Text, ended_by, HOME_RUN, MERGE_OUTCOME, .fold = FOLD_NEVER)

JOB_FIELD(int64_t, submit_time, HOME_RUN)
/* When holds and dependencies let it go. It is stored as the seconds since `submit_time`. */
JOB_FIELD(int64_t, eligible_time, HOME_RUN, MERGE_LATER, .slot = 7, .column = "held_s")
JOB_FIELD(int64_t, start_time, HOME_RUN, MERGE_START, .slot = 8) /* UNKNOWN if it never ran */
JOB_FIELD(int64_t, end_time, HOME_RUN)

/* Requests, grants and use are for the whole job. */
JOB_FIELD(int64_t, cores_req, HOME_WORKLOAD, MERGE_LATER, .slot = 1)
JOB_FIELD(int64_t, cores, HOME_RUN, MERGE_GRANT, .slot = 9)
JOB_FIELD(int64_t, nodes, HOME_RUN, MERGE_LATER, .slot = 10)
JOB_FIELD(int64_t, tasks, HOME_RUN) /* the most processes that one step launched: MPI ranks */
/* 0 only where the record would have shown one. */
JOB_FIELD(int64_t, gpus, HOME_WORKLOAD, MERGE_LATER, .slot = 11)
/* "a100", "1g.10gb"; several are joined by commas. */
JOB_FIELD(Text, gpu_type, HOME_CONTEXT, MERGE_LATER, .slot = 22)
JOB_FIELD(int64_t, wall_req_s, HOME_WORKLOAD, MERGE_LATER, .slot = 12)
JOB_FIELD(int64_t, mem_req_bytes, HOME_WORKLOAD, MERGE_LATER, .slot = 4,
          .inexact = JOB_SIZES_ROUNDED, .better = JOB_MEM_ALLOCATED)
/* Slurm's weighted sum of what was granted. */
JOB_FIELD(int64_t, billing, HOME_RUN, MERGE_LATER, .slot = 23)

JOB_FIELD(int64_t, wall_s, HOME_RUN, MERGE_USAGE, .slot = 3, .inexact = JOB_WALL_DERIVED,
          .fold = FOLD_NEVER)
/* Of the same start as `wall_s`. */
JOB_FIELD(int64_t, cpu_ms, HOME_RUN, MERGE_WITH(wall_s), .fold = FOLD_SUM)
JOB_FIELD(int64_t, lost_wall_s, HOME_RUN) /* of earlier starts that have no record of their own */
JOB_FIELD(int64_t, mem_peak_bytes, HOME_RUN, MERGE_PEAK, .slot = 5, .inexact = JOB_SIZES_ROUNDED,
          .fold = FOLD_SUM)
JOB_FIELD(PeakBasis, peak_basis, HOME_RUN, MERGE_WITH(mem_peak_bytes), .fold = FOLD_NEVER)
JOB_FIELD(int64_t, io_bytes, HOME_RUN, MERGE_TOTAL, .slot = 6, .inexact = JOB_SIZES_ROUNDED,
          .fold = FOLD_SUM)
/* Of a job on several nodes: those on which nothing ran. */
JOB_FIELD(int64_t, idle_nodes, HOME_RUN, MERGE_LATER, .slot = 24, .better = JOB_NODES_MEASURED)

/* Use and memory are summed over the job's GPUs: 100 is one busy GPU. */
JOB_FIELD(int64_t, gpu_use_pct, HOME_RUN, MERGE_GPU_USE, .slot = 25)
JOB_FIELD(GpuUseBasis, gpu_use_basis, HOME_RUN, MERGE_WITH(gpu_use_pct))
JOB_FIELD(int64_t, gpu_mem_peak_bytes, HOME_RUN, MERGE_WITH(gpu_use_pct))
JOB_FIELD(int64_t, idle_gpus, HOME_RUN, MERGE_WITH(gpu_use_pct)) /* whose own mean is under 1% */
