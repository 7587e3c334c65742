#include "analyze/summary/run_reader.h"

#include "analyze/capacity/capacity.h"
#include "core/name_list.h"

#define TAKE_RUN "take_run"

/* Stepping over this many unwanted rows costs about as much as seeking past them. */
#define GAP_ROWS_MAX 8

/* Runs lie by workload, so in the order of their ends each would be a cache miss. */
#define PREFETCH_RUNS 8

typedef enum {
    AS_INT64,
    AS_DOUBLE,
    AS_FLOAT,
    AS_UINT32,
    AS_UINT16,
    AS_UINT8
} RunMemberType;

/* The members of a Run that are columns of summary/runs by the same name. */
/* clang-format off */
#define MEMBER(name)                                                                               \
    {#name, offsetof(Run, name),                                                                   \
     _Generic(((Run *)NULL)->name, int64_t: AS_INT64, double: AS_DOUBLE, float: AS_FLOAT,          \
              int32_t: AS_UINT32, uint32_t: AS_UINT32, uint16_t: AS_UINT16, uint8_t: AS_UINT8)}
/* clang-format on */
static const struct {
    const char *column;
    size_t offset;
    RunMemberType type;
} members[] = {
    MEMBER(id),
    MEMBER(number),
    MEMBER(task),
    MEMBER(origin),
    MEMBER(workload),
    MEMBER(state),
    MEMBER(flags),
    MEMBER(submit_time),
    MEMBER(held_s),
    MEMBER(start_time),
    MEMBER(end_time),
    MEMBER(wall_s),
    MEMBER(cpu_s),
    MEMBER(lost_wall_s),
    MEMBER(cores),
    MEMBER(nodes),
    MEMBER(tasks),
    MEMBER(mem_peak_bytes),
    MEMBER(peak_basis),
    MEMBER(io_bytes),
    MEMBER(gpu_use_pct),
    MEMBER(workdir),
    MEMBER(idle_nodes),
    MEMBER(idle_gpus),
    MEMBER(gpu_mem_peak_bytes),
    MEMBER(gpu_use_basis),
    MEMBER(billing),
    MEMBER(hosts),
};

/* TAKE_RUN gets the members, of which the first is the id, and then the context. */
enum {
    ARGUMENT_CONTEXT = G_N_ELEMENTS(members),
    ARGUMENT_COUNT
};

/* The table is read in the order of its ids: following the index would take twice as long. */
typedef struct {
    Census *census;
    Statement *context;
    int64_t first_id;
    size_t id_count;
    uint32_t *places; /* by id from the first: 1 + the run's place; 0 if it is not wanted */
} RunReader;

static const RunContext *find_context(RunReader *reader, Cluster *cluster, int64_t id,
                                      GError **error)
{
    RunContext *context = g_hash_table_lookup(cluster->contexts, GSIZE_TO_POINTER(id));
    if (context != NULL) {
        return context;
    }
    Statement *row = reader->context;
    statement_bind_integer(row, ":id", id);
    if (statement_step(row, error) == STEP_FAILED) {
        return NULL;
    }
    context = g_new(RunContext, 1);
    *context = (RunContext){
        .group = census_keep(reader->census, row_string(row, "grouping")),
        .account = census_keep(reader->census, row_string(row, "account")),
        .qos = census_keep(reader->census, row_string(row, "qos")),
        .pe = census_keep(reader->census, row_string(row, "pe")),
        .resources = census_keep(reader->census, row_string(row, "resources")),
        .mem_resource = census_keep(reader->census, row_string(row, "mem_resource")),
        .gpu_type = census_keep(reader->census, row_string(row, "gpu_type")),
    };
    sqlite3_reset(row);
    context->pe_spans_nodes = name_is_listed(cluster->distributed_pes, context->pe);
    context->caps_address_space = mem_resource_caps_address_space(text_of(context->mem_resource));
    g_hash_table_insert(cluster->contexts, GSIZE_TO_POINTER(id), context);
    return context;
}

static double number_of(sqlite3_value *value)
{
    return sqlite3_value_type(value) != SQLITE_NULL ? sqlite3_value_double(value) : NAN;
}

