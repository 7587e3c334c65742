#include "analyze/analyze.h"
#include "analyze/sizing/brake.h"
#include "cli/invocation.h"
#include "core/coverage.h"
#include "core/totals.h"
#include "core/values.h"

static bool add_brakes(Store *store, const Config *config, GError **error)
{
    json_auto_t *brakes = brake_list(store, config, error);
    g_autoptr(Statement) add =
        brakes != NULL ? statement_new(store, "status/add_brake", error) : NULL;
    bool succeeded = add != NULL;
    for (size_t i = 0; succeeded && i < json_array_size(brakes); i++) {
        const json_t *brake = json_array_get(brakes, i);
        statement_bind_text(add, ":cluster", text_of(values_string(brake, "cluster")));
        statement_bind_text(add, ":resource", text_of(values_string(brake, "resource")));
        statement_bind_number(add, ":killed_jobs", values_number(brake, "killed_jobs"));
        statement_bind_number(add, ":advised_jobs", values_number(brake, "advised_jobs"));
        succeeded = statement_run(add, error);
    }
    return succeeded;
}

static bool gather(const Invocation *invocation, Store *store, GError **error)
{
    const Config *config = invocation->config;
    int64_t now = time_now();
    Selection selection;
    if (!invocation_select(invocation, store, NULL, &selection, error)) {
        return false;
    }
    Selection all_times = selection;
    all_times.period = PERIOD_ALL;
    return totals_publish(store, config, &all_times, error)
           && analyze_blind_rules(store, config, &selection, error)
           && coverage_find_gaps(store, &selection, config_zone(config), now, error)
           && coverage_find_spans(store, config, selection.cluster, now, error)
           && store_run(store, "status/create", error) && add_brakes(store, config, error);
}

static bool write_text(const Invocation *invocation, Store *store, GError **error)
{
    json_auto_t *values =
        json_pack("{so}", "database", values_text(invocation_database(invocation)));
    return values_add_rows(values, "overview", store, "status/overview", error)
           && values_add_rows(values, "clusters", store, "status/clusters", error)
           && values_add_rows(values, "inputs", store, "status/inputs", error)
           && values_add_rows(values, "gaps", store, "status/gaps", error)
           && values_add_rows(values, "brakes", store, "status/brakes", error)
           && values_add_rows(values, "blind", store, "status/blind", error)
           && invocation_show(invocation, "terminal/status.txt", values, error);
}

static bool run_status(Invocation *invocation, GError **error)
{
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_READ, error);
    if (store == NULL || !gather(invocation, store, error)) {
        return false;
    }
    if (invocation->output.format == TABLE_ALIGNED) {
        return write_text(invocation, store, error);
    }
    g_autoptr(Statement) rows = statement_new(store, "status/rows", error);
    return rows != NULL && table_write_statement(&invocation->output, rows, error);
}

const Command status_command = {
    .name = "status",
    .summary = "show what is loaded, the gaps in it, and which rules are blind and why",
    .examples = "  jobaudit status\n"
                "  jobaudit status --period all --cluster alpha\n",
    .takes = TAKES_PERIOD | TAKES_CLUSTER | TAKES_FORMAT,
    .run = run_status,
};
