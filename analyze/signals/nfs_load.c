#include "analyze/signals/nfs_load.h"

#include "analyze/signals/lustre_load.h"

typedef struct {
    Store *store;
    const Selection *selection;
    GStringChunk *texts;
    GPtrArray *hosts;
    GHashTable *mounts;        /* id -> NfsMount */
    GHashTable *boot_clusters; /* id of nfs_boots -> cluster, where it was named */
    Period sampled;            /* from the first sample of any source to the last */
    Statement *days;
    Occupancy *occupancy;
    Timeline *timeline; /* NULL if the selection is of a user or a group */
    Attribution *attribution;
} NfsPass;

static void pass_clear(NfsPass *pass)
{
    g_clear_pointer(&pass->attribution, attribution_free);
    g_clear_pointer(&pass->timeline, timeline_free);
    g_clear_pointer(&pass->occupancy, occupancy_free);
    sqlite3_finalize(pass->days);
    g_hash_table_unref(pass->boot_clusters);
    g_hash_table_unref(pass->mounts);
    g_ptr_array_unref(pass->hosts);
    g_string_chunk_free(pass->texts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NfsPass, pass_clear)

static void take_host(NfsPass *pass, Statement *row)
{
    g_ptr_array_add(pass->hosts, (gpointer)interned_column(pass->texts, row, "host"));
}

static void take_mount(NfsPass *pass, Statement *row)
{
    NfsMount *mount = g_new(NfsMount, 1);
    *mount = (NfsMount){interned_column(pass->texts, row, "server"),
                        interned_column(pass->texts, row, "export"),
                        interned_column(pass->texts, row, "path")};
    g_hash_table_insert(pass->mounts, GSIZE_TO_POINTER((gsize)row_integer(row, "id")), mount);
}

static void take_boot(NfsPass *pass, Statement *row)
{
    g_hash_table_insert(pass->boot_clusters, GSIZE_TO_POINTER((gsize)row_integer(row, "id")),
                        (gpointer)interned_column(pass->texts, row, "cluster"));
}

static void take_span(NfsPass *pass, Statement *row)
{
    pass->sampled = (Period){row_integer(row, "first_time"), row_integer(row, "last_time")};
}

static void take_report(NfsPass *pass, Statement *row)
{
    Track *track = timeline_track(pass->timeline, interned_column(pass->texts, row, "server"),
                                  interned_column(pass->texts, row, "user"), false);
    track_add(track, (Period){row_integer(row, "start_time"), row_integer(row, "end_time")},
              (const double[]){row_number(row, "operations"), row_number(row, "bytes")});
}

static bool take_rows(NfsPass *pass, const char *name, void (*take)(NfsPass *, Statement *),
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

static void attribute(NfsPass *pass, const GArray *intervals, const char *jobs_cluster)
{
    for (guint i = 0; i < intervals->len; i++) {
        const NfsInterval *interval = &g_array_index(intervals, NfsInterval, i);
        const char *cluster =
            g_hash_table_lookup(pass->boot_clusters, GSIZE_TO_POINTER((gsize)interval->boot));
        Period span = {interval->start_time, interval->end_time};
        attribution_add(pass->attribution, interval,
                        occupancy_during(pass->occupancy, span, cluster),
                        cluster != NULL ? cluster : jobs_cluster);
    }
}

static bool fill_host(NfsPass *pass, const char *host, GError **error)
{
    occupancy_visit(pass->occupancy, host);
    const char *user = pass->selection->user;
    if (user != NULL && !occupancy_has_user(pass->occupancy, user)) {
        return true;
    }
    const char *jobs_cluster = occupancy_cluster(pass->occupancy);
    g_autoptr(NfsSeries) series = nfs_series_new(pass->mounts);
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(NfsSample));
    g_autoptr(GArray) intervals = g_array_new(false, false, sizeof(NfsInterval));
    statement_bind_text(pass->days, ":host", text_of(host));
    Step step = STEP_ROW;
    while ((step = statement_step(pass->days, error)) == STEP_ROW) {
        if (!nfs_samples_unpack(row_text(pass->days, "samples"), g_array_set_size(samples, 0),
                                error)) {
            return false;
        }
        nfs_series_add(series, samples, g_array_set_size(intervals, 0));
        attribute(pass, intervals, jobs_cluster);
    }
    return step == STEP_DONE && attribution_close_spells(pass->attribution, host, error);
}

static bool fill_hosts(NfsPass *pass, GError **error)
{
    pass->days = statement_new(pass->store, "signals/days", error);
    bool filled = pass->days != NULL && take_rows(pass, "signals/hosts", take_host, error)
                  && take_rows(pass, "signals/mounts", take_mount, error)
                  && take_rows(pass, "signals/named_boots", take_boot, error);
    if (filled) {
        selection_bind(pass->selection, pass->days);
    }
    for (guint i = 0; filled && i < pass->hosts->len; i++) {
        filled = fill_host(pass, pass->hosts->pdata[i], error);
    }
    return filled;
}

static bool fill_all(NfsPass *pass, GError **error)
{
    const Selection *selection = pass->selection;
    Period period = selection->period;
    const char *cluster = text_keep(pass->texts, selection->cluster);
    if (selection->user == NULL && selection->group == NULL) {
        pass->timeline = timeline_new(period, pass->sampled);
    }
    pass->occupancy = occupancy_load(pass->store, period, pass->texts, error);
    if (pass->occupancy != NULL) {
        pass->attribution = attribution_new(pass->store, period, pass->timeline, cluster, error);
    }
    return pass->attribution != NULL && fill_hosts(pass, error)
           && (selection->node != NULL
               || lustre_load_fill(pass->store, period, pass->occupancy, pass->texts,
                                   pass->attribution, error))
           && attribution_close(pass->attribution, error)
           && occupancy_write_hosts(pass->occupancy, pass->store, error)
           && (pass->timeline == NULL
               || (take_rows(pass, "signals/server_reports", take_report, error)
                   && timeline_write(pass->timeline, pass->store, pass->occupancy, cluster,
                                     error)));
}

bool nfs_load_fill(Store *store, const Selection *selection, GError **error)
{
    g_auto(NfsPass) pass = {
        .store = store,
        .selection = selection,
        .texts = g_string_chunk_new(4096),
        .hosts = g_ptr_array_new(),
        .mounts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .boot_clusters = g_hash_table_new(NULL, NULL),
    };
    return take_rows(&pass, "signals/sampled_span", take_span, error)
           && (!is_known(pass.sampled.start) || fill_all(&pass, error));
}
