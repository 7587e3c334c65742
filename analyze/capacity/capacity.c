#include "analyze/capacity/capacity.h"

#include "analyze/capacity/faults.h"
#include "analyze/capacity/fullness.h"
#include "analyze/capacity/plan_tables.h"
#include "analyze/rules/rulebook.h"
#include "core/measure.h"

#include <math.h>

/* What capacity/runs visits. */
enum {
    ARG_ID,
    ARG_WORKLOAD,
    ARG_HOSTS,
    ARG_STATE,
    ARG_FLAGS,
    ARG_READY_TIME,
    ARG_START_TIME,
    ARG_END_TIME,
    ARG_WALL_S,
    ARG_CPU_S,
    ARG_GPU_USE_PCT,
    ARG_CORES,
    ARG_NODES,
    ARG_PE,
    ARG_IS_SELECTED,
};

typedef struct {
    GHashTable *seats; /* id of a host list -> its PlanSeats in this queue */
    QueueLedger *ledger;
    const char *distributed_pes;
    double sampled_s;
} SurveyedQueue;

/* What the runs of one workload share. */
typedef struct {
    PlanMember *member; /* NULL if its cluster is not selected */
    const SurveyedQueue *queue;
    bool is_selected;
    double cores;
    double gpus;
    double mem_bytes;
    const PlanNode *worked_on; /* where a run first completed and was seen to work */
    bool worked_on_others;
} SurveyedWorkload;

/* A run that hung, or whose GPUs read 0. */
typedef struct {
    guint ending; /* its place in `endings` */
    const SurveyedWorkload *workload;
} IdleEnding;

struct CapacitySurvey {
    Store *store;
    const Config *config;
    const Selection *selection;
    int64_t newest_time; /* that any record tells of */
    FloorPlan *plan;
    Fullness *fullness;
    GArray *endings;
    GArray *idle_endings;
    GHashTable *workloads; /* id -> SurveyedWorkload */
    GHashTable *queues;    /* PlanQueue -> SurveyedQueue */
    Statement *read_workload;
    Statement *read_hosts;
    GError *error; /* the first; nothing is added after it */
};

static void queue_free(void *queue)
{
    g_hash_table_unref(((SurveyedQueue *)queue)->seats);
    g_free(queue);
}

static const SurveyedQueue *find_queue(CapacitySurvey *survey, PlanQueue *planned)
{
    SurveyedQueue *queue = g_hash_table_lookup(survey->queues, planned);
    if (queue == NULL) {
        const char *cluster = planned->cluster->name;
        g_autofree char *section = config_cluster_section(cluster);
        queue = g_new(SurveyedQueue, 1);
        *queue = (SurveyedQueue){g_hash_table_new(NULL, NULL),
                                 fullness_ledger(survey->fullness, cluster, planned->name),
                                 config_text(survey->config, section, "distributed_pes"),
                                 config_number(survey->config, section, "sampled_s")};
        g_hash_table_insert(survey->queues, planned, queue);
    }
    return queue;
}

static SurveyedWorkload read_workload(CapacitySurvey *survey, Statement *row)
{
    PlanMember *member = floor_plan_member(survey->plan, row_string(row, "cluster"),
                                           row_string(row, "queue"), row_string(row, "user"));
    return (SurveyedWorkload){
        .member = member,
        .queue = find_queue(survey, member->queue),
        .is_selected = row_integer(row, "is_selected") == 1,
        .cores = row_number(row, "cores_req"),
        .gpus = row_number(row, "gpus"),
        .mem_bytes = row_number(row, "mem_req_bytes"),
    };
}

static SurveyedWorkload *find_workload(CapacitySurvey *survey, int64_t id)
{
    SurveyedWorkload *workload = g_hash_table_lookup(survey->workloads, GSIZE_TO_POINTER(id));
    if (workload == NULL) {
        workload = g_new0(SurveyedWorkload, 1);
        g_hash_table_insert(survey->workloads, GSIZE_TO_POINTER(id), workload);
        statement_bind_integer(survey->read_workload, ":id", id);
        while (statement_step(survey->read_workload, &survey->error) == STEP_ROW) {
            *workload = read_workload(survey, survey->read_workload);
        }
    }
    return workload;
}

