#include "cli/mail.h"

#include "analyze/analyze.h"
#include "analyze/standing.h"
#include "cli/mail_round.h"
#include "core/coverage.h"
#include "report/mail/compose.h"
#include "report/mail/previews.h"

#define DEFAULT_FOLDER "jobaudit-mail"
#define KIND(kind) (1U << (kind))
#define DIGESTS (KIND(LETTER_USER) | KIND(LETTER_GROUP))

/* The letters about one period. */
typedef struct {
    MailRound *round;
    Store *store;
    Selection selection;
    unsigned kinds;     /* of KIND */
    const char *folder; /* for previews, or NULL */
    bool ignores_gaps;
    char *missing; /* set if days are missing: says which */
} Batch;

static void batch_clear(Batch *batch)
{
    g_free(batch->missing);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

static bool find_gaps(Batch *batch, GError **error)
{
    GTimeZone *zone = config_zone(batch->round->config);
    if (!coverage_find_gaps(batch->store, &batch->selection, zone, batch->round->ledger.now,
                            error)) {
        return false;
    }
    g_autoptr(Statement) missing = statement_new(batch->store, "mail/missing_days", error);
    if (missing == NULL || statement_step(missing, error) != STEP_ROW) {
        return false;
    }
    batch->missing = g_strdup(statement_string(missing, 0));
    return true;
}

static bool analyze(const Batch *batch, GError **error)
{
    return analyze_period(batch->store, batch->round->config, &batch->selection, error)
           && standing_compare(batch->store, &batch->selection, SINCE_LAST_PERIOD,
                               batch->round->ledger.now, error);
}

static bool list_letters(const Batch *batch, GPtrArray *letters, GError **error)
{
    g_auto(GStrv) notice_rules = config_list(batch->round->config, "mail", "notice_rules");
    bool succeeded = compose_gather(batch->store, error)
                     && (batch->kinds != KIND(LETTER_NOTICE)
                         || compose_narrow_to_notices(batch->store, &batch->selection, notice_rules,
                                                      batch->round->ledger.cooled_time, error));
    for (LetterKind kind = 0; succeeded && kind < LETTER_KINDS; kind++) {
        succeeded = (batch->kinds & KIND(kind)) == 0
                    || compose_list(batch->store, &batch->selection, kind, letters, error);
    }
    return succeeded;
}

static bool compose(const Batch *batch, GPtrArray *letters, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool succeeded = compose_messages(batch->store, batch->round->config, batch->round->from,
                                      letters, warnings, error);
    for (unsigned i = 0; i < warnings->len; i++) {
        complain("%s", (const char *)warnings->pdata[i]);
    }
    return succeeded;
}

/* The admins' own digest and a trial are never held: they are how the admins find out. */
static bool check_not_held(const Batch *batch, const GPtrArray *letters, GError **error)
{
    if (batch->missing == NULL || batch->ignores_gaps || batch->kinds == KIND(LETTER_ADMINS)
        || batch->round->sendmail == NULL || batch->round->trial_address != NULL
        || letters->len == 0) {
        return true;
    }
    mail_round_note(batch->round, letters, OUTCOME_HELD);
    Label period = period_label(batch->selection.period, config_zone(batch->round->config));
    return failure(error,
                   "mail for %s is held, because records are missing (%s): load them, or add "
                   "--ignore-gaps to \"jobaudit mail --send%s\"",
                   period.text, batch->missing,
                   batch->kinds == KIND(LETTER_NOTICE) ? " --notices" : "");
}

/* Digests are remembered, so that the next ones can say what has changed. */
static bool send_letters(const Batch *batch, const GPtrArray *letters, GError **error)
{
    bool remembers = (batch->kinds & DIGESTS) != 0 && batch->round->trial_address == NULL;
    return (!remembers || standing_remember(batch->store, &batch->selection, error))
           && mail_round_send(batch->round, letters, error);
}

/* Follows an analysis of the batch's period. */
static bool dispatch(Batch *batch, GError **error)
{
    g_autoptr(GPtrArray) letters = letters_new();
    if (!find_gaps(batch, error) || !list_letters(batch, letters, error)
        || !mail_round_sift(batch->round, letters, error) || !check_not_held(batch, letters, error)
        || !compose(batch, letters, error)
        || (batch->folder != NULL && !previews_write(batch->folder, letters, error))) {
        return false;
    }
    if (batch->round->sendmail != NULL) {
        return send_letters(batch, letters, error);
    }
    mail_round_note(batch->round, letters, OUTCOME_PREVIEWED);
    return true;
}

static bool dispatch_reviewed(Batch *batch, const char *folder, bool has_period, GError **error)
{
    g_autoptr(GPtrArray) letters = previews_read(folder, error);
    if (letters == NULL || letters->len == 0) {
        return letters != NULL && failure(error, "there is no .eml file in %s", folder);
    }
    const Letter *first = letters->pdata[0];
    if (has_period && memcmp(&batch->selection.period, &first->period, sizeof(Period)) != 0) {
        return failure(error, "the previews in %s are about another period than --period", folder);
    }
    batch->selection.period = first->period;
    batch->kinds = first->kind == LETTER_NOTICE ? KIND(LETTER_NOTICE) : DIGESTS;
    return find_gaps(batch, error) && mail_round_sift(batch->round, letters, error)
           && check_not_held(batch, letters, error) && analyze(batch, error)
           && send_letters(batch, letters, error);
}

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

static void summarize(const Invocation *invocation, const Batch *batch)
{
    g_autofree char *tally = mail_round_tally(batch->round);
    invocation_say(invocation, "Mail for %s: %s.",
                   period_label(batch->selection.period, config_zone(invocation->config)).text,
                   tally);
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
        store != NULL ? mail_round_new(invocation->config, store, sends, to, error) : NULL;
    g_auto(Batch) batch = {
        .round = round,
        .store = store,
        .kinds = is_notices ? KIND(LETTER_NOTICE) : DIGESTS | KIND(LETTER_ADMINS),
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
            ? dispatch_reviewed(&batch, reviewed, invocation_flag(invocation, "period"), error)
            : analyze(&batch, error) && dispatch(&batch, error);
    g_clear_pointer(&round->table, table_finish);
    if (succeeded) {
        summarize(invocation, &batch);
    }
    return succeeded && mail_round_conclude(round, error);
}

/* Without a `period` it uses the present analysis. A batch that is held does not stop the rest. */
static bool send_batch(MailRound *round, const Selection *analyzed, unsigned kinds,
                       const char *period, GError **error)
{
    g_auto(Batch) batch = {round, round->ledger.store, *analyzed, kinds, .folder = NULL};
    g_autoptr(GError) trouble = NULL;
    int64_t held_before = round->counts[OUTCOME_HELD];
    if ((period == NULL
         || (period_parse(period, config_zone(round->config), round->ledger.now,
                          &batch.selection.period, &trouble)
             && analyze(&batch, &trouble)))
        && dispatch(&batch, &trouble)) {
        return true;
    }
    if (round->counts[OUTCOME_HELD] == held_before) {
        return failure(error, "%s", trouble->message);
    }
    complain("%s", trouble->message);
    return true;
}

bool mail_send_due(const Invocation *invocation, Store *store, const Selection *analyzed,
                   GError **error)
{
    const Config *config = invocation->config;
    if (!config_flag(config, "mail", "send_from_run")) {
        return true;
    }
    g_autoptr(MailRound) round = mail_round_new(config, store, true, NULL, error);
    return round != NULL && send_batch(round, analyzed, KIND(LETTER_ADMINS), NULL, error)
           && (config_text(config, "mail", "notice_rules") == NULL
               || send_batch(round, analyzed, KIND(LETTER_NOTICE), "yesterday", error))
           && send_batch(round, analyzed, DIGESTS, "last-month", error)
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
