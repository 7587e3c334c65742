#include "analyze/summary/run_reader.h"

#include "core/store_halves.h"

/* Stepping over this many unwanted rows costs about as much as seeking past them. */
#define GAP_ROWS_MAX 8

/* The lock is held for this many ids at a time, so that a writer never waits long. */
#define CHUNK_ROWS 16384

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

/* The members are visited, of which the first is the id, and then the context. */
#define ARGUMENT_CONTEXT G_N_ELEMENTS(members)

/* The table is read in the order of its ids: following the index would take twice as long. */
typedef struct {
    Census *census;
    const Selection *selection;
    GMutex census_lock; /* for its contexts and strings */
    int64_t first_id;
    size_t id_count;
    uint32_t *places; /* by id from the first: 1 + the run's place; 0 if it is not wanted */
} RunMap;

/* One thread's. */
typedef struct {
    RunMap *map;
    Statement *context;
    GHashTable *known_contexts; /* id -> RunContext, of the cluster that last asked for it */
} RunReader;

static RunContext *context_new(Census *census, const Cluster *cluster, Statement *row)
{
    RunContext *context = g_new(RunContext, 1);
    *context = (RunContext){
        .cluster = cluster,
        .group = census_keep(census, row_string(row, "grouping")),
        .account = census_keep(census, row_string(row, "account")),
        .qos = census_keep(census, row_string(row, "qos")),
        .pe = census_keep(census, row_string(row, "pe")),
        .resources = census_keep(census, row_string(row, "resources")),
        .mem_resource = census_keep(census, row_string(row, "mem_resource")),
        .gpu_type = census_keep(census, row_string(row, "gpu_type")),
        .caps_address_space = mem_resource_caps_address_space(row_text(row, "mem_resource")),
    };
    return context;
}

static const RunContext *find_context(RunReader *reader, Cluster *cluster, int64_t id,
                                      GError **error)
{
    RunContext *context = g_hash_table_lookup(reader->known_contexts, GSIZE_TO_POINTER(id));
    if (context != NULL && context->cluster == cluster) {
        return context;
    }
    g_mutex_lock(&reader->map->census_lock);
    context = g_hash_table_lookup(cluster->contexts, GSIZE_TO_POINTER(id));
    if (context == NULL) {
        statement_bind_integer(reader->context, ":id", id);
        if (statement_step(reader->context, error) != STEP_FAILED) {
            context = context_new(reader->map->census, cluster, reader->context);
            g_hash_table_insert(cluster->contexts, GSIZE_TO_POINTER(id), context);
            sqlite3_reset(reader->context);
        }
    }
    g_mutex_unlock(&reader->map->census_lock);
    g_hash_table_insert(reader->known_contexts, GSIZE_TO_POINTER(id), context);
    return context;
}

