/* The clusters, queues and workloads that have runs in a period, found from the index alone. It
 * covers every user, so that no selection changes what is known about a cluster.
 *
 * In analyze/summary/ a figure that is not known is NAN, so that every comparison with it is false.
 * Equal texts of a census are the same pointer. */
#pragma once

#include "analyze/summary/series.h"
#include "core/job.h"
#include "core/selection.h"

typedef struct Run Run;

/* Every `stride`th of the ids offered. The stride doubles whenever there are too many. */
typedef struct {
    GArray *ids; /* of int64_t */
    uint64_t offered;
    uint64_t stride;
} Sample;

typedef struct {
    const char *name;
    const char *scheduler;
    GHashTable *queues; /* name -> Queue */
    Sample runs;
    Sample first_runs; /* of each workload, so that small users are seen too */
} Cluster;

/* The thresholds that apply run by run. */
typedef struct {
    double sampled_s;
    double overload_ratio;
    double overload_margin_cores;
    double underload_ratio;
    double underload_min_cores;
    double mem_per_core_bytes;
    double mem_exceeded_ratio;
    double short_s;
    double very_short_s;
    double min_limit_s;
    double max_cores;
    double gpu_idle_pct;
    const char *interactive_names;
    const char *distributed_pes;
} Thresholds;

typedef struct {
    Cluster *cluster;
    const char *name;
    const char *kind;
    Thresholds thresholds;

    /* What its users get without asking, as far as their jobs show it. */
    double default_wall_s;
    double default_job_mem_bytes;
    double default_core_mem_bytes;
    double fewest_cores;

    /* Of the selected jobs. */
    double jobs;
    double core_hours;
    Series waits_s;
} Queue;

typedef struct {
    int64_t id;
    int64_t hash;
    Queue *queue;
    const char *scheduler;
    const char *user;
    const char *stem;
    double cores_req;
    double gpus;
    double mem_req_bytes;
    double wall_req_s;
    bool is_selected;
    size_t period_runs; /* whatever their group or node */
    Run *runs;          /* NULL but while its batch is in memory; in the order of their ends */
    size_t run_count;
} Workload;

typedef struct {
    GPtrArray *clusters;
    GPtrArray *queues;
    GPtrArray *workloads; /* of Workload, by id; NULL for those with no runs */
    GPtrArray *selected;  /* those of the selected cluster and user, by cluster, user and stem */
    GArray *user_runs;    /* their runs' ids, in the order of their ends; NULL without a user */
    GStringChunk *strings;
} Census;

Census *census_take(Store *store, const Selection *selection, GError **error);

void census_free(Census *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

/* The census's own copy of a text. NULL gives NULL. */
const char *census_keep(Census *census, const char *text);

/* NULL if it has no runs in the period. */
static inline Workload *census_workload(const Census *census, int64_t id)
{
    return (uint64_t)id < census->workloads->len ? census->workloads->pdata[id] : NULL;
}

/* Added if it is new. The cluster must be one of the census's. */
Queue *census_queue(Census *census, const char *cluster, const char *name);
