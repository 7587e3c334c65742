#include "report/mail/round.h"

#include "report/mail/mime.h"
#include "report/mail/sendmail.h"

#define MAX_COOLDOWN_DAYS 36500

const char *const mail_round_columns[] = {"kind", "name", "address", "outcome", NULL};

static const char *const outcome_names[OUTCOMES] = {
    [OUTCOME_PREVIEWED] = "previewed",
    [OUTCOME_SENT] = "sent",
    [OUTCOME_FAILED] = "failed",
    [OUTCOME_HELD] = "held",
    [OUTCOME_OVER_CAP] = "over the cap",
    [OUTCOME_SENT_BEFORE] = "sent before",
    [OUTCOME_UNSURE] = "perhaps sent before",
    [OUTCOME_COOLING] = "cooling down",
    [OUTCOME_OPTED_OUT] = "opted out",
    [OUTCOME_NO_ADDRESS] = "without an address",
    [OUTCOME_NO_PI] = "without a PI in address_map",
};

static const MailOutcome outcome_of_verdict[] = {
    [LEDGER_SENT] = OUTCOME_SENT_BEFORE,
    [LEDGER_UNSURE] = OUTCOME_UNSURE,
    [LEDGER_COOLING] = OUTCOME_COOLING,
};

static bool check_notice_rules(const MailRound *round, GError **error)
{
    const Config *config = round->config;
    g_auto(GStrv) rules = config_list(config, "mail", "notice_rules");
    for (char **rule = rules; *rule != NULL; rule++) {
        g_autoptr(GError) unknown = NULL;
        if (!round->services->check_rule(config, *rule, &unknown)) {
            failure(error, "%s", unknown->message);
            return config_blame(config, "mail", "notice_rules", error);
        }
    }
    return true;
}

static bool check_can_send(const MailRound *round, GError **error)
{
    const Config *config = round->config;
    if (config_text(config, "mail", "from") == NULL) {
        return failure(error, "to send, set \"from\" in the configuration's [mail] section");
    }
    return round->trial_address != NULL || config_text(config, "mail", "domain") != NULL
           || config_text(config, "mail", "address_map") != NULL
           || failure(error, "to send, set \"domain\" or \"address_map\" in the configuration's "
                             "[mail] section");
}

static bool prepare_sender(MailRound *round, bool sends, GError **error)
{
    const char *from = config_text(round->config, "mail", "from");
    round->from = from != NULL ? from : "jobaudit@" UNCONFIGURED_DOMAIN;
    g_autofree char *sender = mime_sender_address(round->from, error);
    if (sender == NULL) {
        return config_blame(round->config, "mail", "from", error);
    }
    if (!sends || !check_can_send(round, error)) {
        return !sends;
    }
    round->sendmail =
        sendmail_arguments(config_text(round->config, "mail", "sendmail"), sender, error);
    return round->sendmail != NULL || config_blame(round->config, "mail", "sendmail", error);
}

MailRound *mail_round_new(const Config *config, Store *store, const MailServices *services,
                          bool sends, const char *trial_address, GError **error)
{
    int64_t now = time_now();
    int64_t cooldown_days = MIN(config_integer(config, "mail", "cooldown_days"), MAX_COOLDOWN_DAYS);
    g_autoptr(MailRound) round = g_new(MailRound, 1);
    *round = (MailRound){
        .config = config,
        .store = store,
        .services = services,
        .ledger = {store, now, cooldown_days > 0 ? now - cooldown_days * DAY_S : INT64_MAX},
        .addresses = addresses_load(config, error),
        .trial_address = trial_address,
    };
    return round->addresses != NULL && check_notice_rules(round, error)
                   && prepare_sender(round, sends, error)
               ? g_steal_pointer(&round)
               : NULL;
}

void mail_round_free(MailRound *round)
{
    g_clear_pointer(&round->addresses, addresses_free);
    g_strfreev(round->sendmail);
    g_free(round);
}

static void note(MailRound *round, const Letter *letter, MailOutcome outcome)
{
    round->counts[outcome]++;
    if (round->table != NULL && outcome != OUTCOME_NO_PI) {
        table_add_text(round->table, letter_kind_name(letter->kind));
        table_add_text(round->table, letter->name);
        table_add_text(round->table, letter->to);
        table_add_text(round->table, outcome_names[outcome]);
    }
}

void mail_round_note(MailRound *round, const GPtrArray *letters, MailOutcome outcome)
{
    for (unsigned i = 0; i < letters->len; i++) {
        note(round, letters->pdata[i], outcome);
    }
}

