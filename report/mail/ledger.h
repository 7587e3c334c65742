/* What was sent to whom. A letter is claimed before sendmail sees it, so it goes out at most once,
 * however many runs there are and wherever one of them is killed. */
#pragma once

#include "core/statement.h"
#include "report/mail/letter.h"

typedef struct {
    Store *store;
    int64_t now;
    int64_t cooled_time; /* what was sent after this is still cooling down */
} MailLedger;

typedef enum {
    LEDGER_DUE,
    LEDGER_SENT,
    LEDGER_UNSURE, /* another run is sending it, or was killed while it did */
    LEDGER_COOLING,
} MailVerdict;

/* The store may be read-only. */
bool mail_ledger_check(const MailLedger *ledger, const Letter *letter, MailVerdict *verdict,
                       GError **error);

/* Checks again under the write lock. If the letter is due, the caller must send it and settle. */
bool mail_ledger_claim(const MailLedger *ledger, const Letter *letter, MailVerdict *verdict,
                       GError **error);

/* A letter that was not sent is due again. */
bool mail_ledger_settle(const MailLedger *ledger, const Letter *letter, bool was_sent,
                        GError **error);
