#include "analyze/summary/runs.h"

#include "analyze/rules/rulebook.h"

#define IS_WANTED "workload_is_wanted"

/* With fewer runs than this, none of a workload's loads is called an outlier. With more, one run
 * in OUTLIER_RARITY may be, and at least one. */
#define OUTLIER_MIN_RUNS 4
#define OUTLIER_RARITY 50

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
};

typedef struct {
    Census *census;
    GTimeZone *zone;
    Statement *runs;
    Statement *context;
    int columns[G_N_ELEMENTS(members)];
    int context_column;
    GHashTable *bad_node_runs; /* a set of ids */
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

static void read_members(const RunReader *reader, Run *run)
{
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        sqlite3_value *value = sqlite3_column_value(reader->runs, reader->columns[i]);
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

static bool read_run(RunReader *reader, GError **error)
{
    Run run;
    read_members(reader, &run);
    Workload *workload = census_workload(reader->census, run.workload);
    run.context = find_context(reader, workload->queue->cluster,
                               sqlite3_column_int64(reader->runs, reader->context_column), error);
    run.day = find_day(reader, run.end_time);
    run.is_on_bad_node = run.state != JOB_COMPLETED
                         && g_hash_table_contains(reader->bad_node_runs, GSIZE_TO_POINTER(run.id));
    if (run.flags & JOB_NO_SLOT) {
        run.cores = 0;
    } else if (isnan(run.cores)) {
        run.cores = (float)workload->cores_req;
    }
    /* The census was taken in the same transaction. */
    g_assert(workload->run_count < workload->period_runs);
    workload->runs[workload->run_count++] = run;
    return run.context != NULL;
}

static bool read_rows(RunReader *reader, GError **error)
{
    Step step;
    while ((step = statement_step(reader->runs, error)) == STEP_ROW) {
        if (!read_run(reader, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

static bool read_selected(RunReader *reader, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        reader->columns[i] = statement_column(reader->runs, members[i].column);
    }
    reader->context_column = statement_column(reader->runs, "context");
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

static bool read_bad_node_runs(GHashTable *ids, Store *store, GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "summary/bad_node_runs", error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        g_hash_table_add(ids, GSIZE_TO_POINTER(row_integer(row, "run")));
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

/* Only a load past the run's cores can be an outlier, so most workloads need no sorting. */
static double peer_load(const Workload *workload)
{
    bool any_is_over = false;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        any_is_over = any_is_over || run->cpu_s > 2 * run->cores * run->wall_s;
    }
    if (!any_is_over) {
        return 0;
    }
    g_auto(Series) loads = {0};
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        if (run->wall_s > 0 && run->wall_s >= workload->queue->cluster->sampled_s) {
            series_add(&loads, (double)run->cpu_s / run->wall_s);
        }
    }
    series_sort(&loads);
    size_t outliers = MAX(loads.count / OUTLIER_RARITY, 1);
    return loads.count >= OUTLIER_MIN_RUNS ? loads.values[loads.count - 1 - outliers] : 0;
}

static int by_group(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    return g_strcmp0(((const Run *)left)->context->group, ((const Run *)right)->context->group);
}

static void split_by_group(Census *census, Workload *workload)
{
    bool is_mixed = false;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        is_mixed = is_mixed || run->context->group != workload->runs->context->group;
    }
    if (!is_mixed) {
        return;
    }
    g_qsort_with_data(workload->runs, (int)workload->run_count, sizeof(Run), by_group, NULL);
    const Workload whole = *workload;
    workload->first_share = census->shares->len;
    Workload *share = NULL;
    for (Run *run = whole.runs; run < whole.runs + whole.run_count; run++) {
        if (share == NULL || run->context->group != share->runs->context->group) {
            share = g_new(Workload, 1);
            g_ptr_array_add(census->shares, share);
            *share = whole;
            share->id = -(int64_t)census->shares->len;
            share->runs = run;
            share->run_count = 0;
            workload->share_count++;
        }
        share->run_count++;
    }
}

bool runs_read(Census *census, Store *store, const Selection *selection, GTimeZone *zone,
               GError **error)
{
    sqlite3 *connection = store_connection(store);
    if (sqlite3_create_function(connection, IS_WANTED, 1, SQLITE_UTF8, census, call_is_wanted, NULL,
                                NULL)
        != SQLITE_OK) {
        return sqlite_failure(connection, error);
    }
    g_autoptr(GHashTable) bad_node_runs = g_hash_table_new(NULL, NULL);
    RunReader reader = {
        .census = census, .zone = zone, .bad_node_runs = bad_node_runs, .day_end_time = INT64_MIN};
    bool succeeded = read_bad_node_runs(bad_node_runs, store, error)
                     && (reader.runs = statement_new(store, "summary/runs", error)) != NULL
                     && (reader.context = statement_new(store, "summary/context", error)) != NULL;
    if (succeeded) {
        selection_bind(selection, reader.runs);
        selection_bind(selection, reader.context);
        make_places(census);
        succeeded = read_selected(&reader, error);
    }
    sqlite3_finalize(reader.runs);
    sqlite3_finalize(reader.context);
    sqlite3_create_function(connection, IS_WANTED, 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    for (unsigned i = 0; succeeded && i < census->selected->len; i++) {
        Workload *workload = g_ptr_array_index(census->selected, i);
        workload->is_named_as_session =
            name_is_listed(workload->queue->cluster->interactive_names, workload->stem);
        workload->peer_load = peer_load(workload);
        split_by_group(census, workload);
    }
    return succeeded;
}

RunFacts run_facts(const Workload *workload, const Run *run)
{
    return (RunFacts){
        .scheduler = workload->scheduler,
        .state = run->state,
        .flags = (uint64_t)run->flags,
        .cores_req = workload->cores_req,
        .cores = run->cores,
        .nodes = run->nodes,
        .wall_req_s = workload->wall_req_s,
        .wall_s = run->wall_s,
        .cpu_s = run->cpu_s,
        .mem_req_bytes = workload->mem_req_bytes,
        .mem_peak_bytes = run->mem_peak_bytes,
        .peak_basis = run->peak_basis,
        .io_bytes = run->io_bytes,
        .gpus = workload->gpus,
        .gpu_use_basis = run->gpu_use_basis,
        .gpu_use_pct = run->gpu_use_pct,
        .caps_address_space = run->context->caps_address_space,
    };
}

RunSetting run_setting(const Workload *workload, const Run *run)
{
    const Cluster *cluster = workload->queue->cluster;
    return (RunSetting){
        .sampled_s = cluster->sampled_s,
        .peer_load = workload->peer_load,
        .kills_for_memory = cluster->kills_for_memory,
        .is_session = workload->is_named_as_session,
        .pe_spans_nodes = run->context->pe_spans_nodes,
        .is_on_bad_node = run->is_on_bad_node,
        .in_gpu_queue = workload->queue->is_for_gpus,
        .counts_gpus =
            !isnan(cluster->first_gpu_time) && !(run->end_time < cluster->first_gpu_time),
        .gpu_type_is_read = run->context->gpu_type_is_read,
        .sums_gpus = cluster->sums_gpus,
    };
}

Measure run_measure(const Workload *workload, const Run *run)
{
    RunFacts facts = run_facts(workload, run);
    RunSetting setting = run_setting(workload, run);
    return measure_run(&facts, &setting);
}
