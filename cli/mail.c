#include "cli/mail.h"

#include "analyze/analyze.h"
#include "analyze/standing.h"
#include "report/mail/dispatch.h"

#define DEFAULT_FOLDER "jobaudit-mail"

static bool analyze(Store *store, const Config *config, const Selection *selection, int64_t now,
                    GError **error)
{
    return analyze_period(store, config, selection, error)
           && standing_compare(store, selection, SINCE_LAST_PERIOD, now, error);
}

static const MailServices services = {analyze, standing_remember, analyze_check_rule, complain};

static bool check_options(const Invocation *invocation, GError **error)
{
    static const char *const choosers[] = {"out", "user", "group", "notices"};
    const char *to = invocation_option(invocation, "to");
    if (to != NULL && !address_is_safe(to)) {
        return usage_failure(error, "--to takes one mail address, not \"%s\"", to);
    }
    if (!invocation_flag(invocation, "reviewed")) {
        return !invocation_flag(invocation, "notices")
               || config_text(invocation->config, "mail", "notice_rules") != NULL
               || failure(error, "--notices needs notice_rules in the [mail] section");
    }
    for (size_t i = 0; i < G_N_ELEMENTS(choosers); i++) {
        if (invocation_flag(invocation, choosers[i])) {
            return usage_failure(error, "--reviewed sends the folder as it is: leave out --%s",
                                 choosers[i]);
        }
    }
    return invocation_flag(invocation, "send") || usage_failure(error, "--reviewed needs --send");
}

static void summarize(const Invocation *invocation, const MailBatch *batch)
{
    g_autofree char *summary = mail_round_summary(batch->round);
    invocation_say(invocation, "Mail for %s: %s.",
                   period_label(batch->selection.period, config_zone(invocation->config)).text,
                   summary);
    if (batch->round->counts[OUTCOME_PREVIEWED] > 0) {
        invocation_say(invocation,
                       "Nothing was sent. Read, edit or delete the previews in %s, then: "
                       "jobaudit mail --send --reviewed %s",
                       batch->folder, batch->folder);
        if (batch->missing != NULL) {
            complain("records are missing (%s), so sending would be held", batch->missing);
        }
    }
}

static bool run_mail(Invocation *invocation, GError **error)
{
    bool sends = invocation_flag(invocation, "send");
    bool is_notices = invocation_flag(invocation, "notices");
    const char *to = invocation_option(invocation, "to");
    const char *out = invocation_option(invocation, "out");
    const char *reviewed = invocation_option(invocation, "reviewed");
    if (!check_options(invocation, error)) {
        return false;
    }
    g_autoptr(Store) store =
        invocation_open_store(invocation, sends && to == NULL ? STORE_WRITE : STORE_READ, error);
    g_autoptr(MailRound) round =
        store != NULL ? mail_round_new(invocation->config, store, &services, sends, to, error)
                      : NULL;
    g_auto(MailBatch) batch = {
        .round = round,
        .kinds =
            is_notices ? LETTER_BIT(LETTER_NOTICE) : LETTER_DIGESTS | LETTER_BIT(LETTER_ADMINS),
        .folder = out != NULL || sends ? out : DEFAULT_FOLDER,
        .ignores_gaps = invocation_flag(invocation, "ignore-gaps"),
    };
    if (round == NULL
        || !invocation_select(invocation, store, is_notices ? "yesterday" : "last-month",
                              &batch.selection, error)) {
        return false;
    }
    if (!invocation_flag(invocation, "quiet") || invocation->output.format != TABLE_ALIGNED) {
        round->table = table_new(&invocation->output, mail_round_columns);
    }
    bool succeeded =
        reviewed != NULL
            ? mail_dispatch_reviewed(&batch, reviewed, invocation_flag(invocation, "period"), error)
            : mail_dispatch(&batch, error);
    g_clear_pointer(&round->table, table_finish);
    if (succeeded) {
        summarize(invocation, &batch);
    }
    return succeeded && mail_round_conclude(round, error);
}

bool mail_send_due(const Invocation *invocation, Store *store, const Selection *analyzed,
                   GError **error)
{
    const Config *config = invocation->config;
    if (!config_flag(config, "mail", "send_from_run")) {
        return true;
    }
    g_autoptr(MailRound) round = mail_round_new(config, store, &services, true, NULL, error);
    return round != NULL && mail_dispatch_due(round, analyzed, error)
           && mail_round_conclude(round, error);
}

static const Option mail_options[] = {
    {"out", "DIR", "where the previews go (default ./" DEFAULT_FOLDER ")"},
    {"send", NULL, "hand the mail to sendmail; nothing leaves without this"},
    {"reviewed", "DIR", "with --send: send exactly the previews that are in DIR"},
    {"to", "ADDRESS", "a trial: address everything there, and record nothing"},
    {"notices", NULL, "notices about yesterday for [mail] notice_rules, not digests"},
    {"ignore-gaps", NULL, "send although days of the period have no records"},
    {NULL, NULL, NULL},
};

const Command mail_command = {
    .name = "mail",
    .summary = "preview or send last month's digests to users, PIs and admins",
    .examples = "  jobaudit mail --out previews\n"
                "  jobaudit mail --send --reviewed previews\n"
                "  jobaudit mail --send --user user23 --to admin@example.org\n",
    .takes = TAKES_PERIOD | TAKES_CLUSTER | TAKES_USER | TAKES_GROUP | TAKES_FORMAT,
    .options = mail_options,
    .run = run_mail,
};
