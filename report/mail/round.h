/* One run's letters on their way out: who is skipped and why, the cap, sending, and the counts. */
#pragma once

#include "core/selection.h"
#include "report/mail/addresses.h"
#include "report/mail/ledger.h"
#include "report/table.h"

typedef enum {
    OUTCOME_PREVIEWED,
    OUTCOME_SENT,
    OUTCOME_FAILED,
    OUTCOME_HELD,
    OUTCOME_OVER_CAP,
    OUTCOME_SENT_BEFORE,
    OUTCOME_UNSURE,
    OUTCOME_COOLING,
    OUTCOME_OPTED_OUT,
    OUTCOME_NO_ADDRESS,
    OUTCOME_NO_PI,
} MailOutcome;

#define OUTCOMES (OUTCOME_NO_PI + 1)

/* What mail needs from analyze/ and cli/, which report/ does not include. */
typedef struct {
    /* Leaves an analysis of the selection, and its standings, in the store's TEMP tables. */
    bool (*analyze)(Store *store, const Config *config, const Selection *selection, int64_t now,
                    GError **error);
    /* Keeps those standings, for later digests to compare with. */
    bool (*remember)(Store *store, const Selection *selection, GError **error);
    bool (*check_rule)(const Config *config, const char *name, GError **error);
    void (*complain)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} MailServices;

typedef struct {
    const Config *config;
    Store *store;
    const MailServices *services;
    MailLedger ledger;
    Addresses *addresses;
    const char *from;
    GStrv sendmail; /* NULL unless the round sends */
    const char *trial_address;
    Table *table; /* gains a row for each letter, unless it is NULL */
    int64_t counts[OUTCOMES];
} MailRound;

/* Checks the [mail] section, and for `sends` that it holds enough to send. */
MailRound *mail_round_new(const Config *config, Store *store, const MailServices *services,
                          bool sends, const char *trial_address, GError **error);
void mail_round_free(MailRound *round);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MailRound, mail_round_free)

/* The columns of `table`. */
extern const char *const mail_round_columns[];

/* Addresses the letters, and removes those that are not to go out now. */
bool mail_round_sift(MailRound *round, GPtrArray *letters, GError **error);

void mail_round_note(MailRound *round, const GPtrArray *letters, MailOutcome outcome);

/* A letter that sendmail refuses is counted and reported; one that it does not answer ends the
 * round. */
bool mail_round_send(MailRound *round, const GPtrArray *letters, GError **error);

/* Such as "3 sent, 1 opted out". Free with g_free. */
char *mail_round_summary(const MailRound *round);

/* Warns if the cap was reached, and fails if any letter did. */
bool mail_round_conclude(const MailRound *round, GError **error);
