#include "analyze/review/review.h"
#include "cli/invocation.h"
#include "report/values.h"

/* Sets the list `name` of `object` to a statement's rows, which may be about `object`'s workload.
 */
static bool add_rows(Store *store, const char *statement_name, json_t *object, const char *name,
                     GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, statement_name, error);
    if (statement == NULL) {
        return false;
    }
    statement_offer_text(statement, ":workload", text_of(values_string(object, "workload")));
    json_t *rows = values_of_rows(statement, error);
    return rows != NULL && json_object_set_new(object, name, rows) == 0;
}

static bool write_text(const Invocation *invocation, Store *store, GError **error)
{
    json_auto_t *values = json_object();
    bool gathered = add_rows(store, "review/runs_shown", values, "runs", error)
                    && add_rows(store, "review/workloads_shown", values, "workloads", error);
    const json_t *workloads = json_object_get(values, "workloads");
    for (size_t i = 0; gathered && i < json_array_size(workloads); i++) {
        gathered = add_rows(store, "review/findings_shown", json_array_get(workloads, i),
                            "findings", error);
    }
    return gathered && invocation_show(invocation, "terminal/job.txt", values, error);
}

static bool run_job(Invocation *invocation, GError **error)
{
    JobId id;
    if (!job_id_parse(invocation->arguments[0], &id, error)) {
        return false;
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_READ, error);
    Selection selection;
    if (store == NULL || !invocation_select(invocation, store, NULL, &selection, error)
        || !review_job(store, invocation->config, &selection, invocation_flag(invocation, "period"),
                       &id, error)) {
        return false;
    }
    if (invocation->output.format == TABLE_ALIGNED) {
        return write_text(invocation, store, error);
    }
    g_autoptr(Statement) rows = statement_new(store, "review/rows", error);
    return rows != NULL && table_write_statement(&invocation->output, rows, error);
}

const Command job_command = {
    .name = "job",
    .synopsis = "ID",
    .summary = "show what one job or array asked for and used, with advice",
    .examples = "  jobaudit job 4211\n"
                "  jobaudit job 4211_7 --cluster alpha --format json\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PERIOD | TAKES_CLUSTER | TAKES_USER | TAKES_FORMAT,
    .run = run_job,
};
