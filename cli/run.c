#include "analyze/analyze.h"
#include "analyze/standing.h"
#include "cli/mail.h"
#include "cli/report.h"
#include "cli/scan.h"
#include "cli/sources.h"
#include "core/coverage.h"
#include "core/lock.h"

#include <errno.h>
#include <unistd.h>

#define PATIENCE_S 600

typedef struct {
    Invocation *invocation;
    bool has_files; /* else it is the nightly run, over the configured sources */
    Store *store;
    Selection selection;
    int64_t now;
} RunStages;

static bool check_usage(const RunStages *run, GError **error)
{
    const Invocation *invocation = run->invocation;
    IngestOptions options = loading_options(invocation);
    if (invocation_flag(invocation, "user") && invocation_flag(invocation, "group")) {
        return usage_failure(error, "run takes --user or --group; \"report\" takes both");
    }
    if (run->has_files) {
        return ingest_check_options(&options, error);
    }
    if (options.type != NULL || options.columns != NULL || options.timezone != NULL) {
        return usage_failure(error, "options that describe files need a FILE; a [source] has keys "
                                    "of the same names");
    }
    g_auto(GStrv) sources = config_sections(invocation->config, "source");
    return sources[0] != NULL || config_text(invocation->config, "site", "scan_paths") != NULL
           || g_file_test(invocation_database(invocation), G_FILE_TEST_EXISTS)
           || usage_failure(error, "run needs a FILE, or a [source NAME] in the configuration");
}

static bool may_write(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return access(path, W_OK) == 0
           || (errno == ENOENT && (access(folder, W_OK) == 0 || errno == ENOENT));
}

/* An ordinary user inherits the site's configuration, with the admin's database and report. */
static bool check_rights(const Invocation *invocation, GError **error)
{
    const char *database = invocation_database(invocation);
    const char *report = config_text(invocation->config, "site", "report_dir");
    bool lacks_database = !invocation_flag(invocation, "db") && !may_write(database);
    bool lacks_report = !invocation_flag(invocation, "out") && report != NULL && !may_write(report);
    return !(lacks_database || lacks_report)
           || failure(error,
                      "you may not write %s: for a report of your own, pass --db ~/jobaudit.db "
                      "--out ~/jobaudit-report. \"jobaudit advise\" and \"jobaudit job ID\" need "
                      "neither",
                      lacks_database ? database : report);
}

static bool load_files(const Invocation *invocation, Loading *loading, GError **error)
{
    IngestOptions options = loading_options(invocation);
    for (GStrv path = invocation->arguments; *path != NULL; path++) {
        if (!loading_add_path(loading, *path, &options, error)) {
            return false;
        }
    }
    return true;
}

/* A nightly report is written even if every source failed, since it shows that too. */
static bool load(const RunStages *run, bool *is_worth_a_report, GError **error)
{
    g_autoptr(Loading) loading = loading_new(run->invocation, run->store);
    bool stored = (run->has_files ? load_files(run->invocation, loading, error)
                                  : sources_load(run->invocation->config, loading, error))
                  && loading_finish(loading, error);
    *is_worth_a_report = !run->has_files || loading_read_any(loading);
    return stored;
}

/* A tree that cannot be scanned does not stop the report. */
static void scan(const RunStages *run)
{
    g_autoptr(GError) problem = NULL;
    if (!scan_configured_paths(run->invocation, run->store, &problem)) {
        complain("%s", problem->message);
        run->invocation->failed = true;
    }
}

static bool analyze(RunStages *run, GError **error)
{
    if (run->has_files) {
        /* It has named the files' cluster; the report is about all of them. */
        g_hash_table_remove(run->invocation->options, "cluster");
    }
    return invocation_select(run->invocation, run->store, NULL, &run->selection, error)
           && analyze_period(run->store, run->invocation->config, &run->selection, error)
           && standing_compare(run->store, &run->selection, SINCE_LAST_ANALYSIS, run->now, error)
           && standing_keep(run->store, &run->selection, error);
}

static bool report(const RunStages *run, GError **error)
{
    return report_run(run->invocation, run->store, &run->selection, error);
}

static bool warn_of_stale_data(const RunStages *run, GError **error)
{
    const Config *config = run->invocation->config;
    g_autoptr(Statement) stale =
        coverage_find_spans(run->store, config, run->selection.cluster, run->now, error)
            ? statement_new(run->store, "coverage/stale", error)
            : NULL;
    Step step = STEP_FAILED;
    while (stale != NULL && (step = statement_step(stale, error)) == STEP_ROW) {
        complain("warning: the records of %s are stale: its newest job ended on %s; check its "
                 "source, or raise stale_after_days",
                 row_string(stale, "cluster"),
                 zone_format(config_zone(config), row_integer(stale, "last_time"), "%F").text);
    }
    return step == STEP_DONE;
}

/* Mail goes by the whole site's findings, so a narrowed run sends none. */
static bool mail(const RunStages *run, GError **error)
{
    const Selection *selection = &run->selection;
    return selection->cluster != NULL || selection->user != NULL || selection->group != NULL
           || invocation_flag(run->invocation, "period")
           || mail_send_due(run->invocation, run->store, selection, error);
}

static bool run_stages(RunStages *run, GError **error)
{
    bool is_worth_a_report = false;
    if (!load(run, &is_worth_a_report, error)) {
        return false;
    }
    if (!run->has_files) {
        scan(run);
    }
    return !is_worth_a_report
           || (analyze(run, error) && report(run, error)
               && (run->has_files || (warn_of_stale_data(run, error) && mail(run, error))));
}

static bool run_all(Invocation *invocation, GError **error)
{
    RunStages run = {.invocation = invocation, .has_files = invocation->arguments[0] != NULL};
    if (!check_usage(&run, error) || !check_rights(invocation, error)
        || !sources_check(invocation->config, error)
        || !analyze_check_config(invocation->config, error)) {
        return false;
    }
    if (!run.has_files && !isatty(STDOUT_FILENO)) {
        /* Cron mails whatever is printed. */
        g_hash_table_insert(invocation->options, (gpointer) "quiet", g_strdup(""));
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_CREATE, error);
    g_autoptr(Lock) lock =
        store != NULL ? lock_take(invocation_database(invocation), "run", PATIENCE_S, error) : NULL;
    run.store = store;
    run.now = time_now();
    return lock != NULL && run_stages(&run, error);
}

static const Option options[] = {
    REPORT_OPTION,
    LOADING_OPTIONS,
    {"cluster", "NAME", "the cluster of FILEs that name none; without FILEs, only this one"},
    {NULL, NULL, NULL},
};

const Command run_command = {
    .name = "run",
    .synopsis = "[FILE|DIR|-...]",
    .summary = "load the files or the configured sources, analyze, and write the report",
    .examples = "  jobaudit run $SGE_ROOT/default/common/accounting\n"
                "  jobaudit run --cluster alpha --out /var/www/html/jobaudit sacct.txt.gz\n"
                "  jobaudit run --config /etc/jobaudit.conf\n",
    .max_arguments = ANY_NUMBER,
    .takes = TAKES_PERIOD | TAKES_USER | TAKES_GROUP | TAKES_FORMAT,
    .options = options,
    .run = run_all,
};
