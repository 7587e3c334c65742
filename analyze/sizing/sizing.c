#include "analyze/sizing/sizing.h"

#include "analyze/sizing/brake.h"
#include "analyze/sizing/process.h"
#include "analyze/sizing/reasons.h"

/* What is known of the cluster and user that were last asked about. */
typedef struct {
    const char *cluster;
    const char *user;
    SizingMethod method;
    UserPools *pools;
} Asked;

struct Sizing {
    Store *store;
    const Config *config;
    Selection selection;
    SizedRuns *runs;
    History *history;
    GArray *weeks;
    Reasons *reasons;
    Asked asked;
    Statement *largest_node;     /* NULL if the nodes have not been surveyed */
    GHashTable *strict_clusters; /* name -> whether it kills for memory, once that was asked */

    /* The brake needs every user's history. For one user's advice, it waits until it matters. */
    History *site_history;
    Brake *brake;
    bool brake_is_read;
};

static bool read_brake(Sizing *sizing, GError **error)
{
    if (sizing->brake == NULL) {
        History *history = sizing->history;
        if (sizing->selection.user != NULL) {
            Selection site = {.cluster = sizing->selection.cluster};
            history = sizing->site_history =
                history_new(sizing->store, sizing->config, sizing->runs, &site, error);
        }
        if (history == NULL) {
            return false;
        }
        sizing->brake = brake_new(sizing->store, sizing->config, history);
    }
    sizing->brake_is_read =
        sizing->brake_is_read || brake_move(sizing->brake, sizing->selection.period.end, error);
    return sizing->brake_is_read;
}

static bool prepare_largest_node(Sizing *sizing, GError **error)
{
    int64_t is_surveyed = 0;
    if (!store_read_integer(sizing->store, "sizing/is_surveyed", &is_surveyed, error)) {
        return false;
    }
    return is_surveyed == 0
           || (sizing->largest_node = statement_new(sizing->store, "sizing/largest_node", error))
                  != NULL;
}

Sizing *sizing_new(Store *store, const Config *config, const Selection *selection, GError **error)
{
    g_autoptr(Sizing) sizing = g_new(Sizing, 1);
    *sizing = (Sizing){
        .store = store,
        .config = config,
        .selection = *selection,
        .reasons = reasons_new(),
        .strict_clusters = g_hash_table_new(NULL, NULL),
    };
    if ((sizing->runs = sized_runs_new(store, config, error)) == NULL
        || (sizing->history = history_new(store, config, sizing->runs, selection, error)) == NULL
        || !prepare_largest_node(sizing, error) || !sizing_move(sizing, selection->period, error)) {
        return NULL;
    }
    return g_steal_pointer(&sizing);
}

void sizing_free(Sizing *sizing)
{
    g_clear_pointer(&sizing->brake, brake_free);
    g_clear_pointer(&sizing->site_history, history_free);
    g_clear_pointer(&sizing->asked.pools, user_pools_free);
    g_clear_pointer(&sizing->weeks, g_array_unref);
    g_clear_pointer(&sizing->history, history_free);
    g_clear_pointer(&sizing->runs, sized_runs_free);
    sqlite3_finalize(sizing->largest_node);
    g_hash_table_unref(sizing->strict_clusters);
    reasons_free(sizing->reasons);
    g_free(sizing);
}

/* In one transaction at the end, since a commit waits for every reader of the database. */
static bool try_and_keep(Sizing *sizing, GError **error)
{
    if (!read_brake(sizing, error)) {
        return false;
    }
    if (!history_has_unkept(sizing->history) && !brake_has_unkept(sizing->brake)) {
        return true;
    }
    return store_begin(sizing->store, error)
           && store_finish(sizing->store,
                           history_keep(sizing->history, error) && brake_keep(sizing->brake, error),
                           error);
}

bool sizing_move(Sizing *sizing, Period period, GError **error)
{
    sizing->selection.period = period;
    sizing->brake_is_read = false;
    g_hash_table_remove_all(sizing->strict_clusters);
    g_clear_pointer(&sizing->asked.pools, user_pools_free);
    g_clear_pointer(&sizing->weeks, g_array_unref);
    sizing->weeks = history_read(sizing->history, period, error);
    if (sizing->weeks == NULL || (history_keeps(sizing->history) && !try_and_keep(sizing, error))) {
        return false;
    }
    history_forget_before(sizing->history,
                          history_week(sizing->config, period.start, -HISTORY_WEEKS).start);
    return true;
}

static bool turn_to(Sizing *sizing, const SizedWorkload *workload, GError **error)
{
    Asked *asked = &sizing->asked;
    if (asked->pools != NULL && asked->cluster == workload->cluster
        && asked->user == workload->user) {
        return true;
    }
    g_clear_pointer(&asked->pools, user_pools_free);
    if (asked->cluster != workload->cluster) {
        asked->method = method_of_cluster(sizing->config, workload->cluster);
    }
    asked->cluster = workload->cluster;
    asked->user = workload->user;
    asked->pools = user_pools_new(sizing->weeks, workload->cluster, workload->user, error);
    return asked->pools != NULL;
}

