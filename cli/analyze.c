#include "analyze/analyze.h"

#include "analyze/standing.h"
#include "cli/invocation.h"
#include "report/template.h"
#include "report/values.h"

static bool add_rows(Store *store, const char *statement_name, json_t *values, const char *name,
                     GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, statement_name, error);
    json_t *rows = statement != NULL ? values_of_rows(statement, error) : NULL;
    return rows != NULL && json_object_set_new(values, name, rows) == 0;
}

static bool write_text(const Invocation *invocation, Store *store, GError **error)
{
    json_auto_t *values = json_object();
    g_autoptr(Templates) templates = templates_new(NULL, config_zone(invocation->config), error);
    g_autoptr(GString) text = g_string_new(NULL);
    if (templates == NULL || !add_rows(store, "findings/shown", values, "findings", error)
        || !add_rows(store, "findings/blind", values, "blind", error)
        || !add_rows(store, "findings/totals", values, "totals", error)
        || !templates_render(templates, "terminal/findings.txt", values, text, error)) {
        return false;
    }
    fputs(text->str, invocation->output.stream);
    return true;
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
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_WRITE, error);
    Selection selection;
    return store != NULL && invocation_select(invocation, store, NULL, &selection, error)
           && analyze_period(store, invocation->config, &selection, error)
           && (!store_is_writable(store) || standing_keep(store, &selection, error))
           && write_findings(invocation, store, error);
}

const Command analyze_command = {
    .name = "analyze",
    .synopsis = "",
    .summary = "find the habits that hurt the cluster, each with its fix",
    .examples = "  jobaudit analyze\n"
                "  jobaudit analyze --user user31 --period last-month\n"
                "  jobaudit analyze --format csv >findings.csv\n",
    .takes = TAKES_SELECTION | TAKES_FORMAT,
    .run = run_analyze,
};
