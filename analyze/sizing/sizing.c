#include "analyze/sizing/sizing.h"

#include "analyze/sizing/method.h"

typedef struct {
    Method method;
    UserEvidence *evidence;
} Owner;

struct Sizing {
    const Config *config;
    History *history;
    Statement *workload;
    GHashTable *owners; /* each is read when it is first asked about */
};

static void owner_free(gpointer data)
{
    Owner *owner = data;
    user_evidence_free(owner->evidence);
    g_free(owner);
}

Sizing *sizing_new(Store *store, const Config *config, const Selection *selection, GError **error)
{
    g_autoptr(Sizing) sizing = g_new0(Sizing, 1);
    sizing->config = config;
    sizing->owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, owner_free);
    if ((sizing->workload = statement_new(store, "sizing/workload", error)) == NULL
        || (sizing->history = history_new(store, config, selection, error)) == NULL
        || !sizing_move(sizing, selection->period, error)) {
        return NULL;
    }
    return g_steal_pointer(&sizing);
}

void sizing_free(Sizing *sizing)
{
    g_clear_pointer(&sizing->history, history_free);
    sqlite3_finalize(sizing->workload);
    g_hash_table_unref(sizing->owners);
    g_free(sizing);
}

bool sizing_move(Sizing *sizing, Period period, GError **error)
{
    g_hash_table_remove_all(sizing->owners);
    return history_cover(sizing->history, period, error);
}

static const Owner *find_owner(Sizing *sizing, const char *cluster, const char *user,
                               GError **error)
{
    g_autofree char *key = scan_owner(cluster, user);
    Owner *owner = g_hash_table_lookup(sizing->owners, key);
    if (owner != NULL) {
        return owner;
    }
    UserEvidence *evidence = user_evidence_read(sizing->history, key, error);
    if (evidence == NULL) {
        return NULL;
    }
    owner = g_new(Owner, 1);
    *owner = (Owner){method_of_cluster(sizing->config, cluster), evidence};
    g_hash_table_insert(sizing->owners, g_steal_pointer(&key), owner);
    return owner;
}

bool sizing_advise(Sizing *sizing, int64_t workload, WorkloadSizes *sizes, GError **error)
{
    *sizes = (WorkloadSizes){.memory.value = UNKNOWN, .time.value = UNKNOWN};
    Statement *row = sizing->workload;
    statement_bind_integer(row, ":workload", workload);
    Step step = statement_step(row, error);
    if (step != STEP_ROW) {
        return step == STEP_DONE;
    }
    const Owner *owner =
        find_owner(sizing, statement_string(row, 0), statement_string(row, 1), error);
    sqlite3_reset(row);
    const Evidence *needs = owner != NULL ? user_evidence_find(owner->evidence, workload) : NULL;
    if (needs != NULL) {
        method_advise(&owner->method, needs, sizes);
    }
    return owner != NULL;
}

bool sizing_month_is_kept(Store *store, const Config *config, int64_t time, bool *is_kept,
                          GError **error)
{
    History *history = history_new(store, config, &(Selection){0}, error);
    bool checked = history != NULL && history_has_month(history, time, is_kept, error);
    g_clear_pointer(&history, history_free);
    return checked;
}