static bool ask_if_strict(Sizing *sizing, const char *cluster, bool *kills, GError **error)
{
    gpointer known = NULL;
    if (!g_hash_table_lookup_extended(sizing->strict_clusters, cluster, NULL, &known)) {
        g_autoptr(Statement) row = statement_new(sizing->store, "sizing/memory_kill", error);
        if (row == NULL) {
            return false;
        }
        selection_bind(&(Selection){.period = sizing->selection.period, .cluster = cluster}, row);
        Step step = statement_step(row, error);
        if (step == STEP_FAILED) {
            return false;
        }
        known = GINT_TO_POINTER(step == STEP_ROW);
        g_hash_table_insert(sizing->strict_clusters, (gpointer)cluster, known);
    }
    *kills = known != NULL;
    return true;
}

static bool ask_node_memory(Sizing *sizing, const SizedWorkload *workload, int64_t *bytes,
                            GError **error)
{
    Statement *row = sizing->largest_node;
    if (row == NULL) {
        return true;
    }
    statement_bind_text(row, ":cluster", text_of(workload->cluster));
    statement_bind_text(row, ":queue", text_of(workload->queue));
    if (statement_step(row, error) == STEP_FAILED) {
        return false;
    }
    *bytes = row_integer(row, "mem_bytes");
    sqlite3_reset(row);
    return true;
}

/* These take a query each, and most workloads' advice does not depend on them. */
static bool complete_method(Sizing *sizing, const SizedWorkload *workload, const GArray *evidence,
                            SizingMethod *method, GError **error)
{
    bool may_share_pages = false;
    bool may_grow = false;
    for (guint i = 0; i < evidence->len; i++) {
        const SizingEvidence *process = &g_array_index(evidence, SizingEvidence, i);
        may_share_pages |= process->recent_shared_page_overruns > 0;
        may_grow |= process->can_retry || process->needs[NEED_MEMORY].ever_fell_short;
    }
    return (!may_share_pages
            || ask_if_strict(sizing, workload->cluster, &method->kills_for_memory, error))
           && (!may_grow || ask_node_memory(sizing, workload, &method->node_mem_bytes, error));
}

static bool apply_brake(Sizing *sizing, const char *cluster, Sizes *sizes, GError **error)
{
    for (Need need = 0; need < NEED_COUNT; need++) {
        if (sizes->needs[need].change != SIZE_SMALLER) {
            continue;
        }
        if (!read_brake(sizing, error)) {
            return false;
        }
        BrakeRecord record = brake_record(sizing->brake, cluster, need);
        if (brake_is_on(record)) {
            sizes->needs[need] = (Size){
                SIZE_KEEP,
                {.kind = GROUNDS_BRAKED, .runs = record.advised_jobs, .kills = record.killed_jobs}};
        }
    }
    return true;
}

static SizeAdvice advice_of(Sizing *sizing, Need need, const Sizes *sizes, const Grounds *grounds)
{
    const Size *size = &sizes->needs[need];
    SizeAdvice advice = {.change = size->change,
                         .later_use = sizes->later_use[need],
                         .value = size->change != SIZE_KEEP ? size->grounds.advised : UNKNOWN};
    g_strlcpy(advice.reason, reasons_explain(sizing->reasons, need, grounds), sizeof advice.reason);
    return advice;
}

static WorkloadSizes put_in_words(Sizing *sizing, const Sizes *sizes)
{
    const Size *memory = &sizes->needs[NEED_MEMORY];
    const Size *time = &sizes->needs[NEED_TIME];
    bool retries = sizes->first_try.kind != GROUNDS_NONE;
    return (WorkloadSizes){
        .memory =
            advice_of(sizing, NEED_MEMORY, sizes, retries ? &sizes->first_try : &memory->grounds),
        .time = advice_of(sizing, NEED_TIME, sizes, &time->grounds),
        .first_try_mem_bytes = retries ? sizes->first_try.advised : UNKNOWN,
        .retry_mem_bytes = retries ? sizes->first_try.retry : UNKNOWN,
        .last_try_mem_bytes = retries ? sizes->last_try_mem_bytes : UNKNOWN,
        .retries_as_planned = sizes->retries_as_planned,
    };
}

bool sizing_advise_process(Sizing *sizing, int64_t id, const char *process, WorkloadSizes *result,
                           GError **error)
{
    const SizedWorkload *workload = sized_runs_workload(sizing->runs, id, error);
    if (workload == NULL || !turn_to(sizing, workload, error)) {
        return false;
    }
    const GArray *evidence =
        user_pools_evidence(sizing->asked.pools, id, name_hash(text_of(process), 0));
    SizingMethod method = sizing->asked.method;
    if (!complete_method(sizing, workload, evidence, &method, error)) {
        return false;
    }
    Sizes sizes = method_advise(&method, evidence);
    if (!apply_brake(sizing, workload->cluster, &sizes, error)) {
        return false;
    }
    *result = put_in_words(sizing, &sizes);
    return true;
}

bool sizing_advise(Sizing *sizing, int64_t workload, WorkloadSizes *sizes, GError **error)
{
    return sizing_advise_process(sizing, workload, NULL, sizes, error);
}

bool sizing_week_is_kept(Store *store, const Config *config, int64_t time, bool *is_kept,
                         GError **error)
{
    g_autoptr(History) history = history_new(store, config, NULL, &(Selection){0}, error);
    return history != NULL
           && history_is_kept(history, history_week(config, time, 0), is_kept, error);
}
