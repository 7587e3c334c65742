#include "analyze/summary/run_reader.h"

#define TAKE_RUN "take_run"

/* Stepping over this many unwanted rows costs about as much as seeking past them. */
#define GAP_ROWS_MAX 8

/* A statement reads at most this many rows, so that a writer never waits long. */
#define CHUNK_ROWS_MAX 16384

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
    Run *wanted = &reader->census->runs[place - 1];
    Workload *workload = census_workload(reader->census, run.workload);
    /* A load since the census may have moved it to another workload. */
    if (workload == NULL || !workload->is_selected || wanted < workload->runs
        || wanted >= workload->runs + workload->period_runs) {
        return;
    }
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
    *wanted = run;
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
            (uint32_t)(census_run(census, &counted[i]) - census->runs) + 1;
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
        for (size_t i = first;
             i < MIN(reader->id_count, first + CHUNK_ROWS_MAX) && i - last <= GAP_ROWS_MAX; i++) {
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

struct RunReading {
    Store *store;
    const Selection *selection;
    GThread *thread; /* NULL if the store is the caller's */
    GError *error;
};

static gpointer read_census(gpointer data)
{
    RunReading *reading = data;
    g_autoptr(Census) census = census_take(reading->store, reading->selection, &reading->error);
    bool succeeded = census != NULL && census_make_places(census, &reading->error)
                     && fill_places(census, reading->store, reading->selection, &reading->error);
    return succeeded ? g_steal_pointer(&census) : NULL;
}

RunReading *run_reading_start(Store *store, const Selection *selection, GError **error)
{
    Text path = text_of(sqlite3_db_filename(store_connection(store), "main"));
    Store *source = path.length > 0 ? store_open(path.data, STORE_READ, error) : store;
    if (source == NULL) {
        return NULL;
    }
    RunReading *reading = g_new(RunReading, 1);
    *reading = (RunReading){.store = source, .selection = selection};
    if (source != store) {
        reading->thread = g_thread_new("runs", read_census, reading);
    }
    return reading;
}

Census *run_reading_finish(RunReading *reading, GError **error)
{
    Census *census =
        reading->thread != NULL ? g_thread_join(reading->thread) : read_census(reading);
    if (reading->thread != NULL) {
        store_close(reading->store);
    }
    if (census == NULL) {
        g_propagate_error(error, reading->error);
    }
    g_free(reading);
    return census;
}
