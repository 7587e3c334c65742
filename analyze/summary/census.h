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
typedef struct WorkloadTable WorkloadTable;

/* Every `stride`th of the ids offered. The stride doubles whenever there are too many. */
typedef struct {
    GArray *ids; /* of int64_t */
    uint64_t offered;
    uint64_t stride;
} RunSample;

typedef struct {
    const char *name;
    Scheduler scheduler;
    GHashTable *queues;   /* name -> Queue */
    GHashTable *contexts; /* id -> RunContext, for the runs that were read */
    RunSample runs;
    RunSample first_runs; /* of each workload, so that small users are seen too */
    bool grants_gpus;

    /* From the configuration. */
    double sampled_s;
    const char *interactive_names;
    const char *distributed_pes;

    /* From its runs, for the measure: see RunSetting. */
    bool kills_for_memory;
    bool sums_gpus;
    double first_gpu_time;
    GHashTable *read_gpu_types; /* a set; NULL stands for any */
} Cluster;

/* Those behind the standard counts and the advice, as summary/thresholds gives them. */
typedef struct {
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
    double burst_rate;
} Thresholds;

typedef struct {
    Cluster *cluster;
    const char *name;
    const char *kind;
    bool is_for_gpus; /* whatever its kind */
    Thresholds thresholds;

    /* What its users get without asking, as far as their jobs show it. */
    double default_wall_s;
    double default_job_mem_bytes;
    double default_core_mem_bytes;
    double fewest_cores;
    double node_cores; /* of its largest node, if an inventory says */

    /* Of the selected jobs. */
    double jobs;
    double core_hours;
    Series waits_s;
} Queue;

/* A workload whose runs are of several groups also has a "share" for each: a Workload like it, with
 * a negative id and only that group's runs. */
typedef struct {
    int64_t id;
    int64_t hash;
    Queue *queue;
    Scheduler scheduler;
    const char *user;
    const char *stem;
    double cores_req;
    double gpus;
    double mem_req_bytes;
    double wall_req_s;
    double peer_load; /* see RunSetting */
    bool is_named_as_session;
    bool is_selected;
    size_t period_runs; /* whatever their group or node */
    Run *runs;          /* the selected ones, by group and then in the order of their ends */
    size_t run_count;
    unsigned first_share; /* in the census's `shares` */
    unsigned share_count;
} Workload;

typedef struct {
    int64_t id;
    uint32_t workload;
    uint32_t rank; /* among its workload's */
} CountedRun;

typedef struct {
    GPtrArray *clusters;
    GPtrArray *queues;
    GPtrArray *workloads;  /* of Workload, by id; NULL for those with no runs */
    GPtrArray *shares;     /* of Workload: those with the ids -1, -2 and so on */
    GPtrArray *selected;   /* those of the selected cluster and user, by cluster, user and stem */
    GArray *selected_runs; /* of CountedRun: theirs, in the order of their ends, until read */
    Run *runs;             /* of all the workloads, once read; some places may stay empty */
    size_t run_places;
    bool runs_are_mapped; /* from a scratch file */
    GArray *day_times;    /* of double: the midnights of the runs' days; the first is NAN */
    WorkloadTable *table; /* their summaries; census_tables.c makes and frees it */
    GStringChunk *strings;
} Census;

Census *census_take(Store *store, const Selection *selection, GError **error);

void census_free(Census *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

/* Makes `runs`, all empty, and gives each selected workload its part of them. */
bool census_make_places(Census *census, GError **error);

/* The census's own copy of a text. NULL gives NULL. */
const char *census_keep(Census *census, const char *text);

/* A workload or a share; NULL if it has no runs in the period. */
static inline Workload *census_workload(const Census *census, int64_t id)
{
    const GPtrArray *list = id < 0 ? census->shares : census->workloads;
    uint64_t place = (uint64_t)(id < 0 ? -(id + 1) : id);
    return place < list->len ? list->pdata[place] : NULL;
}

static inline bool workloads_have_one_owner(const Workload *a, const Workload *b)
{
    return a->user == b->user && a->queue->cluster == b->queue->cluster;
}

static inline bool selects_whole_clusters(const Selection *selection)
{
    return selection->user == NULL && selection->group == NULL && selection->node == NULL;
}

/* Added if it is new. */
Queue *census_queue(Census *census, Cluster *cluster, const char *name);