static void read_members(sqlite3_value **arguments, Run *run)
{
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        sqlite3_value *value = arguments[i];
        void *member = G_STRUCT_MEMBER_P(run, members[i].offset);
        switch (members[i].type) {
        case AS_DOUBLE:
            *(double *)member = number_of(value);
            break;
        case AS_FLOAT:
            *(float *)member = (float)number_of(value);
            break;
        case AS_INT64:
            *(int64_t *)member = sqlite3_value_int64(value);
            break;
        case AS_UINT32:
            *(uint32_t *)member = (uint32_t)sqlite3_value_int64(value);
            break;
        case AS_UINT16:
            *(uint16_t *)member = (uint16_t)sqlite3_value_int64(value);
            break;
        case AS_UINT8:
            *(uint8_t *)member = (uint8_t)sqlite3_value_int64(value);
            break;
        }
    }
}

/* A call for each run costs far less than a row of results. */
static void call_take_run(sqlite3_context *context, int count G_GNUC_UNUSED,
                          sqlite3_value **arguments)
{
    RunReader *reader = sqlite3_user_data(context);
    uint32_t place = reader->places[sqlite3_value_int64(arguments[0]) - reader->first_id];
    if (place == 0) {
        return;
    }
    Run run = {0};
    read_members(arguments, &run);
    Workload *workload = census_workload(reader->census, run.workload);
    g_autoptr(GError) error = NULL;
    run.context = find_context(reader, workload->queue->cluster,
                               sqlite3_value_int64(arguments[ARGUMENT_CONTEXT]), &error);
    if (run.context == NULL) {
        sqlite3_result_error(context, error->message, -1);
    }
    if (run.flags & JOB_NO_SLOT) {
        run.cores = 0;
    } else if (isnan(run.cores)) {
        run.cores = (float)workload->cores_req;
    }
    reader->census->runs[place - 1] = run;
}

static Run *run_of(const Census *census, const CountedRun *counted)
{
    return census_workload(census, counted->workload)->runs + counted->rank;
}

static void map_ids(RunReader *reader)
{
    const Census *census = reader->census;
    const CountedRun *counted = (const CountedRun *)census->selected_runs->data;
    int64_t last_id = reader->first_id = census->run_places > 0 ? counted[0].id : 0;
    for (size_t i = 0; i < census->run_places; i++) {
        reader->first_id = MIN(reader->first_id, counted[i].id);
        last_id = MAX(last_id, counted[i].id);
    }
    reader->id_count = (size_t)(last_id - reader->first_id) + 1;
    reader->places = g_new0(uint32_t, reader->id_count);
    for (size_t i = 0; i < census->run_places; i++) {
        reader->places[counted[i].id - reader->first_id] =
            (uint32_t)(run_of(census, &counted[i]) - census->runs) + 1;
    }
}

