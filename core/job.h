/* One run of a job, in no scheduler's terms. The enums' values are stored: never renumber them. */
#pragma once

#include "core/cause.h"
#include "core/scheduler.h"

typedef enum {
    JOB_STATE_UNKNOWN = 0,
    JOB_PENDING = 1,
    JOB_RUNNING = 2,
    JOB_COMPLETED = 3,
    JOB_FAILED = 4,
    JOB_CANCELLED = 5,
    JOB_TIMEOUT = 6,
    JOB_OUT_OF_MEMORY = 7,
    JOB_REQUEUED = 8,
    JOB_PREEMPTED = 9,
    JOB_NODE_FAIL = 10,
} JobState;

/* What `mem_peak_bytes` measures. Of two records of a run, the higher basis is the better. */
typedef enum {
    PEAK_UNKNOWN = 0,
    PEAK_VIRTUAL = 1,     /* address space: says nothing against the user */
    PEAK_LOWER_BOUND = 2, /* the largest one of an unknown number of tasks */
    PEAK_UPPER_BOUND = 3, /* peaks added up that may not have coincided, or rounded up */
    PEAK_TOTAL = 4,
    PEAK_WORKING_SET = 5, /* the whole job's, without page cache, and shared pages counted once */
} PeakBasis;

/* Where the figures on GPU use come from. Of two records of a run, the higher is the better. */
typedef enum {
    GPU_USE_UNKNOWN = 0,
    GPU_USE_PEAK = 1,     /* Slurm's gpuutil: the sum of each task's highest reading */
    GPU_USE_MEAN = 2,     /* HTCondor's average */
    GPU_USE_SAMPLED = 3,  /* means for each GPU, from jobaudit-gpu-snapshot */
    GPU_USE_JOBSTATS = 4, /* means for each GPU, from Jobstats' summary */
} GpuUseBasis;

/* Each flag is positive knowledge: a clear bit means "no" or "the record does not say". */
typedef enum {
    JOB_OUTPUT_IN_WORKDIR = 1 << 0, /* stdout or stderr is written under `workdir` as it runs */
    JOB_MEM_CHOSEN = 1 << 1,        /* the user typed the memory request */
    JOB_TIME_CHOSEN = 1 << 2,       /* the user typed the time limit */
    JOB_MEM_ALLOCATED = 1 << 3,     /* `mem_req_bytes` is what was granted (Slurm's AllocTRES) */
    JOB_MEM_PER_CORE = 1 << 4,      /* the request was made per core, as with --mem-per-cpu */
    JOB_MEM_DEFAULT = 1 << 5,       /* the user made no fixed memory request */
    JOB_TIME_DEFAULT = 1 << 6,      /* the user chose no time limit */
    JOB_INTERACTIVE = 1 << 7,
    JOB_NO_SLOT = 1 << 8,   /* ran on the access point, as DAGMan does */
    JOB_EXCLUSIVE = 1 << 9, /* asked for whole nodes */
    JOB_NEXTFLOW = 1 << 10,
    JOB_SNAKEMAKE = 1 << 11,
    JOB_DAG_NODE = 1 << 12,
    JOB_HET_COMPONENT = 1 << 13,    /* `task` is the component of a heterogeneous job */
    JOB_OUTPUT_DISCARDED = 1 << 14, /* to /dev/null, or kept on the node until the end */
    JOB_OWN_LOG = 1 << 15,          /* `log_dir` holds a log file for this job alone */
    JOB_OUTPUT_FAILED = 1 << 16,    /* a start failed on an output file */
    JOB_WORKDIR_FAILED = 1 << 17,   /* a start failed on the working directory */
    JOB_HIT_MEM_LIMIT = 1 << 18,    /* an earlier start was killed or held for memory */
    JOB_HIT_TIME_LIMIT = 1 << 19,   /* likewise for time */
    JOB_MINER_ARGUMENTS = 1 << 20,  /* the command line is a coin miner's */
    JOB_TEXT_CUT = 1 << 21,         /* a fixed-width dump cut `name`, `workdir` or `hosts` */
    JOB_SIZES_ROUNDED = 1 << 22,    /* as by sacct --units=G */
    JOB_WALL_DERIVED = 1 << 23,     /* `wall_s` comes from dates, and may hold time not running */
    JOB_SUBMIT_AMBIGUOUS = 1 << 24, /* a local time that occurred twice; this is the earlier */
    JOB_RAW_ID = 1 << 25,           /* `number` is Slurm's JobIDRaw; the dump has no JobID */
    JOB_FOLDED = 1 << 26,           /* set by the store: made from the records in `run_parts` */

    JOB_NO_STEPS_LAUNCHED = 1 << 27, /* the dump shows a batch step, and no step of srun's */
    JOB_NODES_MEASURED = 1 << 28,    /* `idle_nodes` comes from each node's CPU time */
    JOB_ONDEMAND = 1 << 29,          /* a session of Open OnDemand; it is JOB_INTERACTIVE too */
    JOB_GPUS_ASKED = 1 << 30,        /* asked for a GPU that the accounting does not show */

    JOB_GPU_SHARED = INT64_C(1) << 31, /* holds shards or MPS; `gpus` is UNKNOWN */
    JOB_GPU_SLICE = INT64_C(1) << 32,  /* `gpus` counts MIG slices */

    JOB_RANKS_COUNTED = INT64_C(1) << 33, /* the scheduler started the work on all its nodes */

    JOB_TIMES_IN_UTC = INT64_C(1) << 62, /* its times need no zone; this one is not stored */
} JobFlag;

/* Its texts are borrowed. */
typedef struct {
#define JOB_FIELD(type, name, ...) type name;
#include "core/job_fields.h"
#undef JOB_FIELD
} Job;

/* A job of which nothing else is known. */
Job job_blank(Scheduler scheduler);

/* Sets JOB_RANKS_COUNTED if the tasks that the scheduler started across the job's nodes, which used
 * `cpu_ms`, did its work. Ranks started by ssh often follow a mere "srun hostname". */
void job_note_spread_work(Job *job, double cpu_ms);

/* The id as users write it. */
Label job_id_label(const Job *job);

/* "out_of_memory"; NULL if the state is unknown. */
const char *job_state_name(JobState state);

/* JOB_EXCLUSIVE for "exclusive"; 0 if there is no such flag. */
uint64_t job_flag_named(const char *name);

static inline bool job_state_is_final(JobState state)
{
    return state >= JOB_COMPLETED;
}

static inline bool job_state_is_open(JobState state)
{
    return state == JOB_PENDING || state == JOB_RUNNING;
}
