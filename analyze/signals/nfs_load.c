#include "analyze/signals/nfs_load.h"

#include "analyze/signals/nfs_ledger.h"

typedef struct {
    Store *store;
    const Selection *selection;
    GStringChunk *texts;
    GPtrArray *hosts;
    GHashTable *mounts;        /* id -> NfsMount */
    GHashTable *boot_clusters; /* id of nfs_boots -> cluster, where it was named */
    Statement *days;
    Occupancy *occupancy;
    NfsLedger *ledger;
} Pass;

static void pass_clear(Pass *pass)
{
    g_clear_pointer(&pass->ledger, nfs_ledger_free);
    g_clear_pointer(&pass->occupancy, occupancy_free);
    sqlite3_finalize(pass->days);
    g_hash_table_unref(pass->boot_clusters);
    g_hash_table_unref(pass->mounts);
    g_ptr_array_unref(pass->hosts);
    g_string_chunk_free(pass->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static void take_host(Pass *pass, Statement *row)
{
    g_ptr_array_add(pass->hosts, (gpointer)interned_column(pass->texts, row, 0));
}

static void take_mount(Pass *pass, Statement *row)
{
    NfsMount *mount = g_new(NfsMount, 1);
    *mount = (NfsMount){interned_column(pass->texts, row, 1), interned_column(pass->texts, row, 2),
                        interned_column(pass->texts, row, 3)};
    g_hash_table_insert(pass->mounts, GSIZE_TO_POINTER((gsize)statement_integer(row, 0)), mount);
}

static void take_boot(Pass *pass, Statement *row)
{
    g_hash_table_insert(pass->boot_clusters, GSIZE_TO_POINTER((gsize)statement_integer(row, 0)),
                        (gpointer)interned_column(pass->texts, row, 1));
}

static bool take_rows(Pass *pass, const char *name, void (*take)(Pass *, Statement *),
                      GError **error)
{
    g_autoptr(Statement) rows = statement_new(pass->store, name, error);
    if (rows == NULL) {
        return false;
    }
    selection_bind(pass->selection, rows);
    Step step = STEP_ROW;
    while ((step = statement_step(rows, error)) == STEP_ROW) {
        take(pass, rows);
    }
    return step == STEP_DONE;
}

static void attribute(Pass *pass, const GArray *intervals)
{
    for (guint i = 0; i < intervals->len; i++) {
        const NfsInterval *interval = &g_array_index(intervals, NfsInterval, i);
        const char *cluster =
            g_hash_table_lookup(pass->boot_clusters, GSIZE_TO_POINTER((gsize)interval->boot));
        Period span = {interval->start_time, interval->end_time};
        nfs_ledger_add(pass->ledger, interval, occupancy_during(pass->occupancy, span, cluster),
                       cluster);
    }
}

static bool fill_host(Pass *pass, const char *host, GError **error)
{
    occupancy_visit(pass->occupancy, host);
    const char *user = pass->selection->user;
    if (user != NULL && !occupancy_has_user(pass->occupancy, user)) {
        return true;
    }
    g_autoptr(NfsSeries) series = nfs_series_new(pass->mounts);
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(NfsSample));
    g_autoptr(GArray) intervals = g_array_new(false, false, sizeof(NfsInterval));
    statement_bind_text(pass->days, ":host", text_of(host));
    Step step = STEP_ROW;
    while ((step = statement_step(pass->days, error)) == STEP_ROW) {
        if (!nfs_samples_unpack(statement_text(pass->days, 0), g_array_set_size(samples, 0),
                                error)) {
            return false;
        }
        nfs_series_add(series, samples, g_array_set_size(intervals, 0));
        attribute(pass, intervals);
    }
    return step == STEP_DONE && nfs_ledger_close_host(pass->ledger, host, error);
}

static bool fill_hosts(Pass *pass, GError **error)
{
    Period period = pass->selection->period;
    pass->days = statement_new(pass->store, "signals/days", error);
    if (pass->days == NULL) {
        return false;
    }
    selection_bind(pass->selection, pass->days);
    pass->occupancy = occupancy_load(pass->store, period, pass->texts, error);
    pass->ledger = pass->occupancy != NULL ? nfs_ledger_new(pass->store, period, error) : NULL;
    bool filled = pass->ledger != NULL;
    for (guint i = 0; filled && i < pass->hosts->len; i++) {
        filled = fill_host(pass, pass->hosts->pdata[i], error);
    }
    return filled && nfs_ledger_close(pass->ledger, error);
}

bool nfs_load_fill(Store *store, const Selection *selection, GError **error)
{
    g_auto(Pass) pass = {
        .store = store,
        .selection = selection,
        .texts = g_string_chunk_new(4096),
        .hosts = g_ptr_array_new(),
        .mounts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .boot_clusters = g_hash_table_new(NULL, NULL),
    };
    return take_rows(&pass, "signals/hosts", take_host, error)
           && (pass.hosts->len == 0
               || (take_rows(&pass, "signals/mounts", take_mount, error)
                   && take_rows(&pass, "signals/named_boots", take_boot, error)
                   && fill_hosts(&pass, error)));
}
