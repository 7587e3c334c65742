#include "analyze/summary/runs.h"

#define IS_WANTED "workload_is_wanted"

struct RunReader {
    sqlite3 *connection;
    Census *census;
    GTimeZone *zone;
    Statement *runs;
    Statement *context;
    GHashTable *contexts; /* id -> Context */
    GArray *day_times;    /* of double; the first is for undated runs */
    int64_t day_end_time;
    Workload *const *batch;
    size_t batch_size;
    Run *memory;
};

/* The columns of summary/runs. */
enum {
    COLUMN_ID,
    COLUMN_NUMBER,
    COLUMN_TASK,
    COLUMN_ORIGIN,
    COLUMN_WORKLOAD,
    COLUMN_CONTEXT,
    COLUMN_STATE,
    COLUMN_FLAGS,
    COLUMN_SUBMIT_TIME,
    COLUMN_HELD_S,
    COLUMN_START_TIME,
    COLUMN_END_TIME,
    COLUMN_WALL_S,
    COLUMN_CPU_MS,
    COLUMN_LOST_WALL_S,
    COLUMN_CORES,
    COLUMN_NODES,
    COLUMN_TASKS,
    COLUMN_MEM_PEAK_BYTES,
    COLUMN_PEAK_BASIS,
    COLUMN_IO_BYTES,
    COLUMN_GPU_USE_PCT,
    COLUMN_WORKDIR,
};

/* Answered from the index, this spares SQLite the rows of other users. */
static void call_is_wanted(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    const Workload *workload =
        census_workload(sqlite3_user_data(context), sqlite3_value_int64(arguments[0]));
    sqlite3_result_int(context, workload != NULL && workload->runs != NULL);
}

