/* What a fix should achieve, in no scheduler's terms. docs/fixes.md lists the kinds. Any text may
 * be NULL, and any number UNKNOWN or 0: what is not initialised is not known. */
#pragma once

#include "core/job.h"

/* For the whole job. */
typedef struct {
    int64_t cores;
    int64_t mem_bytes;
    int64_t wall_s;
} FixSizes;

/* What the workload's jobs ask for now, as in core/job.h. */
typedef struct {
    Scheduler scheduler; /* 0 for a finding that has none */
    uint64_t flags;      /* of JobFlag */
    FixSizes sizes;
    int64_t nodes;       /* the most that a job was granted */
    int64_t least_nodes; /* the fewest */
    int64_t least_cores;
    int64_t longest_run_s;
    int64_t later_mem_bytes; /* what later runs from the same script, or its process, have used */
    int64_t later_wall_s;
    int64_t tasks;
    int64_t gpus;          /* UNKNOWN if it may have some */
    int64_t component;     /* with JOB_HET_COMPONENT */
    const char *processes; /* as process_of_task names them, separated by spaces */
    const char *pe;
    const char *resources;
    const char *mem_resource;
    const char *time_resource;
} FixRequest;

/* The most that one node of the job's queue has. */
typedef struct {
    int64_t cores;
    int64_t mem_bytes;
    bool is_estimate; /* the most that a job was seen to get: a node may have more */
} FixNode;

/* The time limits of the job's queue, as far as its jobs show them. */
typedef struct {
    int64_t ceiling_s; /* so many users stay within it that it is taken for the queue's own */
    int64_t longest_s; /* that any job has asked for, or that the site has configured */
    bool is_configured;
} FixTimeLimit;

typedef struct {
    const char *pe; /* for several cores on one node */
    const char *mem_resource;
    const char *scratch; /* a directory that is local to each node */
    const char *queue;   /* the one to move to */
    FixNode node;
    FixTimeLimit time;
    int64_t retry_limit_bytes; /* the most that a job is known to get in the queue to move to */
    int64_t retry_limit_s;     /* the longest that an attempt may ask for */
} FixSite;

typedef struct {
    int64_t count;
    const char *type;
    bool are_dropped;
} FixGpus;

/* What goes with one GPU of the job's node, and what the work needs whatever its GPUs. */
typedef struct {
    FixSizes each;
    FixSizes needed; /* unknown where the work may need all that it has */
} FixGpuShare;

/* A rule's own words, which take the place of any kind's. Either `whole` or the parts. */
typedef struct {
    const char *whole;
    const char *instructions;
    const char *script;
    const char *command;
} FixOwnText;

#define FIX_TRIES 3

typedef struct {
    const char *kind; /* one or more, separated by spaces */
    FixRequest present;
    FixSizes advised;                 /* unknown where the request should stay as it is */
    int64_t try_mem_bytes[FIX_TRIES]; /* of each attempt, where the submitter can retry */
    int64_t process_cores; /* what other tasks of the process need, where that rules out a cut */
    FixGpus gpus;
    FixGpuShare gpu_share;
    FixSite site;
    int64_t items; /* how many jobs there are now */
    int64_t bundle_items;
    int64_t bundle_wall_s; /* the time limit of a whole bundle */
    int64_t max_running;
    const char *path;
    const char *remark; /* for a comment in a whole configuration */
    FixOwnText own;
} Fix;

bool fix_kinds_include(const char *kinds, const char *kind);

static inline bool fix_has_kind(const Fix *fix, const char *kind)
{
    return fix_kinds_include(fix->kind, kind);
}

bool fix_has_own_text(const Fix *fix);

/* Whether it sends the jobs to another queue. */
bool fix_moves(const Fix *fix);

/* Whether it leaves the jobs fewer or smaller GPUs. */
bool fix_cuts_gpus(const Fix *fix);

/* The node's share for the GPUs that the fix leaves the job; 0 where that is not known. */
FixSizes fix_gpu_share(const Fix *fix);

/* A session's limit: the advice if that is shorter, else the present one, else a default. */
int64_t fix_session_s(const Fix *fix);

/* The longest that the job's queue is taken to allow, in whole minutes; 0 if that is not known. */
int64_t fix_time_limit_s(const Fix *fix);

/* Puts fewer items in each bundle, if that is what keeps it within the queue's own limit. */
void fix_fit_bundles(Fix *fix);

/* The advised sizes as they are printed: long enough for a bundle, and within a node's size and the
 * queue's time. They are 0 where the request stays as it is. */
FixSizes fix_changes(const Fix *fix);

/* The most memory that the job's nodes have together; 0 if no inventory tells. */
int64_t fix_mem_limit_bytes(const Fix *fix);

/* Likewise for cores. */
int64_t fix_core_limit(const Fix *fix);

/* The most memory that an attempt may ask for; 0 if no limit is known. */
int64_t fix_retry_limit_bytes(const Fix *fix);

/* Keeps each attempt's memory within that, and no less than the attempt's before it. */
void fix_limit_tries(Fix *fix);
