/* Safe requests of memory and time for a workload, from jobs that have already ended.
 * docs/sizing.md gives the method. */
#pragma once

#include "core/selection.h"

typedef enum {
    SIZE_KEEP, /* no change is safe to advise */
    SIZE_SMALLER,
    SIZE_LARGER,
} SizeChange;

typedef struct {
    SizeChange change;
    int64_t value; /* bytes for the whole job, or seconds; UNKNOWN with SIZE_KEEP */

    /* What later runs of the same name used, or the other tasks of a process; 0 if none did. They
     * share the script, so no size that a rule names may be less. */
    int64_t later_use;

    /* For the user; empty if there is nothing to say. It explains the first try if there is one,
     * and with SIZE_KEEP may say why a number is withheld. */
    char reason[320];
} SizeAdvice;

typedef struct {
    SizeAdvice memory; /* safe without a retry */
    SizeAdvice time;

    /* For work that can be retried: the memory of three attempts, or UNKNOWN. The second is at
     * least what the work has asked for so far. */
    int64_t first_try_mem_bytes;
    int64_t retry_mem_bytes;
    int64_t last_try_mem_bytes;

    /* Its kills for memory were all retried with more, and are as rare as a first try allows. */
    bool retries_as_planned;
} WorkloadSizes;

typedef struct Sizing Sizing;

/* Sizes as of the end of the selection's period: later jobs do not count, earlier months do. The
 * cluster and user filters only save work, and no filter changes a workload's advice. Works on a
 * read-only store; on another it keeps its weekly tallies, so call it outside a transaction. The
 * store, the configuration and the filters' strings must outlive the result. After
 * capacity_survey, no advice is larger than a queue's nodes. */
Sizing *sizing_new(Store *store, const Config *config, const Selection *selection, GError **error);

void sizing_free(Sizing *sizing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sizing, sizing_free)

/* Goes on to a later period, without reading again the weeks that the two share. */
bool sizing_move(Sizing *sizing, Period period, GError **error);

/* `workload` is an id of the table `workloads`. The advice holds for the workload's own cores:
 * with fewer cores a job may run longer. Ask about one user's workloads together. */
bool sizing_advise(Sizing *sizing, int64_t workload, WorkloadSizes *sizes, GError **error);

/* A workload's sizes suit every process in it, as "nf-PASS#" may hold two. These are for only one,
 * named as by process_of_task. */
bool sizing_advise_process(Sizing *sizing, int64_t id, const char *process, WorkloadSizes *result,
                           GError **error);

/* Whether the tallies of the week around `time` were kept after the last load that touched it. */
bool sizing_week_is_kept(Store *store, const Config *config, int64_t time, bool *is_kept,
                         GError **error);