/* NULL if the run names no host. */
static const GPtrArray *find_seats(CapacitySurvey *survey, const SurveyedWorkload *workload,
                                   int64_t hosts)
{
    const GPtrArray *seats = g_hash_table_lookup(workload->queue->seats, GSIZE_TO_POINTER(hosts));
    if (seats == NULL && hosts > 0) {
        statement_bind_integer(survey->read_hosts, ":id", hosts);
        while (statement_step(survey->read_hosts, &survey->error) == STEP_ROW) {
            seats = floor_plan_seats(survey->plan, workload->member->queue,
                                     row_text(survey->read_hosts, "text"));
            g_hash_table_insert(workload->queue->seats, GSIZE_TO_POINTER(hosts), (void *)seats);
        }
    }
    return seats != NULL && seats->len > 0 ? seats : NULL;
}

static int64_t time_of(double time)
{
    return isnan(time) ? UNKNOWN : (int64_t)time;
}

static Demand demand_of(const CapacitySurvey *survey, const SurveyedWorkload *workload,
                        const SurveyedRun *run)
{
    Demand demand = {
        .cores = run->cores > 0 ? run->cores : workload->cores,
        .gpus = workload->gpus,
        .mem_bytes = workload->mem_bytes,
        .ready_time = time_of(run->ready_time),
        .start_time = time_of(run->start_time),
        .end_time = time_of(run->end_time),
    };
    if (isnan(run->end_time)) {
        demand.end_time = run->wall_s > 0 ? time_of(run->start_time + run->wall_s) : UNKNOWN;
        demand.end_time = known_or(demand.end_time, survey->newest_time);
    } else if (isnan(run->start_time) && run->wall_s > 0) {
        demand.start_time = time_of(run->end_time - run->wall_s);
    }
    return demand;
}

static Demand divided(Demand demand, double nodes)
{
    demand.cores /= nodes;
    demand.gpus /= nodes;
    demand.mem_bytes /= nodes;
    return demand;
}

/* NAN for a Grid Engine job that may span nodes: its record names only the first. */
static double count_nodes(const SurveyedWorkload *workload, const GPtrArray *seats,
                          const SurveyedRun *run)
{
    if (isnan(run->nodes) && seats->len == 1 && run->pe != NULL
        && name_is_listed(workload->queue->distributed_pes, run->pe)) {
        return NAN;
    }
    return run->nodes > seats->len ? run->nodes : seats->len;
}

static void note_ending(const RunEnding *ending, Demand per_node, bool is_selected)
{
    bool failed = ending->state == JOB_FAILED || ending->state == JOB_NODE_FAIL;
    for (guint i = 0; i < ending->seats->len; i++) {
        PlanSeat *seat = ending->seats->pdata[i];
        seat->cores = fmax(seat->cores, per_node.cores);
        seat->least_cores = fmin(seat->least_cores, per_node.cores);
        seat->gpus = fmax(seat->gpus, per_node.gpus);
        seat->mem_bytes = fmax(seat->mem_bytes, per_node.mem_bytes);
        seat->node->selected.jobs += is_selected;
        seat->node->selected.failed += is_selected && failed;
        if (is_selected && failed && ending->member->user != NULL) {
            g_hash_table_add(seat->node->failed_users, (void *)ending->member->user);
        }
    }
}

static bool has_dead_gpus(const SurveyedWorkload *workload, const SurveyedRun *run)
{
    return workload->gpus > 0 && run->gpu_use_pct == 0;
}

static bool is_idle_run(const SurveyedWorkload *workload, const SurveyedRun *run)
{
    if (!(run->wall_s >= workload->queue->sampled_s) || (run->flags & JOB_INTERACTIVE)) {
        return false;
    }
    if (run->state == JOB_TIMEOUT && !(run->gpu_use_pct > 0)
        && load_is_negligible(run->cpu_s / run->wall_s, workload->cores)) {
        return true;
    }
    return (run->state == JOB_COMPLETED || run->state == JOB_TIMEOUT)
           && has_dead_gpus(workload, run);
}

static void note_work(SurveyedWorkload *workload, const PlanNode *node)
{
    workload->worked_on = workload->worked_on != NULL ? workload->worked_on : node;
    workload->worked_on_others |= node != workload->worked_on;
}

