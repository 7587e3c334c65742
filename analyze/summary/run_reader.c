#include "analyze/summary/run_reader.h"

#include "analyze/capacity/capacity.h"
#include "analyze/rules/rulebook.h"

#define IS_WANTED "workload_is_wanted"
#define TAKE_RUN "take_run"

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
};

/* TAKE_RUN gets the members, and then these. */
enum {
    ARGUMENT_CONTEXT = G_N_ELEMENTS(members),
    ARGUMENT_HOSTS,
    ARGUMENT_COUNT
};

typedef struct {
    Census *census;
    GTimeZone *zone;
    Statement *context;
    CapacitySurvey *survey; /* NULL unless all the period's runs are read */
    int64_t day_end_time;
} RunReader;

/* Answered from the index, this spares SQLite the rows of other users. */
static void call_is_wanted(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    const Workload *workload =
        census_workload(sqlite3_user_data(context), sqlite3_value_int64(arguments[0]));
    sqlite3_result_int(context, workload != NULL && workload->is_selected);
}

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
    context->gpu_type_is_read = g_hash_table_contains(cluster->read_gpu_types, context->gpu_type);
    g_hash_table_insert(cluster->contexts, GSIZE_TO_POINTER(id), context);
    return context;
}

/* Runs come in the order of their ends, so the calendar is asked once a day. */
static uint16_t find_day(RunReader *reader, double end_time)
{
    GArray *day_times = reader->census->day_times;
    if (isnan(end_time)) {
        return 0;
    }
    if (end_time >= (double)reader->day_end_time && day_times->len <= UINT16_MAX) {
        double day_time = (double)zone_day_start(reader->zone, (int64_t)end_time, 0);
        g_array_append_val(day_times, day_time);
        reader->day_end_time = zone_day_start(reader->zone, (int64_t)end_time, 1);
    }
    return (uint16_t)(day_times->len - 1);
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

static void survey_run(CapacitySurvey *survey, const Run *run, int64_t hosts)
{
    capacity_survey_add(survey, &(SurveyedRun){
                                    .id = run->id,
                                    .workload = run->workload,
                                    .hosts = hosts,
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

/* A call for each run costs far less than a row of results. */
static void call_take_run(sqlite3_context *context, int count G_GNUC_UNUSED,
                          sqlite3_value **arguments)
{
    RunReader *reader = sqlite3_user_data(context);
    Run run = {0};
    read_members(arguments, &run);
    Workload *workload = census_workload(reader->census, run.workload);
    g_autoptr(GError) error = NULL;
    run.context = find_context(reader, workload->queue->cluster,
                               sqlite3_value_int64(arguments[ARGUMENT_CONTEXT]), &error);
    if (run.context == NULL) {
        sqlite3_result_error(context, error->message, -1);
        return;
    }
    run.day = find_day(reader, run.end_time);
    if (run.flags & JOB_NO_SLOT) {
        run.cores = 0;
    } else if (isnan(run.cores)) {
        run.cores = (float)workload->cores_req;
    }
    /* The census was taken in the same transaction. */
    g_assert(workload->run_count < workload->period_runs);
    workload->runs[workload->run_count++] = run;
    if (reader->survey != NULL) {
        survey_run(reader->survey, &run, sqlite3_value_int64(arguments[ARGUMENT_HOSTS]));
    }
}

static Statement *runs_statement(Store *store, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT " TAKE_RUN "(");
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        g_string_append_printf(sql, "%s, ", members[i].column);
    }
    g_string_append_printf(sql, "context, hosts) FROM (%.*s)",
                           TEXT_ARGS(statement_sql("summary/runs")));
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
    const GArray *ids = reader->census->user_runs;
    if (ids == NULL) {
        return statement_run(runs, error);
    }
    /* One user's runs are found sooner by id than by a second pass over the period. */
    int parameter = sqlite3_bind_parameter_index(runs, ":id");
    bool succeeded = true;
    for (guint i = 0; succeeded && i < ids->len; i++) {
        sqlite3_bind_int64(runs, parameter, g_array_index(ids, int64_t, i));
        succeeded = statement_run(runs, error);
    }
    return succeeded;
}

static bool read_with_functions(RunReader *reader, Store *store, const Selection *selection,
                                GError **error)
{
    sqlite3 *connection = store_connection(store);
    bool has_functions = sqlite3_create_function(connection, IS_WANTED, 1, SQLITE_UTF8,
                                                 reader->census, call_is_wanted, NULL, NULL)
                             == SQLITE_OK
                         && sqlite3_create_function(connection, TAKE_RUN, ARGUMENT_COUNT,
                                                    SQLITE_UTF8, reader, call_take_run, NULL, NULL)
                                == SQLITE_OK;
    bool succeeded = has_functions ? read_selected(reader, store, selection, error)
                                   : sqlite_failure(connection, error);
    sqlite3_create_function(connection, IS_WANTED, 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    sqlite3_create_function(connection, TAKE_RUN, ARGUMENT_COUNT, SQLITE_UTF8, NULL, NULL, NULL,
                            NULL);
    return succeeded;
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

static void make_places(Census *census)
{
    Workload **selected = (Workload **)census->selected->pdata;
    for (unsigned i = 0; i < census->selected->len; i++) {
        census->run_places += selected[i]->period_runs;
    }
    Run *place = census->runs = g_new0(Run, census->run_places);
    for (unsigned i = 0; i < census->selected->len; i++) {
        selected[i]->runs = place;
        place += selected[i]->period_runs;
    }
    g_array_append_vals(census->day_times, &(double){NAN}, 1);
}

bool runs_read(Census *census, Store *store, const Config *config, const Selection *selection,
               GError **error)
{
    g_autoptr(CapacitySurvey) survey = capacity_survey_new(store, config, selection, error);
    if (survey == NULL) {
        return false;
    }
    bool reads_all = selection->user == NULL && selection->group == NULL && selection->node == NULL;
    RunReader reader = {.census = census,
                        .zone = config_zone(config),
                        .survey = reads_all ? survey : NULL,
                        .day_end_time = INT64_MIN};
    make_places(census);
    if (!read_with_functions(&reader, store, selection, error)
        || !capacity_survey_finish(survey, reads_all, error)
        || !mark_bad_node_runs(census, store, error)) {
        return false;
    }
    for (unsigned i = 0; i < census->selected->len; i++) {
        runs_arrange(census, g_ptr_array_index(census->selected, i));
    }
    return true;
}