static Statement *runs_statement(Store *store, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT count(" TAKE_RUN "(");
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        g_string_append_printf(sql, "%s, ", members[i].column);
    }
    g_string_append_printf(sql, "context)) FROM (%.*s)", TEXT_ARGS(statement_sql("summary/runs")));
    return statement_from_sql(store, text_of(sql->str), "summary/runs", error);
}

static bool read_selected(RunReader *reader, Store *store, const Selection *selection,
                          GError **error)
{
    g_autoptr(Statement) context = statement_new(store, "summary/context", error);
    g_autoptr(Statement) runs = context != NULL ? runs_statement(store, error) : NULL;
    if (runs == NULL) {
        return false;
    }
    reader->context = context;
    selection_bind(selection, context);
    selection_bind(selection, runs);
    bool succeeded = true;
    for (size_t first = 0; succeeded && first < reader->id_count; first++) {
        if (reader->places[first] == 0) {
            continue;
        }
        size_t last = first;
        for (size_t i = first; i < reader->id_count && i - last <= GAP_ROWS_MAX; i++) {
            last = reader->places[i] != 0 ? i : last;
        }
        statement_bind_integer(runs, ":first", reader->first_id + (int64_t)first);
        statement_bind_integer(runs, ":last", reader->first_id + (int64_t)last);
        succeeded = statement_run(runs, error);
        first = last;
    }
    return succeeded;
}

static bool fill_places(Census *census, Store *store, const Selection *selection, GError **error)
{
    sqlite3 *connection = store_connection(store);
    RunReader reader = {.census = census};
    if (sqlite3_create_function(connection, TAKE_RUN, ARGUMENT_COUNT, SQLITE_UTF8, &reader,
                                call_take_run, NULL, NULL)
        != SQLITE_OK) {
        return sqlite_failure(connection, error);
    }
    map_ids(&reader);
    bool succeeded = read_selected(&reader, store, selection, error);
    sqlite3_create_function(connection, TAKE_RUN, ARGUMENT_COUNT, SQLITE_UTF8, NULL, NULL, NULL,
                            NULL);
    g_free(reader.places);
    return succeeded;
}

static void survey_run(CapacitySurvey *survey, const Run *run)
{
    capacity_survey_add(survey, &(SurveyedRun){
                                    .id = run->id,
                                    .workload = run->workload,
                                    .hosts = run->hosts,
                                    .state = run->state,
                                    .flags = (uint64_t)run->flags,
                                    .ready_time = run_ready_time(run),
                                    .start_time = run->start_time,
                                    .end_time = run->end_time,
                                    .wall_s = run->wall_s,
                                    .cores = run->cores,
                                    .nodes = run->nodes,
                                    .pe = run->context->pe,
                                    .is_selected = true,
                                });
}

/* In the order of their ends, the calendar is asked once a day. `survey` may be NULL. */
static void date_and_survey(Census *census, GTimeZone *zone, CapacitySurvey *survey)
{
    const CountedRun *counted = (const CountedRun *)census->selected_runs->data;
    GArray *day_times = g_array_append_vals(census->day_times, &(double){NAN}, 1);
    double day_end_time = -INFINITY;
    for (size_t i = 0; i < census->run_places; i++) {
        if (i + PREFETCH_RUNS < census->run_places) {
            const Run *ahead = run_of(census, &counted[i + PREFETCH_RUNS]);
            __builtin_prefetch(ahead);
            __builtin_prefetch(&ahead->wall_s);
            __builtin_prefetch(&ahead->state);
        }
        Run *run = run_of(census, &counted[i]);
        if (run->context == NULL) {
            continue;
        }
        if (run->end_time >= day_end_time && day_times->len <= UINT16_MAX) {
            double day_time = (double)zone_day_start(zone, (int64_t)run->end_time, 0);
            g_array_append_val(day_times, day_time);
            day_end_time = (double)zone_day_start(zone, (int64_t)run->end_time, 1);
        }
        run->day = isnan(run->end_time) ? 0 : (uint16_t)(day_times->len - 1);
        if (survey != NULL) {
            survey_run(survey, run);
        }
    }
}

/* The runs of other groups and nodes have left empty places. */
static void close_gaps(Workload *workload)
{
    for (Run *run = workload->runs; run < workload->runs + workload->period_runs; run++) {
        if (run->context != NULL && run != &workload->runs[workload->run_count++]) {
            workload->runs[workload->run_count - 1] = *run;
            run->context = NULL;
        }
    }
}

static bool mark_bad_node_runs(Census *census, Store *store, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_autoptr(Statement) row = statement_new(store, "summary/bad_node_runs", error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        g_hash_table_add(ids, GSIZE_TO_POINTER(row_integer(row, "run")));
    }
    size_t places = g_hash_table_size(ids) > 0 ? census->run_places : 0;
    for (size_t i = 0; i < places; i++) {
        Run *run = &census->runs[i];
        run->is_on_bad_node =
            run->state != JOB_COMPLETED && g_hash_table_contains(ids, GSIZE_TO_POINTER(run->id));
    }
    return step == STEP_DONE;
}

bool runs_read(Census *census, Store *store, const Config *config, const Selection *selection,
               GError **error)
{
    g_autoptr(CapacitySurvey) survey = capacity_survey_new(store, config, selection, error);
    if (survey == NULL || !census_make_places(census, error)
        || !fill_places(census, store, selection, error)) {
        return false;
    }
    bool has_all = selects_whole_clusters(selection);
    date_and_survey(census, config_zone(config), has_all ? survey : NULL);
    g_clear_pointer(&census->selected_runs, g_array_unref);
    if (!capacity_survey_finish(survey, has_all, error)
        || !mark_bad_node_runs(census, store, error)) {
        return false;
    }
    for (unsigned i = 0; i < census->selected->len; i++) {
        close_gaps(g_ptr_array_index(census->selected, i));
        runs_arrange(census, g_ptr_array_index(census->selected, i));
    }
    return true;
}