/* A job that was stopped from outside says nothing of its node, nor an undated one of when. */
static void keep_ending(CapacitySurvey *survey, SurveyedWorkload *workload, const SurveyedRun *run,
                        const RunEnding *ending)
{
    if (ending->end_time == 0) {
        return;
    }
    if (is_idle_run(workload, run)) {
        g_array_append_vals(survey->idle_endings, &(IdleEnding){survey->endings->len, workload}, 1);
    } else if (run->state == JOB_COMPLETED) {
        if (run->wall_s >= workload->queue->sampled_s && !has_dead_gpus(workload, run)) {
            note_work(workload, ((const PlanSeat *)ending->seats->pdata[0])->node);
        }
    } else if (run->state != JOB_FAILED && run->state != JOB_NODE_FAIL) {
        return;
    }
    g_array_append_vals(survey->endings, ending, 1);
}

/* An idle run counts as a failure only if its workload works on another node. Otherwise a few users
 * who waste the same node would excuse each other. */
static void fail_idle_endings(CapacitySurvey *survey)
{
    for (guint i = 0; i < survey->idle_endings->len; i++) {
        const IdleEnding *idle = &g_array_index(survey->idle_endings, IdleEnding, i);
        RunEnding *ending = &g_array_index(survey->endings, RunEnding, idle->ending);
        const PlanNode *node = ((const PlanSeat *)ending->seats->pdata[0])->node;
        const PlanNode *other = idle->workload->worked_on;
        if (idle->workload->worked_on_others || (other != NULL && other != node)) {
            ending->state = JOB_FAILED;
        }
    }
}

static void add_run(CapacitySurvey *survey, SurveyedWorkload *workload, const SurveyedRun *run)
{
    const Selection *selection = survey->selection;
    bool is_selected = workload->is_selected && run->is_selected;
    const GPtrArray *seats = find_seats(survey, workload, run->hosts);
    Demand demand = demand_of(survey, workload, run);
    bool is_dated = !isnan(run->end_time) || !isnan(run->start_time) || run->state == JOB_PENDING;
    if (is_selected && is_dated) {
        Demand share =
            selection->node != NULL && seats != NULL ? divided(demand, seats->len) : demand;
        fullness_add(survey->fullness, workload->queue->ledger, &share);
    }
    bool ended = isnan(run->end_time) ? period_is_all(selection->period)
                                      : run->end_time < (double)selection->period.end;
    if (ended && seats != NULL) {
        RunEnding ending = {run->id, workload->member, seats,
                            (uint32_t)known_or(time_of(run->end_time), 0), run->state};
        note_ending(&ending, divided(demand, count_nodes(workload, seats, run)), is_selected);
        keep_ending(survey, workload, run, &ending);
    }
}

void capacity_survey_add(CapacitySurvey *survey, const SurveyedRun *run)
{
    if (survey->error == NULL && !(run->flags & JOB_NO_SLOT)) {
        SurveyedWorkload *workload = find_workload(survey, run->workload);
        if (workload->member != NULL) {
            add_run(survey, workload, run);
        }
    }
}

static bool visit_run(void *survey, sqlite3_value **row, GError **error G_GNUC_UNUSED)
{
    SurveyedRun run = {
        .id = sqlite3_value_int64(row[ARG_ID]),
        .workload = sqlite3_value_int64(row[ARG_WORKLOAD]),
        .hosts = sqlite3_value_int64(row[ARG_HOSTS]),
        .state = (JobState)sqlite3_value_int(row[ARG_STATE]),
        .flags = (uint64_t)sqlite3_value_int64(row[ARG_FLAGS]),
        .ready_time = value_number(row[ARG_READY_TIME]),
        .start_time = value_number(row[ARG_START_TIME]),
        .end_time = value_number(row[ARG_END_TIME]),
        .wall_s = value_number(row[ARG_WALL_S]),
        .cpu_s = value_number(row[ARG_CPU_S]),
        .gpu_use_pct = value_number(row[ARG_GPU_USE_PCT]),
        .cores = value_number(row[ARG_CORES]),
        .nodes = value_number(row[ARG_NODES]),
        .pe = (const char *)sqlite3_value_text(row[ARG_PE]),
        .is_selected = sqlite3_value_int(row[ARG_IS_SELECTED]),
    };
    capacity_survey_add(survey, &run);
    return true;
}

static Statement *selected_statement(const CapacitySurvey *survey, const char *name, GError **error)
{
    Statement *statement = statement_new(survey->store, name, error);
    if (statement != NULL) {
        selection_bind(survey->selection, statement);
    }
    return statement;
}

