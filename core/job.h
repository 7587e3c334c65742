/* One run of a job, in no scheduler's terms. The enums' values are stored: never renumber them. */
#pragma once

#include "core/text.h"
#include "core/units.h"

typedef enum {
    SCHEDULER_SLURM = 1,
    SCHEDULER_SGE = 2,
    SCHEDULER_CONDOR = 3,
    SCHEDULER_SWF = 4,
} Scheduler;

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
} PeakBasis;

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
} JobFlag;

/* Numbers are UNKNOWN and texts empty where the record does not say. Texts are borrowed. */
typedef struct {
    Scheduler scheduler;
    Text cluster; /* only if the record names one */
    Text schedd;
    int64_t number;
    int64_t task; /* array task, HTCondor's ProcId or a heterogeneous component */
    Text pe_task; /* set in a record that covers one task of a Grid Engine parallel job */

    Text user;
    Text group;
    Text account;
    Text queue;
    Text qos;
    Text name;
    Text stem;  /* only where the name does not tell workloads apart: a Snakemake rule, say */
    Text hosts; /* in Slurm's host list syntax, of which "a,b" is a case */
    Text workdir;
    Text output_dir; /* where stdout or stderr is written as it runs, unless under `workdir` */
    Text log_dir;    /* of HTCondor's user log */

    /* What a Grid Engine fix has to repeat. */
    Text pe;
    Text resources;    /* the hard -l list, such as "h_data=16G,h_rt=27000" */
    Text mem_resource; /* the one of them that gave `mem_req_bytes` */

    JobState state;
    uint32_t flags; /* of JobFlag */
    int64_t exit_code;

    int64_t submit_time;
    int64_t eligible_time; /* when holds and dependencies let it go */
    int64_t start_time;    /* UNKNOWN if it never ran */
    int64_t end_time;

    /* Requests and use are for the whole job. */
    int64_t cores_req;
    int64_t cores; /* granted */
    int64_t nodes;
    int64_t tasks; /* the most processes that one step launched, such as MPI ranks */
    int64_t gpus;  /* 0 only where the record would have shown one */
    int64_t wall_req_s;
    int64_t mem_req_bytes;

    int64_t wall_s; /* this and `cpu_ms` cover the same start */
    int64_t cpu_ms;
    int64_t lost_wall_s; /* of earlier starts that have no record of their own */
    int64_t mem_peak_bytes;
    PeakBasis peak_basis;
    int64_t io_bytes;
    int64_t gpu_use_pct; /* summed over the job's GPUs: 100 is one busy GPU */
} Job;

/* A job of which nothing else is known. */
Job job_blank(Scheduler scheduler);

/* Each Text of a job, for an `index` below JOB_TEXT_COUNT. */
#define JOB_TEXT_COUNT 17
Text *job_text(Job *job, size_t index);

/* "slurm", "sge", "condor" or "swf" */
const char *scheduler_name(Scheduler scheduler);

static inline bool job_state_is_final(JobState state)
{
    return state >= JOB_COMPLETED;
}
