#include "analyze/analyze.h"

#include "analyze/standing.h"
#include "cli/invocation.h"
#include "core/values.h"

static bool add_examples(json_t *findings, Store *store, GError **error)
{
    g_autoptr(Statement) examples = statement_new(store, "findings/examples", error);
    bool is_added = examples != NULL;
    for (size_t i = 0; is_added && i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        statement_bind_number(examples, ":finding", values_number(finding, "id"));
        is_added = json_object_set_new(finding, "examples", values_of_rows(examples, error)) == 0;
    }
    return is_added;
}

static bool write_text(const Invocation *invocation, Store *store, GError **error)
{
    json_auto_t *values = json_object();
    return values_add_rows(values, "findings", store, "findings/shown", error)
           && add_examples(json_object_get(values, "findings"), store, error)
           && values_add_rows(values, "blind", store, "findings/blind", error)
           && values_add_rows(values, "totals", store, "findings/totals", error)
           && invocation_show(invocation, "terminal/findings.txt", values, error);
}

static bool write_findings(const Invocation *invocation, Store *store, GError **error)
{
    if (invocation->output.format == TABLE_ALIGNED) {
        return invocation_flag(invocation, "quiet") || write_text(invocation, store, error);
    }
    g_autoptr(Statement) rows = statement_new(store, "findings/rows", error);
    return rows != NULL && table_write_statement(&invocation->output, rows, error);
}

static bool run_analyze(Invocation *invocation, GError **error)
{
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_EITHER, error);
    Selection selection;
    return store != NULL && invocation_select(invocation, store, NULL, &selection, error)
           && analyze_period(store, invocation->config, &selection, error)
           && (!store_is_writable(store) || standing_keep(store, &selection, error))
           && write_findings(invocation, store, error);
}

const Command analyze_command = {
    .name = "analyze",
    .summary = "find the habits that hurt the cluster, each with its fix",
    .examples = "  jobaudit analyze\n"
                "  jobaudit analyze --user user31 --period last-month\n"
                "  jobaudit analyze --format csv >findings.csv\n",
    .takes = TAKES_SELECTION | TAKES_FORMAT,
    .run = run_analyze,
};
