#include "cli/own_jobs.h"

#include "cli/loading.h"

#include <unistd.h>

#define DEFAULT_PERIOD "30d"

/* Each command is for sh, and finds the user's name in $user, and the earliest end in $since (Unix
 * time) and $since_date (local). */
static const struct {
    const char *name;
    const char *program; /* that shows the scheduler to be here; NULL if `variable` does */
    const char *variable;
    const char *command;
} local_schedulers[] = {
    /* ALL, since sacct refuses a field that its version lacks. */
    {"sacct", "sacct", NULL,
     "SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 exec sacct --user \"$user\" --duplicates --parsable"
     " --delimiter=\"$(printf '\\037')\" --noconvert --starttime \"$since_date\" --format ALL"},
    {"the accounting file", NULL, "SGE_ROOT",
     "cd \"$SGE_ROOT/${SGE_CELL:-default}/common\" && file=accounting"
     " && { [ ! -f accounting.jsonl ] || file=accounting.jsonl; }"
     " && exec awk -F: -v user=\"$user\""
     " '/^[{]/ ? index($0, \"\\\"owner\\\":\\\"\" user \"\\\"\") : $4 == user' \"$file\""},
    {"condor_history", "condor_history", NULL,
     "condor_history \"$user\" -long -completedsince \"$since\""
     " && { condor_q \"$user\" -long 2>/dev/null || true; }"},
};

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

static bool is_here(size_t scheduler)
{
    const char *program = local_schedulers[scheduler].program;
    if (program == NULL) {
        return text_of(g_getenv(local_schedulers[scheduler].variable)).length > 0;
    }
    g_autofree char *path = g_find_program_in_path(program);
    return path != NULL;
}

/* The assignments that come before a scheduler's command. Free with g_free. */
static char *describe_wanted(const Invocation *invocation, const char *user, GError **error)
{
    const char *text = invocation_option(invocation, "period");
    Period period;
    if (!period_parse(text != NULL ? text : DEFAULT_PERIOD, config_zone(invocation->config),
                      g_get_real_time() / G_USEC_PER_SEC, &period, error)) {
        return NULL;
    }
    if (user[0] == '-') {
        usage_failure(error, "\"%s\" is no user's name", user);
        return NULL;
    }
    /* sacct reads a time of 0 as none, and then gives only today's jobs. */
    int64_t since = MAX(period.start, DAY_S);
    g_autoptr(GTimeZone) local = zone_new(NULL, NULL);
    g_autofree char *quoted = g_shell_quote(user);
    return g_strdup_printf("user=%s since=%" G_GINT64_FORMAT " since_date=%s; ", quoted, since,
                           zone_format(local, since, "%FT%T").text);
}

/* NULL with no error if it has no such jobs. */
static Store *fetch_from(Invocation *invocation, size_t scheduler, const char *wanted,
                         GError **error)
{
    g_autoptr(Store) store = invocation_open_memory(invocation, error);
    if (store == NULL) {
        return NULL;
    }
    g_autoptr(Ingest) ingest = ingest_new(store, invocation->config, NULL, NULL);
    g_autofree char *command = g_strconcat(wanted, local_schedulers[scheduler].command, NULL);
    int64_t wait_s = config_integer(invocation->config, "site", "scheduler_wait_s");
    IngestOptions options = {.cluster = invocation_option(invocation, "cluster")};
    int64_t runs = 0;
    bool fetched =
        ingest_output(ingest, local_schedulers[scheduler].name, command, wait_s, &options, error)
        && finish_load(invocation, ingest, error)
        && store_read_integer(store, "sizing/run_count", &runs, error);
    return fetched && runs > 0 ? g_steal_pointer(&store) : NULL;
}

/* A machine may have the tools of several schedulers: the first that has jobs answers. */
static Store *fetch(Invocation *invocation, GError **error)
{
    const char *user = invocation_option(invocation, "user");
    user = user != NULL ? user : g_get_user_name();
    g_autofree char *wanted = describe_wanted(invocation, user, error);
    if (wanted == NULL) {
        return NULL;
    }
    g_autoptr(GString) outcomes = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(local_schedulers); i++) {
        g_autoptr(GError) problem = NULL;
        if (!is_here(i)) {
            continue;
        }
        Store *store = fetch_from(invocation, i, wanted, &problem);
        if (store != NULL) {
            return store;
        }
        if (problem != NULL) {
            g_string_append_printf(outcomes, "%s; ", problem->message);
        } else {
            g_string_append_printf(outcomes, "%s has no jobs of %s in that time; ",
                                   local_schedulers[i].name, user);
        }
    }
    failure(error, "there is no database that you can read at %s, and %s%s",
            invocation_database(invocation), outcomes->str,
            outcomes->len > 0 ? "--period sets how far back to ask"
                              : "no sacct, $SGE_ROOT or condor_history on this machine to ask; run "
                                "this on a login node, or name a database with --db");
    return NULL;
}

Store *own_jobs_open(Invocation *invocation, bool *is_fetched, GError **error)
{
    bool has_database =
        invocation_flag(invocation, "db") || access(invocation_database(invocation), R_OK) == 0;
    if (is_fetched != NULL) {
        *is_fetched = !has_database;
    }
    return has_database ? invocation_open_store(invocation, STORE_READ, error)
                        : fetch(invocation, error);
}
