#include "analyze/sizing/scan.h"

#define LAST_DAY 31 /* a month with a clock change is an hour longer */

typedef enum {
    RUN_WORKLOAD,
    RUN_END_TIME,
    RUN_STATE,
    RUN_FLAGS,
    RUN_WALL_S,
    RUN_PEAK_BYTES,
    RUN_PEAK_BASIS,
    RUN_NODES,
    RUN_CAPS_ADDRESS_SPACE,
} RunColumn;

typedef enum {
    WORKLOAD_CLUSTER,
    WORKLOAD_USER,
    WORKLOAD_STEM,
    WORKLOAD_CORES,
    WORKLOAD_MEM_REQ_BYTES,
    WORKLOAD_WALL_REQ_S,
} WorkloadColumn;

typedef struct {
    SizedRun run;
    guint previous; /* the workload's run before this one, counted from 1; 0 if none */
} Link;

typedef struct {
    const Config *config;
    GArray *links;
    GHashTable *last_links; /* workload id -> its last Link, counted from 1 */
    GHashTable *owners;
    Tally tally;
} Scan;

static void scan_free(Scan *scan)
{
    g_array_unref(scan->links);
    g_hash_table_unref(scan->last_links);
    g_hash_table_unref(scan->owners);
    g_free(scan);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scan, scan_free)

char *scan_owner(const char *cluster, const char *user)
{
    Text name = text_of(cluster);
    return g_strdup_printf("%zu:%.*s:%.*s", name.length, TEXT_ARGS(name), TEXT_ARGS(text_of(user)));
}

static SizedRun run_of(Statement *row, Period span)
{
    int64_t end_time = statement_integer(row, RUN_END_TIME);
    int64_t nodes = statement_integer(row, RUN_NODES);
    return (SizedRun){
        .wall_s = statement_integer(row, RUN_WALL_S),
        .peak_bytes = statement_integer(row, RUN_PEAK_BYTES),
        .flags = (uint32_t)statement_integer(row, RUN_FLAGS),
        .nodes = (uint32_t)CLAMP(nodes, 1, G_MAXUINT32),
        .state = (uint8_t)statement_integer(row, RUN_STATE),
        .peak_basis = (uint8_t)statement_integer(row, RUN_PEAK_BASIS),
        .day = is_known(end_time) ? (uint8_t)MIN((end_time - span.start) / DAY_S, LAST_DAY) : 0,
        .is_dated = is_known(end_time),
        .caps_address_space = statement_integer(row, RUN_CAPS_ADDRESS_SPACE) == 1,
    };
}

static bool read_runs(Scan *scan, Store *store, const Selection *filters, Period span,
                      GError **error)
{
    const char *name = span.start == SPAN_UNDATED.start ? "sizing/undated_runs" : "sizing/runs";
    g_autoptr(Statement) runs = statement_new(store, name, error);
    if (runs == NULL) {
        return false;
    }
    Selection selection = *filters;
    selection.period = span;
    selection_bind(&selection, runs);
    Step step;
    while ((step = statement_step(runs, error)) == STEP_ROW) {
        gpointer workload = GSIZE_TO_POINTER(statement_integer(runs, RUN_WORKLOAD));
        Link link = {run_of(runs, span),
                     GPOINTER_TO_UINT(g_hash_table_lookup(scan->last_links, workload))};
        g_array_append_val(scan->links, link);
        g_hash_table_insert(scan->last_links, workload, GUINT_TO_POINTER(scan->links->len));
    }
    return step == STEP_DONE;
}

static int64_t program_of(Statement *workload)
{
    const char *stem = statement_string(workload, WORKLOAD_STEM);
    if (stem == NULL) {
        return 0;
    }
    int64_t cores = known_or(statement_integer(workload, WORKLOAD_CORES), 0);
    return ((cores & G_MAXINT16) << 32 | g_str_hash(stem)) + 1;
}

static GByteArray *tallies_of(Scan *scan, Statement *workload)
{
    g_autofree char *owner = scan_owner(statement_string(workload, WORKLOAD_CLUSTER),
                                        statement_string(workload, WORKLOAD_USER));
    GByteArray *packed = g_hash_table_lookup(scan->owners, owner);
    if (packed == NULL) {
        packed = g_byte_array_new();
        g_hash_table_insert(scan->owners, g_steal_pointer(&owner), packed);
    }
    return packed;
}

static void tally_workload(Scan *scan, Statement *workload, int64_t id, guint last_link)
{
    g_autofree char *section =
        g_strconcat("cluster ", statement_string(workload, WORKLOAD_CLUSTER), NULL);
    int64_t sampled_s = config_integer(scan->config, section, "sizing_sampled_s");
    const int64_t requests[NEED_COUNT] = {
        [NEED_MEMORY] = statement_integer(workload, WORKLOAD_MEM_REQ_BYTES),
        [NEED_TIME] = statement_integer(workload, WORKLOAD_WALL_REQ_S),
    };
    tally_start(&scan->tally, id, program_of(workload), requests);
    for (guint place = last_link; place > 0;) {
        const Link *link = &g_array_index(scan->links, Link, place - 1);
        tally_add(&scan->tally, &link->run, sampled_s);
        place = link->previous;
    }
    tally_pack(&scan->tally, tallies_of(scan, workload));
}

static bool tally_workloads(Scan *scan, Store *store, GError **error)
{
    g_autoptr(Statement) workload = statement_new(store, "sizing/workload", error);
    if (workload == NULL) {
        return false;
    }
    GHashTableIter chains;
    g_hash_table_iter_init(&chains, scan->last_links);
    for (gpointer key, last_link; g_hash_table_iter_next(&chains, &key, &last_link);) {
        int64_t id = (int64_t)GPOINTER_TO_SIZE(key);
        statement_bind_integer(workload, ":workload", id);
        Step step = statement_step(workload, error);
        if (step == STEP_FAILED) {
            return false;
        }
        if (step == STEP_ROW) {
            tally_workload(scan, workload, id, GPOINTER_TO_UINT(last_link));
            sqlite3_reset(workload);
        }
    }
    return true;
}

GHashTable *scan_span(Store *store, const Config *config, const Selection *filters, Period span,
                      GError **error)
{
    g_autoptr(Scan) scan = g_new(Scan, 1);
    scan->config = config;
    scan->links = g_array_new(FALSE, FALSE, sizeof(Link));
    scan->last_links = g_hash_table_new(NULL, NULL);
    scan->owners =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_byte_array_unref);
    if (!read_runs(scan, store, filters, span, error) || !tally_workloads(scan, store, error)) {
        return NULL;
    }
    return g_hash_table_ref(scan->owners);
}