RunReader *run_reader_new(Store *store, Census *census, const Selection *selection, GTimeZone *zone,
                          GError **error)
{
    g_autoptr(RunReader) reader = g_new(RunReader, 1);
    *reader = (RunReader){
        .connection = store_connection(store),
        .census = census,
        .zone = zone,
        .contexts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .day_times = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    if (sqlite3_create_function(reader->connection, IS_WANTED, 1, SQLITE_UTF8, census,
                                call_is_wanted, NULL, NULL)
        != SQLITE_OK) {
        sqlite_failure(reader->connection, error);
        return NULL;
    }
    reader->runs = statement_new(store, "summary/runs", error);
    reader->context = reader->runs != NULL ? statement_new(store, "summary/context", error) : NULL;
    if (reader->context == NULL) {
        return NULL;
    }
    selection_bind(selection, reader->runs);
    selection_bind(selection, reader->context);
    return g_steal_pointer(&reader);
}

static void release_batch(RunReader *reader)
{
    for (size_t i = 0; i < reader->batch_size; i++) {
        reader->batch[i]->runs = NULL;
    }
    g_free(reader->memory);
}

void run_reader_free(RunReader *reader)
{
    release_batch(reader);
    sqlite3_finalize(reader->runs);
    sqlite3_finalize(reader->context);
    sqlite3_create_function(reader->connection, IS_WANTED, 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    g_hash_table_unref(reader->contexts);
    g_array_unref(reader->day_times);
    g_free(reader);
}

static const Context *find_context(RunReader *reader, int64_t id, GError **error)
{
    Context *context = g_hash_table_lookup(reader->contexts, GSIZE_TO_POINTER(id));
    if (context != NULL) {
        return context;
    }
    Statement *row = reader->context;
    statement_bind_integer(row, ":id", id);
    if (statement_step(row, error) == STEP_FAILED) {
        return NULL;
    }
    context = g_new(Context, 1);
    *context = (Context){
        .id = id,
        .group = census_keep(reader->census, statement_string(row, 0)),
        .account = census_keep(reader->census, statement_string(row, 1)),
        .qos = census_keep(reader->census, statement_string(row, 2)),
        .pe = census_keep(reader->census, statement_string(row, 3)),
        .resources = census_keep(reader->census, statement_string(row, 4)),
        .mem_resource = census_keep(reader->census, statement_string(row, 5)),
    };
    sqlite3_reset(row);
    g_hash_table_insert(reader->contexts, GSIZE_TO_POINTER(id), context);
    return context;
}

/* Runs come in the order of their ends, so the calendar is asked once a day. */
static uint16_t find_day(RunReader *reader, int64_t end_time)
{
    if (!is_known(end_time)) {
        return 0;
    }
    if (end_time >= reader->day_end_time && reader->day_times->len <= UINT16_MAX) {
        double day_time = (double)zone_day_start(reader->zone, end_time, 0);
        g_array_append_val(reader->day_times, day_time);
        reader->day_end_time = zone_day_start(reader->zone, end_time, 1);
    }
    return (uint16_t)(reader->day_times->len - 1);
}

double run_reader_day_time(const RunReader *reader, uint16_t day)
{
    return g_array_index(reader->day_times, double, day);
}

static float narrow(Statement *row, int column)
{
    return (float)statement_number(row, column);
}

static Run read_run(RunReader *reader, const Workload *workload, const Context *context)
{
    Statement *row = reader->runs;
    int64_t end_time = statement_integer(row, COLUMN_END_TIME);
    Run run = {
        .id = sqlite3_column_int64(row, COLUMN_ID),
        .number = sqlite3_column_int64(row, COLUMN_NUMBER),
        .context = context,
        .submit_time = statement_number(row, COLUMN_SUBMIT_TIME),
        .start_time = statement_number(row, COLUMN_START_TIME),
        .end_time = is_known(end_time) ? (double)end_time : NAN,
        .mem_peak_bytes = statement_number(row, COLUMN_MEM_PEAK_BYTES),
        .io_bytes = statement_number(row, COLUMN_IO_BYTES),
        .held_s = (float)sqlite3_column_double(row, COLUMN_HELD_S),
        .wall_s = narrow(row, COLUMN_WALL_S),
        .cpu_s = (float)(statement_number(row, COLUMN_CPU_MS) / 1000),
        .lost_wall_s = (float)sqlite3_column_double(row, COLUMN_LOST_WALL_S),
        .cores = narrow(row, COLUMN_CORES),
        .nodes = narrow(row, COLUMN_NODES),
        .tasks = narrow(row, COLUMN_TASKS),
        .gpu_use_pct = narrow(row, COLUMN_GPU_USE_PCT),
        .flags = (uint32_t)sqlite3_column_int64(row, COLUMN_FLAGS),
        .task = (uint32_t)sqlite3_column_int64(row, COLUMN_TASK),
        .workdir = (uint32_t)sqlite3_column_int64(row, COLUMN_WORKDIR),
        .day = find_day(reader, end_time),
        .origin = (uint16_t)sqlite3_column_int(row, COLUMN_ORIGIN),
        .state = (uint8_t)sqlite3_column_int(row, COLUMN_STATE),
        .peak_basis = (uint8_t)sqlite3_column_int(row, COLUMN_PEAK_BASIS),
    };
    if (run.flags & JOB_NO_SLOT) {
        run.cores = 0;
    } else if (isnan(run.cores)) {
        run.cores = (float)workload->cores_req;
    }
    return run;
}

static void begin_batch(RunReader *reader, Workload *const *workloads, size_t count)
{
    release_batch(reader);
    reader->batch = workloads;
    reader->batch_size = count;
    size_t runs = 0;
    for (size_t i = 0; i < count; i++) {
        runs += workloads[i]->period_runs;
    }
    reader->memory = g_new(Run, runs);
    while (count-- > 0) {
        runs -= workloads[count]->period_runs;
        workloads[count]->runs = reader->memory + runs;
    }
    g_array_set_size(reader->day_times, 1);
    g_array_index(reader->day_times, double, 0) = NAN;
    reader->day_end_time = INT64_MIN;
}

static bool read_rows(RunReader *reader, GError **error)
{
    Step step;
    while ((step = statement_step(reader->runs, error)) == STEP_ROW) {
        Workload *workload =
            census_workload(reader->census, sqlite3_column_int64(reader->runs, COLUMN_WORKLOAD));
        const Context *context =
            find_context(reader, sqlite3_column_int64(reader->runs, COLUMN_CONTEXT), error);
        if (context == NULL) {
            return false;
        }
        /* The census was taken in the same transaction. */
        g_assert(workload->run_count < workload->period_runs);
        workload->runs[workload->run_count++] = read_run(reader, workload, context);
    }
    return step == STEP_DONE;
}

bool run_reader_load(RunReader *reader, Workload *const *workloads, size_t count, GError **error)
{
    begin_batch(reader, workloads, count);
    const GArray *ids = reader->census->user_runs;
    if (ids == NULL) {
        return read_rows(reader, error);
    }
    /* One user's runs are found sooner by id than by a second pass over the period. */
    int parameter = sqlite3_bind_parameter_index(reader->runs, ":id");
    bool succeeded = true;
    for (guint i = 0; succeeded && i < ids->len; i++) {
        sqlite3_bind_int64(reader->runs, parameter, g_array_index(ids, int64_t, i));
        succeeded = read_rows(reader, error);
    }
    return succeeded;
}
