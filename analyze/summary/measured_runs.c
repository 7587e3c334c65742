#include "analyze/summary/measured_runs.h"

#include "analyze/summary/census_tables.h"
#include "analyze/summary/runs.h"

/* X(name, type, value of the run `r`). CORES and the like are its measure. */
/* clang-format off */
#define COLUMNS(X)                                                                                 \
    X(run, INTEGER, r - census->runs)                                                              \
    X(workload_id, INTEGER, cursor->workload != NULL ? cursor->workload->id : r->workload)         \
    X(id, INTEGER, r->id)                                                                          \
    X(job_number, INTEGER, r->number)                                                              \
    X(origin, INTEGER, r->origin)                                                                  \
    X(state, INTEGER, r->state)                                                                    \
    X(flags, INTEGER, r->flags)                                                                    \
    X(submit_time, INTEGER, r->submit_time)                                                        \
    X(ready_time, INTEGER, run_ready_time(r))                                                      \
    X(start_time, INTEGER, r->start_time)                                                          \
    X(end_time, INTEGER, r->end_time)                                                              \
    X(wall_s, INTEGER, r->wall_s)                                                                  \
    X(hours, REAL, run_hours(r))                                                                   \
    X(core_hours, REAL, run_core_hours(r))                                                         \
    X(lost_core_hours, REAL, run_earlier_core_hours(r))                                            \
    X(nodes, INTEGER, r->nodes)                                                                    \
    X(tasks, INTEGER, r->tasks)                                                                    \
    X(idle_nodes, INTEGER, r->idle_nodes)                                                          \
    X(on_bad_node, INTEGER, r->is_on_bad_node)                                                     \
    X(cores, INTEGER, r->cores)                                                                    \
    X(load, REAL, CORES.used)                                                                      \
    X(cpu_doubts, INTEGER, CORES.doubts)                                                           \
    X(cpu_judged, INTEGER, use_is_judged(CORES))                                                   \
    X(mem_bytes, REAL, MEMORY.granted)                                                             \
    X(mem_used_bytes, REAL, MEMORY.used)                                                           \
    X(mem_least_bytes, REAL, MEMORY.least)                                                         \
    X(mem_most_bytes, REAL, MEMORY.most)                                                           \
    X(mem_killed, INTEGER, MEMORY.was_killed)                                                      \
    X(mem_doubts, INTEGER, MEMORY.doubts)                                                          \
    X(mem_judged, INTEGER, use_is_judged(MEMORY) && !MEMORY.was_killed)                            \
    X(time_killed, INTEGER, TIME.was_killed)                                                       \
    X(stalled, INTEGER, measure_shows_stall(cursor_measure(cursor), r->state))                     \
    X(gpus, INTEGER, GPUS.granted)                                                                 \
    X(gpu_least, REAL, GPUS.least)                                                                 \
    X(gpu_most, REAL, GPUS.most)                                                                   \
    X(gpu_is_peak, INTEGER, r->gpu_use_basis <= GPU_USE_PEAK)                                      \
    X(gpu_mem_peak_bytes, REAL, r->gpu_mem_peak_bytes)                                             \
    X(idle_gpus, INTEGER, r->idle_gpus)                                                            \
    X(gpu_doubts, INTEGER, GPUS.doubts)                                                            \
    X(gpu_judged, INTEGER, use_is_judged(GPUS))
/* clang-format on */

#define AS_ENUMERATOR(name, type, value) MEASURED_##name,
typedef enum {
    COLUMNS(AS_ENUMERATOR)
} MeasuredColumn;

typedef enum {
    FIND_ALL,
    FIND_BY_WORKLOAD,
    FIND_BY_RUN
} MeasuredRunsSearch;

typedef struct {
    sqlite3_vtab_cursor base;
    const Census *census;
    const Workload *workload; /* or the share; NULL unless the search was for one */
    const Run *run;
    const Run *end;
    const Run *measured_run; /* whose `measure` this is */
    Measure measure;
} MeasuredRunsCursor;

static int table_connect(sqlite3 *connection, void *holder, int count G_GNUC_UNUSED,
                         const char *const *arguments G_GNUC_UNUSED, sqlite3_vtab **result,
                         char **message G_GNUC_UNUSED)
{
#define AS_DECLARATION(name, type, value) #name " " #type ","
    return census_table_connect(connection, holder,
                                "CREATE TABLE x (" COLUMNS(AS_DECLARATION) "UNIQUE (run))", result);
}

