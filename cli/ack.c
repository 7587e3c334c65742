#include "analyze/analyze.h"
#include "analyze/standing.h"
#include "cli/invocation.h"

/* The end of that day. */
static bool parse_until(const Invocation *invocation, int64_t now, int64_t *until_time,
                        GError **error)
{
    const char *date = invocation_option(invocation, "until");
    Period day;
    if (date == NULL || !g_ascii_isdigit(date[0]) || strchr(date, '-') == NULL
        || !period_parse(date, config_zone(invocation->config), now, &day, NULL)) {
        return usage_failure(error, "ack needs --until and a date, such as --until 2027-03-31");
    }
    *until_time = day.end;
    return true;
}

static bool warn_if_unknown(Store *store, const char *user, GError **error)
{
    g_autoptr(Statement) known = statement_new(store, "advise/has_user", error);
    if (known == NULL) {
        return false;
    }
    statement_bind_text(known, ":user", text_of(user));
    Step step = statement_step(known, error);
    if (step == STEP_DONE) {
        complain("no job of the user \"%s\" is loaded: is the name right?", user);
    }
    return step != STEP_FAILED;
}

static bool run_ack(Invocation *invocation, GError **error)
{
    const char *user = invocation->arguments[0];
    const char *rule = invocation->arguments[1];
    int64_t now = time_now();
    int64_t until_time = 0;
    if (user[0] == '\0') {
        return usage_failure(error, "the user's name is empty");
    }
    if (!parse_until(invocation, now, &until_time, error)
        || !analyze_check_config(invocation->config, error)) {
        return false;
    }
    g_autoptr(GError) unknown = NULL;
    if (!analyze_check_rule(invocation->config, rule, &unknown)) {
        return usage_failure(error, "%s", unknown->message);
    }
    g_autoptr(Store) store = invocation_open_store(invocation, STORE_WRITE, error);
    if (store == NULL || !warn_if_unknown(store, user, error)
        || !standing_acknowledge(store, user, rule, until_time, error)) {
        return false;
    }
    Label last_day = zone_format(config_zone(invocation->config), until_time - 1, "%Y-%m-%d");
    if (until_time > now) {
        invocation_say(invocation, "%s is acknowledged for %s up to and including %s.", rule, user,
                       last_day.text);
    } else {
        invocation_say(invocation, "%s is past, so %s is no longer acknowledged for %s.",
                       last_day.text, rule, user);
    }
    return true;
}

static const Option ack_options[] = {
    {"until", "DATE", "the last day of silence; a past date withdraws it"},
    {NULL, NULL, NULL},
};

const Command ack_command = {
    .name = "ack",
    .synopsis = "USER RULE --until DATE",
    .summary = "acknowledge a user's findings under a rule: no mail, no alarm",
    .examples = "  jobaudit ack user23 short-jobs --until 2027-03-31\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .options = ack_options,
    .run = run_ack,
};
