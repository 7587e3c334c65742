#include "analyze/review/review.h"
#include "cli/own_jobs.h"
#include "core/values.h"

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

/* sacct gives the tasks that have not started as one row, "11_[1-100]", which is not stored. */
static char *slurm_hint(int64_t number)
{
    return g_strdup_printf(". Slurm's array tasks that are pending, or were cancelled before they "
                           "started, are not kept: \"squeue -j %" G_GINT64_FORMAT
                           "\" says why they "
                           "wait, and \"sacct -j %" G_GINT64_FORMAT "\" what became of them",
                           number, number);
}

static bool fail_unknown(Store *store, const Selection *selection, const JobId *id, bool is_fetched,
                         GError **error)
{
    int64_t may_be_of_slurm = 0;
    if (!store_read_integer(store, "diagnosis/may_be_of_slurm", &may_be_of_slurm, error)) {
        return false;
    }
    g_autofree char *hint = may_be_of_slurm ? slurm_hint(id->number) : g_strdup("");
    bool is_filtered = selection->cluster != NULL || selection->user != NULL;
    const char *place = is_fetched    ? "among the jobs that the scheduler gave"
                        : is_filtered ? "of that cluster and user in the database"
                                      : "in the database";
    const char *cure =
        id->task[0] != '\0' ? "the number alone finds every task of a job"
        : is_fetched
            ? "it was asked for your last 30 days, unless --user or --period says otherwise"
            : "\"jobaudit status\" shows what is loaded, and a job that has been held since it was "
              "submitted may not be";
    return failure(error, "there is no job %" G_GINT64_FORMAT "%s %s; %s%s", id->number, id->task,
                   place, cure, hint);
}

static bool run_job(Invocation *invocation, GError **error)
{
    JobId id;
    if (!job_id_parse(invocation->arguments[0], &id, error)) {
        return false;
    }
    bool is_fetched = false;
    g_autoptr(Store) store = own_jobs_find(invocation, id.number, &is_fetched, error);
    Selection selection;
    bool is_found = false;
    if (store == NULL || !invocation_select(invocation, store, NULL, &selection, error)
        || !review_job(store, invocation->config, &selection, invocation_flag(invocation, "period"),
                       &id, &is_found, error)) {
        return false;
    }
    if (!is_found) {
        return fail_unknown(store, &selection, &id, is_fetched, error);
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
    .summary = "say why a job or array ended or waits, and what it asked for and used",
    .examples = "  jobaudit job 4211\n"
                "  jobaudit job 4211_7 --cluster alpha --format json\n",
    .min_arguments = 1,
    .max_arguments = 1,
    .takes = TAKES_PERIOD | TAKES_CLUSTER | TAKES_USER | TAKES_FORMAT,
    .run = run_job,
};
