#include "ingest/prune.h"

#include "core/totals.h"
#include "ingest/jobs/run_rows.h"
#include "ingest/removed_names.h"

bool prune_before(Store *store, const Config *config, int64_t cutoff, PruneResult *result,
                  GError **error)
{
    int64_t total = 0;
    bool pruned = store_read_integer(store, "prune/count", &total, error)
                  && store_run_with(store, "prune/before", ":before", cutoff, error)
                  && store_run_with(store, "signals_prune/before", ":before", cutoff, error)
                  && store_run(store, "signals_prune/orphans", error)
                  && store_run(store, "prune/unused", error)
                  && totals_complete(store, config_zone(config), error)
                  && store_read_integer(store, "prune/count", &result->kept_jobs, error);
    result->jobs = total - result->kept_jobs;
    return pruned;
}

static Statement *ask_about(Store *store, const char *name, const char *user, GError **error)
{
    Statement *statement = statement_new(store, name, error);
    if (statement != NULL) {
        statement_bind_text(statement, ":user", text_of(user));
    }
    return statement;
}

static bool remove_signals(Store *store, const RemovedNames *names, GError **error)
{
    return removed_names_run(names, store, "signals_prune/user", error)
           && store_run(store, "signals_prune/orphans", error);
}

bool prune_reloaded_signals(Store *store, GError **error)
{
    g_autoptr(RemovedNames) names = removed_names_read(store, error);
    return names != NULL && (!removed_names_are_any(names) || remove_signals(store, names, error));
}

/* Removes the groups, accounts, QOSs and queues that hold the user's name and nobody else's jobs,
 * such as a private group. */
static bool remove_own_names(Store *store, RemovedNames *names, const char *user, const char *alias,
                             PruneResult *result, GError **error)
{
    g_autoptr(Statement) row = ask_about(store, "prune/own_names", user, error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        Text name = row_text(row, "name");
        result->had_own_group = result->had_own_group || text_is(name, user);
        if (text_has_name(name, text_of(user))
            && !removed_names_add(names, store, row_string(row, "kind"), name.data, alias, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

typedef struct {
    RunTable table;
    int64_t id;
} RunAddress;

static bool find_mentions(Store *store, const char *user, GArray *addresses, PruneResult *result,
                          GError **error)
{
    g_autoptr(Statement) row = ask_about(store, "prune/mentions", user, error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        RunAddress address = {row_integer(row, "is_part") ? TABLE_PARTS : TABLE_RUNS,
                              row_integer(row, "id")};
        result->jobs += address.table == TABLE_RUNS && row_integer(row, "is_own") > 0;
        g_array_append_val(addresses, address);
    }
    return step == STEP_DONE;
}

static bool scrub_run(RunRows *rows, const RemovedNames *names, RunAddress address,
                      GStringChunk *texts, GError **error)
{
    StoredRun old;
    if (!run_rows_read(rows, address.table, address.id, &old, texts, error)) {
        return false;
    }
    StoredRun run = old;
    removed_names_scrub(names, &run.job, texts);
    return run_equal(&old, &run)
           || (run_rows_delete(rows, address.table, &old, error)
               && run_rows_insert(rows, address.table, &run, error) && run_rows_flush(rows, error));
}

static bool scrub_runs(Store *store, const Config *config, const RemovedNames *names,
                       const char *user, PruneResult *result, GError **error)
{
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(RunAddress));
    g_autoptr(RunRows) rows = NULL;
    if (!find_mentions(store, user, addresses, result, error)
        || (rows = run_rows_new(store, config_zone(config), error)) == NULL
        || !run_rows_begin(rows, error)) {
        return false;
    }
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4 * KIB);
    for (guint i = 0; i < addresses->len; i++) {
        if (!scrub_run(rows, names, g_array_index(addresses, RunAddress, i), texts, error)) {
            return false;
        }
        g_string_chunk_clear(texts);
    }
    return run_rows_settle(rows, error);
}

static bool rename_files(Store *store, const char *name, const char *user, const char *alias,
                         GError **error)
{
    g_autoptr(Statement) update = ask_about(store, name, user, error);
    if (update == NULL) {
        return false;
    }
    statement_bind_text(update, ":alias", text_of(alias));
    return statement_run(update, error);
}

static bool list_remains(Store *store, const char *user, GString *list, GError **error)
{
    g_autoptr(Statement) row = ask_about(store, "prune/remains", user, error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        g_string_append_printf(list, "%s%s %s", list->len > 0 ? ", " : "", row_string(row, "what"),
                               row_string(row, "name"));
    }
    return step == STEP_DONE;
}

bool prune_user(Store *store, const Config *config, const char *user, PruneResult *result,
                GError **error)
{
    g_autoptr(RemovedNames) names = removed_names_read(store, error);
    const char *alias =
        names != NULL ? removed_names_add(names, store, "user", user, NULL, error) : NULL;
    return alias != NULL && remove_own_names(store, names, user, alias, result, error)
           && removed_names_run(names, store, "prune/user", error)
           && remove_signals(store, names, error)
           && scrub_runs(store, config, names, user, result, error)
           && rename_files(store, "prune/loaded_files", user, alias, error)
           && rename_files(store, "prune/rejected_files", user, alias, error)
           && store_run(store, "prune/unused", error)
           && totals_complete(store, config_zone(config), error)
           && list_remains(store, user, result->remains, error);
}
