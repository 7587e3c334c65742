#include "report/mail/dispatch.h"

#include "core/coverage.h"
#include "report/mail/compose.h"
#include "report/mail/previews.h"
#include "report/mail/recipients.h"

void mail_batch_clear(MailBatch *batch)
{
    g_free(batch->missing);
}

static bool find_gaps(MailBatch *batch, GError **error)
{
    GTimeZone *zone = config_zone(batch->round->config);
    if (!coverage_find_gaps(batch->round->store, &batch->selection, zone, batch->round->ledger.now,
                            error)) {
        return false;
    }
    g_autoptr(Statement) missing = statement_new(batch->round->store, "mail/missing_days", error);
    if (missing == NULL || statement_step(missing, error) != STEP_ROW) {
        return false;
    }
    batch->missing = g_strdup(row_string(missing, "missing"));
    return true;
}

static bool analyze(const MailBatch *batch, GError **error)
{
    const MailRound *round = batch->round;
    return round->services->analyze(round->store, round->config, &batch->selection,
                                    round->ledger.now, error);
}

static bool list_letters(const MailBatch *batch, GPtrArray *letters, GError **error)
{
    g_auto(GStrv) notice_rules = config_list(batch->round->config, "mail", "notice_rules");
    bool succeeded =
        recipients_gather(batch->round->store, batch->round->config, &batch->selection, error)
        && (batch->kinds != LETTER_BIT(LETTER_NOTICE)
            || recipients_narrow_to_notices(batch->round->store, &batch->selection, notice_rules,
                                            batch->round->ledger.cooled_time, error));
    for (LetterKind kind = 0; succeeded && kind < LETTER_KINDS; kind++) {
        succeeded = (batch->kinds & LETTER_BIT(kind)) == 0
                    || recipients_list(batch->round->store, batch->round->config, &batch->selection,
                                       kind, letters, error);
    }
    return succeeded;
}

static bool compose(const MailBatch *batch, GPtrArray *letters, GError **error)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    bool succeeded = compose_messages(batch->round->store, batch->round->config, batch->round->from,
                                      letters, warnings, error);
    for (unsigned i = 0; i < warnings->len; i++) {
        batch->round->services->complain("%s", (const char *)warnings->pdata[i]);
    }
    return succeeded;
}

/* The admins' own digest and a trial are never held: they are how the admins find out. */
static bool check_not_held(const MailBatch *batch, const GPtrArray *letters, GError **error)
{
    if (batch->missing == NULL || batch->ignores_gaps || batch->kinds == LETTER_BIT(LETTER_ADMINS)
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
                   batch->kinds == LETTER_BIT(LETTER_NOTICE) ? " --notices" : "");
}

/* Digests are remembered, so that the next ones can say what has changed. */
static bool send_letters(const MailBatch *batch, const GPtrArray *letters, GError **error)
{
    bool remembers = (batch->kinds & LETTER_DIGESTS) != 0 && batch->round->trial_address == NULL;
    return (!remembers
            || batch->round->services->remember(batch->round->store, &batch->selection, error))
           && mail_round_send(batch->round, letters, error);
}

/* Follows an analysis of the batch's period. */
static bool dispatch(MailBatch *batch, GError **error)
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

bool mail_dispatch(MailBatch *batch, GError **error)
{
    return analyze(batch, error) && dispatch(batch, error);
}

bool mail_dispatch_reviewed(MailBatch *batch, const char *folder, bool has_period, GError **error)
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
    batch->kinds = first->kind == LETTER_NOTICE ? LETTER_BIT(LETTER_NOTICE) : LETTER_DIGESTS;
    return find_gaps(batch, error) && mail_round_sift(batch->round, letters, error)
           && check_not_held(batch, letters, error) && analyze(batch, error)
           && send_letters(batch, letters, error);
}

/* Without a `period` it uses the present analysis. A batch that is held does not stop the rest. */
static bool send_batch(MailRound *round, const Selection *analyzed, unsigned kinds,
                       const char *period, GError **error)
{
    g_auto(MailBatch) batch = {round, *analyzed, kinds, .folder = NULL};
    batch.selection.is_default_period &= period == NULL;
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
    round->services->complain("%s", trouble->message);
    return true;
}

bool mail_dispatch_due(MailRound *round, const Selection *analyzed, GError **error)
{
    return send_batch(round, analyzed, LETTER_BIT(LETTER_ADMINS), NULL, error)
           && (config_text(round->config, "mail", "notice_rules") == NULL
               || send_batch(round, analyzed, LETTER_BIT(LETTER_NOTICE), "yesterday", error))
           && send_batch(round, analyzed, LETTER_DIGESTS, "last-month", error);
}
