#include "cli/own_jobs.h"

#include "cli/loading.h"
#include "core/scheduler.h"

#include <unistd.h>

#define DEFAULT_PERIOD "30d"

typedef struct {
    const char *user;
    int64_t job_number; /* UNKNOWN if no one job is wanted */
    char *assignments;  /* of the variables of an OwnJobsSource's commands */
} WantedJobs;

/* Commits, and complains on standard error, since standard output may become a configuration. */
static bool finish_load(Invocation *invocation, Ingest *ingest, GError **error)
{
    if (!ingest_commit(ingest, error)) {
        return false;
    }
    const GPtrArray *reports = ingest_reports(ingest);
    for (guint i = 0; i < reports->len; i++) {
        const InputReport *report = reports->pdata[i];
        if (report->outcome == INPUT_FAILED) {
            return failure(error, "%s", (const char *)report->messages->pdata[0]);
        }
        invocation->rejected_input |= report->new_rejects > 0;
        bool is_told = report->new_rejects > 0 || !invocation_flag(invocation, "quiet");
        for (guint line = 0; is_told && line < report->messages->len; line++) {
            complain("%s", (const char *)report->messages->pdata[line]);
        }
    }
    return true;
}

Store *own_jobs_read(Invocation *invocation, char *const *paths, GError **error)
{
    g_autoptr(Store) store = invocation_open_memory(invocation, error);
    if (store == NULL) {
        return NULL;
    }
    g_autoptr(Ingest) ingest = ingest_new(store, invocation->config, NULL, NULL);
    IngestOptions options = loading_options(invocation);
    for (; *paths != NULL; paths++) {
        if (!ingest_path(ingest, *paths, &options, error)) {
            return NULL;
        }
    }
    return finish_load(invocation, ingest, error) ? g_steal_pointer(&store) : NULL;
}

static bool is_here(const OwnJobsSource *source)
{
    if (source->program == NULL) {
        return text_of(g_getenv(source->variable)).length > 0;
    }
    g_autofree char *path = g_find_program_in_path(source->program);
    return path != NULL;
}

/* Free with g_free. */
static char *make_assignments(const Invocation *invocation, const WantedJobs *wanted,
                              GError **error)
{
    const char *text = invocation_option(invocation, "period");
    Period period;
    if (!period_parse(text != NULL ? text : DEFAULT_PERIOD, config_zone(invocation->config),
                      time_now(), &period, error)) {
        return NULL;
    }
    if (wanted->user[0] == '-' || wanted->user[0] == '\0') {
        usage_failure(error, "\"%s\" is no user's name", wanted->user);
        return NULL;
    }
    /* sacct reads a time of 0 as none, and then gives only today's jobs. */
    int64_t since = MAX(period.start, DAY_S);
    g_autoptr(GTimeZone) local = zone_new(NULL, NULL);
    g_autofree char *user = g_shell_quote(wanted->user);
    return g_strdup_printf(
        "user=%s since=%" G_GINT64_FORMAT " since_date=%s job=%" G_GINT64_FORMAT "; ", user, since,
        zone_format(local, since, "%FT%T").text, wanted->job_number);
}

static bool load_command(Invocation *invocation, Store *store, const char *name,
                         const char *command, const WantedJobs *wanted, GError **error)
{
    g_autoptr(Ingest) ingest = ingest_new(store, invocation->config, NULL, NULL);
    g_autofree char *script = g_strconcat(wanted->assignments, command, NULL);
    int64_t wait_s = config_integer(invocation->config, "site", "scheduler_wait_s");
    IngestOptions options = {.cluster = invocation_option(invocation, "cluster")};
    return ingest_output(ingest, name, script, wait_s, &options, error)
           && finish_load(invocation, ingest, error);
}

/* With an UNKNOWN number, whether it has any. */
static bool has_job(Store *store, int64_t number, bool *is_there, GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "advise/has_job", error);
    if (row == NULL) {
        return false;
    }
    statement_bind_integer(row, ":number", number);
    Step step = statement_step(row, error);
    *is_there = step == STEP_ROW;
    return step != STEP_FAILED;
}

/* NULL with no error if it has no such jobs. */
static Store *fetch_from(Invocation *invocation, const OwnJobsSource *source,
                         const WantedJobs *wanted, GError **error)
{
    g_autoptr(Store) store = invocation_open_memory(invocation, error);
    bool is_there = false;
    if (store == NULL
        || !load_command(invocation, store, source->name, source->command, wanted, error)
        || !has_job(store, wanted->job_number, &is_there, error)) {
        return NULL;
    }
    if (!is_there && is_known(wanted->job_number) && source->job_command != NULL
        && !load_command(invocation, store, source->name, source->job_command, wanted, error)) {
        return NULL;
    }
    return has_job(store, UNKNOWN, &is_there, error) && is_there ? g_steal_pointer(&store) : NULL;
}

/* A machine may have the tools of several schedulers: the first that has jobs answers. */
static Store *fetch(Invocation *invocation, int64_t job_number, GError **error)
{
    const char *user = invocation_option(invocation, "user");
    WantedJobs wanted = {user != NULL ? user : g_get_user_name(), job_number, NULL};
    g_autofree char *assignments = wanted.assignments =
        make_assignments(invocation, &wanted, error);
    if (assignments == NULL) {
        return NULL;
    }
    g_autoptr(GString) outcomes = g_string_new(NULL);
    for (Scheduler scheduler = 1; scheduler <= SCHEDULER_LAST; scheduler++) {
        const OwnJobsSource *source = &scheduler_traits(scheduler)->own_jobs;
        if (source->command == NULL || !is_here(source)) {
            continue;
        }
        g_autoptr(GError) problem = NULL;
        Store *store = fetch_from(invocation, source, &wanted, &problem);
        if (store != NULL) {
            return store;
        }
        if (problem != NULL) {
            g_string_append_printf(outcomes, "%s; ", problem->message);
        } else {
            g_string_append_printf(outcomes, "%s has no jobs of %s in that time; ", source->name,
                                   wanted.user);
        }
    }
    failure(error, "there is no database that you can read at %s, and %s%s",
            invocation_database(invocation), outcomes->str,
            outcomes->len > 0 ? "--period sets how far back to ask"
                              : "no sacct, $SGE_ROOT or condor_history on this machine to ask; run "
                                "this on a login node, or name a database with --db");
    return NULL;
}

Store *own_jobs_find(Invocation *invocation, int64_t job_number, bool *is_fetched, GError **error)
{
    *is_fetched =
        !invocation_flag(invocation, "db") && access(invocation_database(invocation), R_OK) != 0;
    return *is_fetched ? fetch(invocation, job_number, error)
                       : invocation_open_store(invocation, STORE_READ, error);
}
