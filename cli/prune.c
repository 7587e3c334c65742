#include "cli/invocation.h"

/* The start of that day or month. */
static bool parse_cutoff(const Invocation *invocation, int64_t *cutoff, GError **error)
{
    const char *date = invocation_option(invocation, "before");
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    Period period;
    if (date == NULL || strstr(date, "..") != NULL
        || !period_parse(date, config_zone(invocation->config), now, &period, NULL)
        || period_is_all(period)) {
        return usage_failure(error, "prune needs --before and a date or an age, such as "
                                    "--before 2025-01-01 or --before 730d");
    }
    *cutoff = period.start;
    return true;
}

static bool delete_before(Store *store, int64_t cutoff, int64_t *removed, int64_t *kept,
                          GError **error)
{
    int64_t total = 0;
    bool deleted = store_read_integer(store, "prune/count", &total, error)
                   && store_run_with(store, "prune/before", ":before", cutoff, error)
                   && store_read_integer(store, "prune/count", kept, error);
    *removed = deleted ? total - *kept : 0;
    return deleted;
}

static bool run_prune(Invocation *invocation, GError **error)
{
    int64_t cutoff = 0;
    if (!parse_cutoff(invocation, &cutoff, error)) {
        return false;
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_WRITE, error);
    int64_t removed = 0;
    int64_t kept = 0;
    if (store == NULL || !store_begin(store, error)
        || !store_finish(store, delete_before(store, cutoff, &removed, &kept, error), error)) {
        return false;
    }
    invocation_say(invocation, "Removed what ended before %s. Jobs removed: %s; kept: %s.",
                   zone_format(config_zone(invocation->config), cutoff, "%F %R").text,
                   human_number((double)removed).text, human_number((double)kept).text);
    g_autoptr(GError) trouble = NULL;
    if (!store_run(store, "prune/shrink", &trouble)) {
        complain("warning: the file was not shrunk, but later loads will reuse the space: %s",
                 trouble->message);
    }
    return true;
}

static const Option options[] = {
    {"before", "DATE", "a day, a month, or an age such as 730d"},
    {NULL, NULL, NULL},
};

const Command prune_command = {
    .name = "prune",
    .synopsis = "--before DATE",
    .summary = "remove old jobs, signals and findings, and shrink the database",
    .examples = "  jobaudit prune --before 2025-01-01\n"
                "  jobaudit prune --before 730d\n",
    .options = options,
    .run = run_prune,
};