static void read_members(sqlite3_value **arguments, Run *run)
{
#pragma GCC unroll 64
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        sqlite3_value *value = arguments[i];
        void *member = G_STRUCT_MEMBER_P(run, members[i].offset);
        switch (members[i].type) {
        case AS_DOUBLE:
            *(double *)member = value_number(value);
            break;
        case AS_FLOAT:
            *(float *)member = (float)value_number(value);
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

static bool visit_run(void *state, sqlite3_value **values, GError **error)
{
    RunReader *reader = state;
    const Census *census = reader->map->census;
    uint32_t place = reader->map->places[sqlite3_value_int64(values[0]) - reader->map->first_id];
    if (place == 0) {
        return true;
    }
    Run *wanted = &census->runs[place - 1];
    Run run = {0};
    read_members(values, &run);
    Workload *workload = census_workload(census, run.workload);
    /* A load since the census may have moved it to another workload. */
    if (workload == NULL || !workload->is_selected || wanted < workload->runs
        || wanted >= workload->runs + workload->period_runs) {
        return true;
    }
    run.context = find_context(reader, workload->queue->cluster,
                               sqlite3_value_int64(values[ARGUMENT_CONTEXT]), error);
    if (run.flags & JOB_NO_SLOT) {
        run.cores = 0;
    } else if (isnan(run.cores)) {
        run.cores = (float)workload->cores_req;
    }
    *wanted = run;
    return run.context != NULL;
}

static void map_ids(RunMap *map)
{
    const Census *census = map->census;
    const CountedRun *counted = (const CountedRun *)census->selected_runs->data;
    int64_t last_id = map->first_id = census->run_places > 0 ? counted[0].id : 0;
    for (size_t i = 0; i < census->run_places; i++) {
        map->first_id = MIN(map->first_id, counted[i].id);
        last_id = MAX(last_id, counted[i].id);
    }
    map->id_count = (size_t)(last_id - map->first_id) + 1;
    map->places = g_new0(uint32_t, map->id_count);
    for (size_t i = 0; i < census->run_places; i++) {
        map->places[counted[i].id - map->first_id] =
            (uint32_t)(census_run(census, &counted[i]) - census->runs) + 1;
    }
}

static Statement *runs_statement(Store *store, GError **error)
{
    g_autoptr(GString) sql = g_string_new("SELECT count(visit(:visitor, ");
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        g_string_append_printf(sql, "%s, ", members[i].column);
    }
    g_string_append_printf(sql, "context)) FROM (%.*s)", TEXT_ARGS(statement_sql("summary/runs")));
    return statement_from_sql(store, text_of(sql->str), "summary/runs", error);
}

/* Reads the wanted runs among the ids from `first` to before `end`, counted from the map's first.
 */
static bool read_chunk(RunReader *reader, Statement *runs, size_t first, size_t end, GError **error)
{
    const RunMap *map = reader->map;
    bool succeeded = true;
    for (; succeeded && first < end; first++) {
        if (map->places[first] == 0) {
            continue;
        }
        size_t last = first;
        for (size_t i = first; i < end && i - last <= GAP_ROWS_MAX; i++) {
            last = map->places[i] != 0 ? i : last;
        }
        statement_bind_integer(runs, ":first", map->first_id + (int64_t)first);
        statement_bind_integer(runs, ":last", map->first_id + (int64_t)last);
        succeeded = statement_visit(runs, visit_run, reader, error);
        first = last;
    }
    return succeeded;
}

static bool read_part(Store *store, WorkPart part, void *state, GError **error)
{
    RunMap *map = state;
    g_autoptr(Statement) context = statement_new(store, "summary/context", error);
    g_autoptr(Statement) runs = context != NULL ? runs_statement(store, error) : NULL;
    if (runs == NULL) {
        return false;
    }
    selection_bind(map->selection, context);
    selection_bind(map->selection, runs);
    g_autoptr(GHashTable) known_contexts = g_hash_table_new(NULL, NULL);
    RunReader reader = {map, context, known_contexts};
    bool succeeded = true;
    for (size_t first = (size_t)part.index * CHUNK_ROWS; succeeded && first < map->id_count;
         first += (size_t)part.count * CHUNK_ROWS) {
        /* Without the transaction, each of a chunk's many small gaps would cost a lock. */
        succeeded = store_run(store, "analysis/begin", error)
                    && store_finish(store,
                                    read_chunk(&reader, runs, first,
                                               MIN(first + CHUNK_ROWS, map->id_count), error),
                                    error);
    }
    return succeeded;
}

bool census_read_runs(Census *census, Store *store, const Selection *selection, GError **error)
{
    if (!census_make_places(census, error)) {
        return false;
    }
    RunMap map = {.census = census, .selection = selection};
    g_mutex_init(&map.census_lock);
    map_ids(&map);
    bool succeeded = store_read_in_halves(store, read_part, &map, error);
    g_mutex_clear(&map.census_lock);
    g_free(map.places);
    return succeeded;
}