static bool read_runs(CapacitySurvey *survey, bool has_ended_runs, GError **error)
{
    g_autoptr(Statement) runs = selected_statement(survey, "capacity/runs", error);
    if (runs == NULL) {
        return false;
    }
    statement_bind_integer(runs, ":has_ended_runs", has_ended_runs);
    bool was_read = statement_visit(runs, visit_run, survey, error);
    if (was_read && survey->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&survey->error));
        return false;
    }
    return was_read;
}

/* The part of the period that can be full: up to now, and for "all" the span of the records. */
static bool find_bounds(Store *store, const Selection *selection, Period *bounds,
                        int64_t *newest_time, GError **error)
{
    int64_t now = time_now();
    *bounds = selection->period;
    if (!store_read_integer(store, "capacity/newest_time", newest_time, error)
        || (period_is_all(*bounds)
            && !store_read_integer(store, "capacity/oldest_time", &bounds->start, error))) {
        return false;
    }
    if (period_is_all(*bounds)) {
        *bounds = (Period){known_or(bounds->start, 0), known_or(*newest_time, 0)};
    } else if (now > bounds->start) {
        bounds->end = MIN(bounds->end, MAX(now, *newest_time));
    }
    return true;
}

bool capacity_create_tables(Store *store, GError **error)
{
    return store_run(store, "capacity/create", error) && store_run(store, "fullness/create", error);
}

CapacitySurvey *capacity_survey_new(Store *store, const Config *config, const Selection *selection,
                                    GError **error)
{
    Period bounds;
    int64_t newest_time = UNKNOWN;
    if (!find_bounds(store, selection, &bounds, &newest_time, error)) {
        return NULL;
    }
    g_autoptr(CapacitySurvey) survey = g_new(CapacitySurvey, 1);
    *survey = (CapacitySurvey){
        .store = store,
        .config = config,
        .selection = selection,
        .newest_time = newest_time,
        .plan = floor_plan_new(),
        .fullness = fullness_new(bounds),
        .endings = g_array_new(false, false, sizeof(RunEnding)),
        .idle_endings = g_array_new(false, false, sizeof(IdleEnding)),
        .workloads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .queues = g_hash_table_new_full(NULL, NULL, NULL, queue_free),
    };
    survey->read_workload = selected_statement(survey, "capacity/workload", error);
    survey->read_hosts =
        survey->read_workload != NULL ? statement_new(store, "capacity/hosts", error) : NULL;
    return survey->read_hosts != NULL ? g_steal_pointer(&survey) : NULL;
}

void capacity_survey_free(CapacitySurvey *survey)
{
    sqlite3_finalize(survey->read_workload);
    sqlite3_finalize(survey->read_hosts);
    g_hash_table_unref(survey->queues);
    g_hash_table_unref(survey->workloads);
    g_array_unref(survey->endings);
    g_array_unref(survey->idle_endings);
    fullness_free(survey->fullness);
    floor_plan_free(survey->plan);
    g_clear_error(&survey->error);
    g_free(survey);
}

static bool complete(CapacitySurvey *survey, bool has_ended_runs, GError **error)
{
    if (!read_runs(survey, has_ended_runs, error)) {
        return false;
    }
    fail_idle_endings(survey);
    g_autoptr(GPtrArray) faults = node_faults_find(survey->endings);
    return plan_tables_write(survey->store, survey->plan, faults, error)
           && fullness_write(survey->fullness, survey->store, error);
}

bool capacity_survey_finish(CapacitySurvey *survey, bool has_ended_runs, GError **error)
{
    Store *store = survey->store;
    int64_t kept = UNKNOWN;
    if (!store_run(store, "kept_survey/note_basis", error)
        || (survey->selection->user != NULL
            && !store_read_integer(store, "kept_survey/find", &kept, error))) {
        return false;
    }
    return is_known(kept) ? store_run_with(store, "kept_survey/restore", ":survey", kept, error)
                                && store_run(store, "capacity/find_shapes", error)
                          : complete(survey, has_ended_runs, error);
}

bool capacity_keep(Store *store, GError **error)
{
    return store_run(store, "kept_survey/keep", error);
}

static bool survey_alone(Store *store, const Config *config, const Selection *selection,
                         GError **error)
{
    g_autoptr(CapacitySurvey) survey = capacity_survey_new(store, config, selection, error);
    return survey != NULL && complete(survey, false, error);
}

bool capacity_survey(Store *store, const Config *config, const Selection *selection, GError **error)
{
    return capacity_create_tables(store, error) && store_run(store, "capacity/begin", error)
           && store_finish(store, survey_alone(store, config, selection, error), error);
}
