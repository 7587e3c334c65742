#include "analyze/advise/advise.h"

#include "analyze/analyze.h"
#include "cli/own_jobs.h"
#include "core/values.h"

#define SCRIPT "script"

static bool check_usage(const Invocation *invocation, GError **error)
{
    static const char *const targets[] = {SCRIPT, "nextflow", "snakemake", NULL};
    const char *target = invocation_option(invocation, "for");
    if (target != NULL && !g_strv_contains(targets, target)) {
        return usage_failure(error, "--for takes script, nextflow or snakemake, not \"%s\"",
                             target);
    }
    return target == NULL || strcmp(target, SCRIPT) == 0
           || invocation->output.format == TABLE_ALIGNED
           || usage_failure(error, "--for %s prints a file, and takes no --format", target);
}

/* In a site's database, someone who has jobs there means their own. */
static bool narrow_to_caller(Store *store, Selection *selection, GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "advise/has_user", error);
    if (row == NULL) {
        return false;
    }
    statement_bind_text(row, ":user", text_of(g_get_user_name()));
    Step step = statement_step(row, error);
    selection->user = step == STEP_ROW ? g_get_user_name() : NULL;
    return step != STEP_FAILED;
}

static Store *open_jobs(Invocation *invocation, Selection *selection, GError **error)
{
    bool is_in_memory = invocation->arguments[0] != NULL;
    g_autoptr(Store) store = is_in_memory
                                 ? own_jobs_read(invocation, invocation->arguments, error)
                                 : own_jobs_find(invocation, UNKNOWN, &is_in_memory, error);
    bool is_open =
        store != NULL
        && invocation_select(invocation, store, is_in_memory ? "all" : NULL, selection, error)
        && (is_in_memory || selection->user != NULL || narrow_to_caller(store, selection, error));
    return is_open ? g_steal_pointer(&store) : NULL;
}

static json_t *gather_values(const Invocation *invocation, Store *store, GError **error)
{
    json_auto_t *values = json_pack(
        "{sI sI sn}", "min_runs",
        (json_int_t)config_integer(invocation->config, "site", "sizing_min_runs"), "min_days",
        (json_int_t)config_integer(invocation->config, "site", "sizing_min_days"), "file");
    bool gathered = values_add_rows(values, "scripts", store, "advise/scripts_shown", error)
                    && values_add_rows(values, "unchanged", store, "advise/unchanged", error)
                    && values_add_rows(values, "pipelines", store, "advise/files_shown", error);
    return gathered ? json_incref(values) : NULL;
}

static size_t count_of(const json_t *values, const char *list)
{
    return json_array_size(json_object_get(values, list));
}

/* The one engine's file, if there is nothing else to print; else NULL. */
static json_t *find_file(const json_t *values, const char *target)
{
    const json_t *files = json_object_get(values, "pipelines");
    bool is_all = count_of(values, "scripts") == 0 && json_array_size(files) == 1;
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *file = json_array_get(files, i);
        if (target != NULL ? strcmp(target, values_string(file, "engine")) == 0
                           : is_all && values_string(file, "text_lines") != NULL) {
            return file;
        }
    }
    return NULL;
}

static bool fail_for_want_of_jobs(const Invocation *invocation, const Selection *selection,
                                  const char *what, GError **error)
{
    Label period = period_label(selection->period, config_zone(invocation->config));
    return failure(error, "there are no %s%s%s%s in the period %s", what,
                   selection->user != NULL ? " of " : "", text_of(selection->user).data,
                   invocation_flag(invocation, "name") ? " with that name" : "", period.text);
}

static bool write_text(const Invocation *invocation, Store *store, const Selection *selection,
                       GError **error)
{
    json_auto_t *values = gather_values(invocation, store, error);
    if (values == NULL) {
        return false;
    }
    const char *target = invocation_option(invocation, "for");
    json_t *file = find_file(values, target);
    if (file != NULL) {
        json_auto_t *alone =
            json_pack("{sO sn sn sn}", "file", file, "scripts", "unchanged", "pipelines");
        return invocation_show(invocation, "terminal/advise.txt", alone, error);
    }
    if (target != NULL && strcmp(target, SCRIPT) != 0) {
        g_autofree char *what = g_strdup_printf("ended jobs that %s submitted", target);
        return fail_for_want_of_jobs(invocation, selection, what, error);
    }
    if (count_of(values, "scripts") + count_of(values, "unchanged") + count_of(values, "pipelines")
        == 0) {
        return fail_for_want_of_jobs(invocation, selection, "ended jobs", error);
    }
    return invocation_show(invocation, "terminal/advise.txt", values, error);
}

static bool run_advise(Invocation *invocation, GError **error)
{
    Selection selection;
    g_autoptr(Store) store =
        check_usage(invocation, error) ? open_jobs(invocation, &selection, error) : NULL;
    AdviseOptions wanted = {.name = invocation_option(invocation, "name")};
    bool is_text = invocation->output.format == TABLE_ALIGNED;
    if (store == NULL
        || !analyze_for_advice(store, invocation->config, &selection,
                               (AdviceScope){.depth = ADVICE_IN_FULL}, error)
        || !advise_scripts(store, &wanted, !is_text, error)) {
        return false;
    }
    if (is_text) {
        return advise_pipelines(store, invocation->config, &selection, &wanted, error)
               && write_text(invocation, store, &selection, error);
    }
    g_autoptr(Statement) rows = statement_new(store, "advise/scripts", error);
    return rows != NULL && table_write_statement(&invocation->output, rows, error);
}

static const Option options[] = {
    {"for", "WHAT", "script, nextflow (a whole configuration) or snakemake (a whole profile)"},
    {"name", "PART", "only jobs or processes with this in their name; * matches anything"},
    {"type", "FORMAT", "read each FILE as this format, whatever it looks like"},
    {"columns", "LIST", "the columns of a sacct dump that has no header, or xdmod"},
    {"timezone", "ZONE", "the zone of times written without one, such as America/Chicago"},
    {NULL, NULL, NULL},
};

const Command advise_command = {
    .name = "advise",
    .synopsis = "[FILE|DIR|-...]",
    .summary = "print what to ask for next time; needs no database and no rights",
    .examples = "  jobaudit advise\n"
                "  jobaudit advise --for nextflow --name rnaseq >jobaudit.config\n"
                "  jobaudit advise --for snakemake --period 90d >jobaudit/config.yaml\n"
                "  jobaudit advise --user user31 sacct.txt\n",
    .max_arguments = ANY_NUMBER,
    .takes = TAKES_PERIOD | TAKES_CLUSTER | TAKES_USER | TAKES_FORMAT,
    .options = options,
    .run = run_advise,
};
