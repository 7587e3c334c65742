/* What a run can have used of what it held. Rules, sizing, pages, queries and `job` all ask here,
 * so that they cannot disagree. An unknown figure is NAN, which fails every comparison. */
#pragma once

#include "core/job.h"

#include <math.h>

/* Raise it when a run's measure changes: what was kept from earlier measures is then made again. */
#define MEASURE_VERSION 1

/* Sampling loses or adds a little CPU time. */
#define LOAD_SLACK 1.1

/* A run's record, for the whole job. core/job.h explains the fields. */
typedef struct {
    Scheduler scheduler;
    JobState state;
    uint64_t flags;
    double cores_req;
    double cores;
    double nodes;
    double wall_req_s;
    double wall_s;
    double cpu_s;
    double mem_req_bytes;
    double mem_peak_bytes;
    PeakBasis peak_basis;
    double io_bytes;
    double gpus;
    GpuUseBasis gpu_use_basis;
    double gpu_use_pct;
    bool caps_address_space; /* by mem_resource_caps_address_space */
} RunFacts;

/* What the configuration and the cluster's other runs say about a run. Zero says nothing. */
typedef struct {
    double sampled_s; /* a shorter run may have been missed by the scheduler's samples */
    double peer_load; /* the highest load of the workload's runs, a rare outlier aside */
    bool kills_for_memory;
    bool is_session;     /* by its name, though the record does not say so */
    bool pe_spans_nodes; /* its parallel environment does */
    bool is_on_bad_node; /* it failed on a node that fails everyone's jobs */
    bool in_gpu_queue;
    bool counts_gpus;      /* the cluster recorded GPU grants by then, so that 0 means none */
    bool gpu_type_is_read; /* some run on this type of GPU shows use, so that 0 means idle */
    bool sums_gpus;        /* some reading passes 100: not only a job's last GPU is counted */
} RunSetting;

/* Why a figure is missing or does not count against the user, the most telling reason first. */
typedef enum {
    /* With one of these, `used` is unknown. */
    DOUBT_NOT_RECORDED = 1 << 0,
    DOUBT_IMPLAUSIBLE = 1 << 1, /* far more CPU time than its cores or any like run had */
    DOUBT_ONE_TASK = 1 << 2,    /* the peak is one task's, of an unknown number */
    DOUBT_GPU_SLICE = 1 << 3,
    DOUBT_GPU_UNREAD = 1 << 4,

    /* With one of these, low use is excused. */
    DOUBT_BAD_NODE = 1 << 5,
    DOUBT_TOO_SHORT = 1 << 6,
    DOUBT_SESSION = 1 << 7,
    DOUBT_UNFINISHED = 1 << 8,
    DOUBT_END_UNKNOWN = 1 << 9,
    DOUBT_WALL_DERIVED = 1 << 10,
    DOUBT_HIDDEN_RANKS = 1 << 11,
    DOUBT_WHOLE_NODE = 1 << 12,
    DOUBT_GPU_JOB = 1 << 13,

    /* With one of these, a finding is an estimate or has no number. */
    DOUBT_SHARED_PAGES = 1 << 14,  /* far over its request, perhaps by counting pages twice */
    DOUBT_LAST_GPU = 1 << 15,      /* of several GPUs, only the last may have been read */
    DOUBT_RESIDENT_ONLY = 1 << 16, /* the limit is on address space, and the peak is not */
} Doubt;

#define DOUBT_COUNT 17
#define DOUBTS_OF_RECORD (DOUBT_BAD_NODE - 1U)
#define DOUBTS_THAT_EXCUSE (DOUBT_SHARED_PAGES - 1U - DOUBTS_OF_RECORD)

/* One resource of one run: cores and GPUs as a mean over its time, memory in bytes at its peak,
 * time in seconds. Accuse of using too much by `least`, and of using too little by `most`. */
typedef struct {
    double granted;
    double used; /* the figure to show and to add up */
    double least;
    double most;
    bool was_killed; /* it, an earlier start or one of its steps, for lack of this */
    unsigned doubts; /* of Doubt */
} Use;

typedef struct {
    Use cores;
    Use memory;
    Use time;
    Use gpus;
} Measure;

Measure measure_run(const RunFacts *run, const RunSetting *setting);

/* The parts of measure_run, for callers that need only one. */
Use measure_cores(const RunFacts *run, const RunSetting *setting);
Use measure_memory(const RunFacts *run, const RunSetting *setting);
Use measure_time(const RunFacts *run, const RunSetting *setting);
Use measure_gpus(const RunFacts *run, const RunSetting *setting);

/* Whether a load is next to nothing for so many cores: 0.05 of one, 0.5 of ten or more. */
bool load_is_negligible(double load, double cores);

/* Whether the run reached its time limit with next to no work seen, so that more time is no cure.
 */
bool measure_shows_stall(const Measure *measure, JobState state);

/* RunSetting's `peer_load`, from the loads of a workload's sampled runs in rising order. */
double measure_peer_load(const double *loads, size_t count);

RunFacts run_facts_of_job(const Job *job);

static inline double figure_of(int64_t value)
{
    return is_known(value) ? (double)value : NAN;
}

/* Whether a low `most` may be held against the user. */
static inline bool use_is_judged(Use use)
{
    return !isnan(use.most) && !(use.doubts & DOUBTS_THAT_EXCUSE);
}

/* Whether `used` is whole and the run's own, so that a smaller request may be sized from it. */
static inline bool use_is_trusted(Use use)
{
    return !isnan(use.most) && !(use.doubts & ~(unsigned)DOUBT_END_UNKNOWN) && !use.was_killed;
}

/* The part of the grant that was used: taking more than one's share makes up for nobody's waste. */
static inline double use_within_grant(Use use)
{
    return use.used > use.granted ? use.granted : isnan(use.granted) ? NAN : use.used;
}

/* The first of some doubts, in a word such as "too-short"; NULL if there is none. */
const char *doubt_name(unsigned doubts);

/* Whether a Grid Engine memory resource, such as h_vmem, limits address space. */
bool mem_resource_caps_address_space(Text resource);