/* A whole pass is priced so high that SQLite always begins with the workloads. */
static int table_plan(sqlite3_vtab *table G_GNUC_UNUSED, sqlite3_index_info *plan)
{
    plan->idxNum = FIND_ALL;
    plan->estimatedCost = 1e15;
    plan->estimatedRows = 1000000000;
    for (int i = 0; i < plan->nConstraint && plan->idxNum == FIND_ALL; i++) {
        const struct sqlite3_index_constraint *term = &plan->aConstraint[i];
        if (term->usable && term->op == SQLITE_INDEX_CONSTRAINT_EQ
            && (term->iColumn == MEASURED_run || term->iColumn == MEASURED_workload_id)) {
            plan->idxNum = term->iColumn == MEASURED_run ? FIND_BY_RUN : FIND_BY_WORKLOAD;
            plan->estimatedCost = 10;
            plan->estimatedRows = plan->idxNum == FIND_BY_RUN ? 1 : 10;
            plan->aConstraintUsage[i] = (struct sqlite3_index_constraint_usage){1, true};
        }
    }
    return SQLITE_OK;
}

static int cursor_open(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
    MeasuredRunsCursor *cursor = g_new0(MeasuredRunsCursor, 1);
    cursor->census = census_held(((CensusTable *)table)->holder);
    *result = &cursor->base;
    return SQLITE_OK;
}

static void skip_empty_places(MeasuredRunsCursor *cursor)
{
    while (cursor->run != cursor->end && cursor->run->context == NULL) {
        cursor->run++;
    }
}

static int cursor_search(sqlite3_vtab_cursor *base, int search, const char *text G_GNUC_UNUSED,
                         int count, sqlite3_value **arguments)
{
    MeasuredRunsCursor *cursor = (MeasuredRunsCursor *)base;
    const Census *census = cursor->census;
    bool has_key = count > 0 && sqlite3_value_numeric_type(arguments[0]) != SQLITE_NULL;
    int64_t key = has_key ? sqlite3_value_int64(arguments[0]) : 0;
    cursor->workload = search == FIND_BY_WORKLOAD && has_key ? census_workload(census, key) : NULL;
    cursor->run = cursor->end = NULL;
    if (cursor->workload != NULL && cursor->workload->run_count > 0) {
        cursor->run = cursor->workload->runs;
        cursor->end = cursor->run + cursor->workload->run_count;
    } else if (search == FIND_BY_RUN && has_key && (uint64_t)key < census->run_places) {
        cursor->run = census->runs + key;
        cursor->end = cursor->run + 1;
    } else if (search == FIND_ALL && census->run_places > 0) {
        cursor->run = census->runs;
        cursor->end = cursor->run + census->run_places;
    }
    skip_empty_places(cursor);
    return SQLITE_OK;
}

static int cursor_next(sqlite3_vtab_cursor *base)
{
    MeasuredRunsCursor *cursor = (MeasuredRunsCursor *)base;
    cursor->run++;
    skip_empty_places(cursor);
    return SQLITE_OK;
}

static int cursor_is_done(sqlite3_vtab_cursor *base)
{
    const MeasuredRunsCursor *cursor = (const MeasuredRunsCursor *)base;
    return cursor->run == cursor->end;
}

static const Measure *cursor_measure(MeasuredRunsCursor *cursor)
{
    if (cursor->measured_run != cursor->run) {
        cursor->measured_run = cursor->run;
        cursor->measure =
            run_measure(census_workload(cursor->census, cursor->run->workload), cursor->run);
    }
    return &cursor->measure;
}

static int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
    MeasuredRunsCursor *cursor = (MeasuredRunsCursor *)base;
    const Census *census = cursor->census;
    const Run *r = cursor->run;
#define give_REAL sqlite3_result_double
#define give_INTEGER census_table_give_integer
#define CORES cursor_measure(cursor)->cores
#define MEMORY cursor_measure(cursor)->memory
#define TIME cursor_measure(cursor)->time
#define GPUS cursor_measure(cursor)->gpus
#define AS_CASE(name, type, value)             \
    case MEASURED_##name:                      \
        give_##type(context, (double)(value)); \
        break;
    switch ((MeasuredColumn)column) {
        COLUMNS(AS_CASE)
    }
    return SQLITE_OK;
}

static int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    const MeasuredRunsCursor *cursor = (const MeasuredRunsCursor *)base;
    *rowid = cursor->run - cursor->census->runs;
    return SQLITE_OK;
}

const sqlite3_module measured_runs_module = {
    .xConnect = table_connect,
    .xDisconnect = census_table_disconnect,
    .xBestIndex = table_plan,
    .xOpen = cursor_open,
    .xClose = census_table_close_cursor,
    .xFilter = cursor_search,
    .xNext = cursor_next,
    .xEof = cursor_is_done,
    .xColumn = cursor_column,
    .xRowid = cursor_rowid,
};
