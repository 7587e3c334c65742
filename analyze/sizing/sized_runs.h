/* Reads ended runs from the store, and gives each as the measure sees it. */
#pragma once

#include "analyze/sizing/need.h"
#include "core/measure.h"
#include "core/selection.h"
#include "core/store_halves.h"

/* Stands in the place of a span of time for the runs that have no date. */
#define SPAN_UNDATED ((Period){-1, 0})

/* What sizing needs of a row of the table `workloads`. Within one reader, equal clusters, users or
 * queues are the same pointer. A missing name is empty. */
typedef struct {
    int64_t id;
    const char *cluster;
    const char *user;
    const char *queue;
    const char *stem;
    Scheduler scheduler;
    int64_t name;                 /* a hash of the stem; 0 if there is none */
    int64_t program;              /* likewise, of the stem and the cores */
    int64_t requests[NEED_COUNT]; /* 0 if unknown */
    double cores_req;
    double gpus;
    RunSetting setting;
} SizedWorkload;

/* What one run shows of one need. */
typedef struct {
    int64_t use;     /* 0 if unknown; for a killed run, the amount that did not suffice */
    bool is_whole;   /* `use` is all of it, and not only a part that was seen */
    bool is_trusted; /* it also shows that no more was needed */
    bool was_killed;
    bool overran; /* it finished, but took more than it was first given */
} RunNeed;

typedef struct {
    const SizedWorkload *workload;
    int64_t process; /* a hash of process_of_task; 0 if there is none */
    bool can_retry;  /* its engine or scheduler can start it again with more memory */
    RunNeed needs[NEED_COUNT];
    bool has_rough_peak;    /* trusted, but for a run so short that samples may have missed some */
    bool may_share_pages;   /* it overran only if its processes' peaks may be added up */
    bool keeps_cores_busy;  /* half of them or more */
    bool leaves_cores_idle; /* over half of them, and with no excuse */
    bool is_selected;       /* by the group and node of the selection */
    int64_t submit_time;    /* as near as the record tells */
    int64_t end_time;
    double wall_s; /* this and the next two are 0 if unknown */
    double cores;
    double nodes;
} SizedRun;

typedef struct SizedRuns SizedRuns;
typedef void (*SizedRunVisit)(void *state, const SizedRun *run);

/* The store and the configuration must outlive the result. */
SizedRuns *sized_runs_new(Store *store, const Config *config, GError **error);

void sized_runs_free(SizedRuns *runs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SizedRuns, sized_runs_free)

/* Visits the runs of the selection's cluster and user that ended in its period, in that order. A
 * part is of the workloads. */
bool sized_runs_visit(SizedRuns *runs, const Selection *selection, WorkPart part,
                      SizedRunVisit visit, void *state, GError **error);

/* Lasts as long as the reader. NULL on failure. */
const SizedWorkload *sized_runs_workload(SizedRuns *runs, int64_t id, GError **error);

/* The settings that bear on how runs are read, as a text. Free with g_free. */
char *sized_runs_settings(const Config *config);

/* Fills in what `facts` show. `run` must have its workload. */
void sized_run_measure(SizedRun *run, const RunFacts *facts, const RunSetting *setting);
