#include "analyze/capacity/capacity.h"

#include "analyze/capacity/faults.h"
#include "analyze/capacity/fullness.h"
#include "analyze/capacity/plan_tables.h"
#include "analyze/rules/rulebook.h"

#include <math.h>

/* The arguments of survey_run() in capacity/runs. A function is handed a million rows in half the
 * time that it takes to step through them. */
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
    ARG_CORES,
    ARG_NODES,
    ARG_PE,
    ARG_IS_SELECTED,
    ARG_COUNT
};

/* What the runs of one workload share. */
typedef struct {
    PlanMember *member; /* NULL if its cluster is not selected */
    GHashTable *seats;  /* id of a host list -> its PlanSeats in this queue */
    QueueLedger *ledger;
    const char *distributed_pes;
    bool is_selected;
    double cores;
    double gpus;
    double mem_bytes;
} SurveyedWorkload;

typedef struct {
    const Config *config;
    const Selection *selection;
    int64_t newest_time; /* that any record tells of */
    FloorPlan *plan;
    Fullness *fullness;
    GArray *endings;
    GHashTable *workloads; /* id -> SurveyedWorkload */
    GHashTable *seats;     /* PlanQueue -> a SurveyedWorkload's `seats` */
    Statement *read_workload;
    Statement *read_hosts;
    GError *error;
} CapacitySurvey;

static int64_t integer_of(sqlite3_value *value)
{
    return sqlite3_value_type(value) != SQLITE_NULL ? sqlite3_value_int64(value) : UNKNOWN;
}

static double number_or(sqlite3_value *value, double otherwise)
{
    return sqlite3_value_type(value) != SQLITE_NULL ? sqlite3_value_double(value) : otherwise;
}

static void describe_workload(CapacitySurvey *survey, SurveyedWorkload *workload, Statement *row)
{
    const char *cluster = row_string(row, "cluster");
    const char *queue = row_string(row, "queue");
    g_autofree char *section = g_strconcat("cluster ", cluster, NULL);
    *workload = (SurveyedWorkload){
        .member = floor_plan_member(survey->plan, cluster, queue, row_string(row, "user")),
        .ledger = fullness_ledger(survey->fullness, cluster, queue),
        .distributed_pes = config_text(survey->config, section, "distributed_pes"),
        .is_selected = row_integer(row, "is_selected") == 1,
        .cores = row_number(row, "cores_req"),
        .gpus = row_number(row, "gpus"),
        .mem_bytes = row_number(row, "mem_req_bytes"),
    };
    workload->seats = g_hash_table_lookup(survey->seats, workload->member->queue);
    if (workload->seats == NULL) {
        workload->seats = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(survey->seats, workload->member->queue, workload->seats);
    }
}

static const SurveyedWorkload *find_workload(CapacitySurvey *survey, int64_t id)
{
    SurveyedWorkload *workload = g_hash_table_lookup(survey->workloads, GSIZE_TO_POINTER(id));
    if (workload == NULL) {
        workload = g_new0(SurveyedWorkload, 1);
        g_hash_table_insert(survey->workloads, GSIZE_TO_POINTER(id), workload);
        statement_bind_integer(survey->read_workload, ":id", id);
        while (statement_step(survey->read_workload, &survey->error) == STEP_ROW) {
            describe_workload(survey, workload, survey->read_workload);
        }
    }
    return workload;
}

/* NULL if the run names no host. */
static const GPtrArray *find_seats(CapacitySurvey *survey, const SurveyedWorkload *workload,
                                   int64_t hosts)
{
    const GPtrArray *seats = g_hash_table_lookup(workload->seats, GSIZE_TO_POINTER(hosts));
    if (seats == NULL && is_known(hosts)) {
        statement_bind_integer(survey->read_hosts, ":id", hosts);
        while (statement_step(survey->read_hosts, &survey->error) == STEP_ROW) {
            seats = floor_plan_seats(survey->plan, workload->member->queue,
                                     row_text(survey->read_hosts, "text"));
            g_hash_table_insert(workload->seats, GSIZE_TO_POINTER(hosts), (void *)seats);
        }
    }
    return seats != NULL && seats->len > 0 ? seats : NULL;
}

static Demand demand_of(const CapacitySurvey *survey, const SurveyedWorkload *workload,
                        sqlite3_value **run)
{
    Demand demand = {
        .cores = number_or(run[ARG_CORES], workload->cores),
        .gpus = workload->gpus,
        .mem_bytes = workload->mem_bytes,
        .ready_time = integer_of(run[ARG_READY_TIME]),
        .start_time = integer_of(run[ARG_START_TIME]),
        .end_time = integer_of(run[ARG_END_TIME]),
    };
    int64_t wall_s = integer_of(run[ARG_WALL_S]);
    if (!is_known(demand.end_time)) {
        bool has_run = is_known(demand.start_time) && wall_s > 0;
        demand.end_time = has_run ? demand.start_time + wall_s : survey->newest_time;
    } else if (!is_known(demand.start_time) && wall_s > 0) {
        demand.start_time = demand.end_time - wall_s;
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
                          sqlite3_value **run)
{
    const char *pe = (const char *)sqlite3_value_text(run[ARG_PE]);
    return pe != NULL && seats->len == 1 && name_is_listed(workload->distributed_pes, pe)
               ? NAN
               : MAX(number_or(run[ARG_NODES], 1), seats->len);
}

static void note_ending(CapacitySurvey *survey, const RunEnding *ending, Demand per_node,
                        bool is_selected)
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
    /* A job that was stopped from outside says nothing of its node, nor an undated one of when. */
    if ((failed || ending->state == JOB_COMPLETED) && ending->end_time > 0) {
        g_array_append_vals(survey->endings, ending, 1);
    }
}