/* False for a letter that is to go nowhere. */
static bool address(MailRound *round, Letter *letter)
{
    if (letter->to == NULL) {
        letter->to = addresses_find(round->addresses, letter);
    }
    if (addresses_opted_out(round->addresses, letter)) {
        note(round, letter, OUTCOME_OPTED_OUT);
        return false;
    }
    if (letter->to == NULL && letter->kind == LETTER_GROUP) {
        note(round, letter, OUTCOME_NO_PI);
    } else if (letter->to == NULL && letter->kind != LETTER_ADMINS) {
        round->services->complain(
            "there is no safe address for the user \"%s\": give one in [mail] address_map",
            letter->name);
        note(round, letter, OUTCOME_NO_ADDRESS);
    } else if (letter->to != NULL && round->trial_address != NULL) {
        mime_redirect(letter, round->trial_address);
    }
    return letter->to != NULL;
}

bool mail_round_sift(MailRound *round, GPtrArray *letters, GError **error)
{
    int64_t room = round->sendmail == NULL
                       ? INT64_MAX
                       : config_integer(round->config, "mail", "max_messages")
                             - round->counts[OUTCOME_SENT] - round->counts[OUTCOME_FAILED];
    for (unsigned kept = 0; kept < letters->len;) {
        Letter *letter = letters->pdata[kept];
        MailVerdict verdict = LEDGER_DUE;
        bool is_addressed = address(round, letter);
        if (is_addressed && !letter->is_trial
            && !mail_ledger_check(&round->ledger, letter, &verdict, error)) {
            return false;
        }
        if (is_addressed && verdict == LEDGER_DUE && kept < room) {
            kept++;
            continue;
        }
        if (is_addressed) {
            note(round, letter,
                 verdict == LEDGER_DUE ? OUTCOME_OVER_CAP : outcome_of_verdict[verdict]);
        }
        g_ptr_array_remove_index(letters, kept);
    }
    return true;
}

static bool send_one(MailRound *round, const Letter *letter, GError **error)
{
    MailVerdict verdict = LEDGER_DUE;
    if (!letter->is_trial && !mail_ledger_claim(&round->ledger, letter, &verdict, error)) {
        return false;
    }
    if (verdict != LEDGER_DUE) {
        note(round, letter, outcome_of_verdict[verdict]);
        return true;
    }
    g_autoptr(GError) refusal = NULL;
    bool was_sent = sendmail_deliver(
        round->sendmail, config_integer(round->config, "mail", "deadline_s"), letter, &refusal);
    if (g_error_matches(refusal, JOBAUDIT_ERROR, ERROR_DEADLINE)) {
        /* The claim stays unsettled: it may have left, and must not be repeated. */
        note(round, letter, OUTCOME_UNSURE);
        return failure(error,
                       "%s; the message to %s may have left, and the rest wait for the next run",
                       refusal->message, letter->to);
    }
    if (!was_sent) {
        round->services->complain("cannot send to %s: %s", letter->to, refusal->message);
    }
    note(round, letter, was_sent ? OUTCOME_SENT : OUTCOME_FAILED);
    return letter->is_trial || mail_ledger_settle(&round->ledger, letter, was_sent, error);
}

bool mail_round_send(MailRound *round, const GPtrArray *letters, GError **error)
{
    for (unsigned i = 0; i < letters->len; i++) {
        if (!send_one(round, letters->pdata[i], error)) {
            return false;
        }
    }
    return true;
}

char *mail_round_summary(const MailRound *round)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    for (MailOutcome outcome = 0; outcome < OUTCOMES; outcome++) {
        if (round->counts[outcome] > 0) {
            g_string_append_printf(summary, ", %" G_GINT64_FORMAT " %s", round->counts[outcome],
                                   outcome_names[outcome]);
        }
    }
    return g_strdup(summary->len > 0 ? summary->str + strlen(", ") : "nothing to send");
}

bool mail_round_conclude(const MailRound *round, GError **error)
{
    if (round->counts[OUTCOME_OVER_CAP] > 0) {
        round->services->complain(
            "reached [mail] max_messages; left for the next run: %" G_GINT64_FORMAT,
            round->counts[OUTCOME_OVER_CAP]);
    }
    return round->counts[OUTCOME_FAILED] == 0
           || failure(error,
                      "%" G_GINT64_FORMAT " of the messages failed; the next run tries those again",
                      round->counts[OUTCOME_FAILED]);
}
