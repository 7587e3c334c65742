#include "ingest/prune.h"
#include "cli/invocation.h"
#include "core/removed.h"
#include "report/html/forget.h"

/* The start of that day or month. */
static bool parse_cutoff(const Invocation *invocation, int64_t *cutoff, GError **error)
{
    const char *date = invocation_option(invocation, "before");
    int64_t now = time_now();
    Period period;
    if (date == NULL || strstr(date, "..") != NULL
        || !period_parse(date, config_zone(invocation->config), now, &period, NULL)
        || period_is_all(period)) {
        return usage_failure(error, "prune needs --before and a date or an age, such as "
                                    "--before 2025-01-01 or --before 730d, or else --user");
    }
    *cutoff = period.start;
    return true;
}

static bool remove_old(Invocation *invocation, GError **error)
{
    int64_t cutoff = 0;
    if (!parse_cutoff(invocation, &cutoff, error)) {
        return false;
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_WRITE, error);
    PruneResult result = {0};
    if (store == NULL || !store_begin(store, error)
        || !store_finish(store, prune_before(store, invocation->config, cutoff, &result, error),
                         error)) {
        return false;
    }
    invocation_say(invocation, "Removed what ended before %s. Jobs removed: %s; kept: %s.",
                   zone_format(config_zone(invocation->config), cutoff, "%F %R").text,
                   human_number((double)result.jobs).text,
                   human_number((double)result.kept_jobs).text);
    g_autoptr(GError) trouble = NULL;
    if (!store_run(store, "prune/shrink", &trouble)) {
        complain("warning: the file was not shrunk, but later loads will reuse the space: %s",
                 trouble->message);
    }
    return true;
}

static bool remove_user(Invocation *invocation, const char *user, GError **error)
{
    if (invocation_flag(invocation, "before")) {
        return usage_failure(
            error,
            "prune takes --before or --user, not both: --user removes a user whatever the date");
    }
    if (is_removed_alias(user)) {
        return usage_failure(error, "--user needs the name of a user");
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_WRITE, error);
    g_autoptr(GString) remains = g_string_new(NULL);
    PruneResult result = {.remains = remains};
    if (store == NULL || !store_begin(store, error)
        || !store_finish(store, prune_user(store, invocation->config, user, &result, error),
                         error)) {
        return false;
    }
    const char *folder = invocation_flag(invocation, "out")
                             ? invocation_option(invocation, "out")
                             : config_text(invocation->config, "site", "report_dir");
    if ((folder != NULL && !pages_forget_user(folder, user, result.had_own_group, error))
        || !store_run(store, "prune/shrink", error)) {
        g_prefix_error(
            error,
            "the name may still be in pages or in the file's free space, so run this again: ");
        return false;
    }
    invocation_say(invocation,
                   "Removed %s from the database and the pages. Jobs that still count in totals, "
                   "without name or texts: %s.",
                   user, human_number((double)result.jobs).text);
    if (result.jobs == 0) {
        complain("warning: no job had the user %s: is that how the records spell the name?", user);
    }
    if (remains->len > 0) {
        complain("warning: other users' jobs still have the name, in %s", remains->str);
    }
    return true;
}

static bool run_prune(Invocation *invocation, GError **error)
{
    const char *user = invocation_option(invocation, "user");
    return user != NULL ? remove_user(invocation, user, error) : remove_old(invocation, error);
}

static const Option options[] = {
    {"before", "DATE", "a day, a month, or an age such as 730d"},
    {"user", "NAME", "a user who has left; their jobs stay in the totals, without a name"},
    {"out", "DIR", "with --user: where the pages are (else report_dir, ./jobaudit-report)"},
    {NULL, NULL, NULL},
};

const Command prune_command = {
    .name = "prune",
    .synopsis = "--before DATE | --user NAME",
    .summary = "remove what is old, or a user who has left, and shrink the database",
    .examples = "  jobaudit prune --before 2025-01-01\n"
                "  jobaudit prune --before 730d\n"
                "  jobaudit prune --user user23\n",
    .options = options,
    .run = run_prune,
};