static void add_run(CapacitySurvey *survey, const SurveyedWorkload *workload, sqlite3_value **run)
{
    const Selection *selection = survey->selection;
    JobState state = (JobState)sqlite3_value_int(run[ARG_STATE]);
    int64_t end_time = integer_of(run[ARG_END_TIME]);
    bool is_selected = workload->is_selected && sqlite3_value_int(run[ARG_IS_SELECTED]);
    const GPtrArray *seats = find_seats(survey, workload, integer_of(run[ARG_HOSTS]));
    Demand demand = demand_of(survey, workload, run);
    if (is_selected
        && (is_known(end_time) || is_known(demand.start_time) || state == JOB_PENDING)) {
        Demand share = divided(demand, selection->node != NULL && seats != NULL ? seats->len : 1);
        fullness_add(survey->fullness, workload->ledger, &share);
    }
    bool ended =
        is_known(end_time) ? end_time < selection->period.end : period_is_all(selection->period);
    if (ended && seats != NULL) {
        RunEnding ending = {sqlite3_value_int64(run[ARG_ID]), workload->member, seats,
                            (uint32_t)known_or(end_time, 0), state};
        note_ending(survey, &ending, divided(demand, count_nodes(workload, seats, run)),
                    is_selected);
    }
}

static void survey_run(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **run)
{
    CapacitySurvey *survey = sqlite3_user_data(context);
    if (survey->error == NULL && !((uint64_t)sqlite3_value_int64(run[ARG_FLAGS]) & JOB_NO_SLOT)) {
        const SurveyedWorkload *workload =
            find_workload(survey, sqlite3_value_int64(run[ARG_WORKLOAD]));
        if (workload->member != NULL) {
            add_run(survey, workload, run);
        }
    }
}

static Statement *selected_statement(Store *store, const Selection *selection, const char *name,
                                     GError **error)
{
    Statement *statement = statement_new(store, name, error);
    if (statement != NULL) {
        selection_bind(selection, statement);
    }
    return statement;
}

static bool read_runs(CapacitySurvey *survey, Store *store, GError **error)
{
    sqlite3 *connection = store_connection(store);
    const Selection *selection = survey->selection;
    if (sqlite3_create_function(connection, "survey_run", ARG_COUNT, SQLITE_UTF8, survey,
                                survey_run, NULL, NULL)
        != SQLITE_OK) {
        return sqlite_failure(connection, error);
    }
    g_autoptr(Statement) workload =
        selected_statement(store, selection, "capacity/workload", error);
    g_autoptr(Statement) hosts =
        workload != NULL ? statement_new(store, "capacity/hosts", error) : NULL;
    g_autoptr(Statement) runs =
        hosts != NULL ? selected_statement(store, selection, "capacity/runs", error) : NULL;
    survey->read_workload = workload;
    survey->read_hosts = hosts;
    bool was_read = runs != NULL && statement_run(runs, error);
    sqlite3_create_function(connection, "survey_run", ARG_COUNT, SQLITE_UTF8, NULL, NULL, NULL,
                            NULL);
    if (was_read && survey->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&survey->error));
        return false;
    }
    g_clear_error(&survey->error);
    return was_read;
}

/* The part of the period that can be full: up to now, and for "all" the span of the records. */
static bool find_bounds(Store *store, const Selection *selection, Period *bounds,
                        int64_t *newest_time, GError **error)
{
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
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

static bool survey_period(Store *store, const Config *config, const Selection *selection,
                          GError **error)
{
    Period bounds;
    int64_t newest_time = UNKNOWN;
    if (!find_bounds(store, selection, &bounds, &newest_time, error)) {
        return false;
    }
    g_autoptr(FloorPlan) plan = floor_plan_new();
    g_autoptr(Fullness) fullness = fullness_new(bounds);
    g_autoptr(GArray) endings = g_array_new(false, false, sizeof(RunEnding));
    g_autoptr(GHashTable) workloads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) seats =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    CapacitySurvey survey = {config,   selection, newest_time, plan,
                             fullness, endings,   workloads,   .seats = seats};
    if (!read_runs(&survey, store, error)) {
        return false;
    }
    g_autoptr(GPtrArray) faults = node_faults_find(endings);
    return plan_tables_write(store, plan, faults, error) && fullness_write(fullness, store, error);
}

bool capacity_survey(Store *store, const Config *config, const Selection *selection, GError **error)
{
    return store_run(store, "capacity/create", error) && store_run(store, "fullness/create", error)
           && store_run(store, "capacity/begin", error)
           && store_finish(store, survey_period(store, config, selection, error), error);
}
