/* One user's tallies, pooled in the ways that the method looks at them. */
#pragma once

#include "analyze/sizing/history.h"
#include "analyze/sizing/later_runs.h"

/* Some runs' use of one need. A killed run counts with the amount that did not suffice. */
typedef struct {
    int64_t trusted_runs;
    int64_t days; /* on which a trusted run ended */
    int64_t kill_bound;
    int64_t highest;
    int64_t median; /* half as many runs as are trusted used this much or more */

    /* `highest`, or with a long record of times what all but one run in 100 stayed under. */
    int64_t level;
} Pool;

/* The memory of the tasks of one process, or of one workload whose jobs can be retried. A task that
 * was killed and retried with more counts once, as its retry. */
typedef struct {
    int64_t runs;
    int64_t measured_tasks;
    int64_t retried_tasks;
    int64_t stranded_tasks; /* killed, and never retried with more */
    int64_t stranded_bound; /* the most that did not suffice for one of those */
    int64_t median;         /* only of a workload's own pool */
    int64_t level;          /* the highest use, but for one task in 200 */
    int64_t highest;
    int64_t highest_request;
    double mean_request;
    bool has_recent_kills;
} TaskPool;

/* Some were killed, and each of those ran again with more. */
static inline bool were_all_retried(const TaskPool *tasks)
{
    return tasks->retried_tasks > 0 && tasks->stranded_tasks == 0;
}

typedef struct {
    int64_t request;      /* 0 if unknown */
    bool ever_fell_short; /* a run was killed or overran */
    int64_t recent_kills;
    int64_t recent_overruns;

    Pool own;
    Pool peers;        /* the process's tasks; else all the user's jobs that asked for this much */
    Pool same_program; /* the process's tasks; else the jobs with this name stem and cores */
    Pool user;

    /* The runs of this name since the workload's last. If it fell short lately, also those with its
     * cores since then. Blank for a process, whose pools hold all its tasks. */
    LaterNeed later;
} NeedEvidence;

/* What bears on one workload, or on one of the processes in it. */
typedef struct {
    bool has_name;
    bool is_process;
    bool can_retry;
    int64_t nodes;

    /* In the weeks that overlap the period. */
    int64_t recent_runs;
    int64_t recent_shared_page_overruns;
    int64_t recent_busy_runs;
    int64_t recent_idle_runs;

    NeedEvidence needs[NEED_COUNT];
    TaskPool tasks; /* if it can retry */
} SizingEvidence;

typedef struct UserPools UserPools;

/* `weeks` are from history_read. */
UserPools *user_pools_new(const GArray *weeks, const char *cluster, const char *user,
                          GError **error);

void user_pools_free(UserPools *pools);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserPools, user_pools_free)

/* The SizingEvidence of each process that ran lately in the workload, which is one if it is no
 * pipeline's and none if it has not run lately. A `process` other than 0 picks that one. It lasts
 * until the next call. */
const GArray *user_pools_evidence(UserPools *pools, int64_t workload, int64_t process);
