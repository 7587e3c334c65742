/* What was sent to whom. A letter is claimed before sendmail sees it, so it goes out at most once,
 * however many runs there are and wherever one of them is killed. */
#pragma once

#include "core/statement.h"
#include "report/mail/letter.h"

typedef struct {
    Store *store;
    int64_t now;
    int64_t cooled_time; /* what was sent after this is still cooling down */
} Ledger;

typedef enum {
    LEDGER_DUE,
    LEDGER_SENT,
    LEDGER_UNSURE, /* another run is sending it, or was killed while it did */
    LEDGER_COOLING,
} LedgerVerdict;

/* The store may be read-only. */
bool ledger_check(const Ledger *ledger, const Letter *letter, LedgerVerdict *verdict,
                  GError **error);

/* Checks again under the write lock. If the letter is due, the caller must send it and settle. */
bool ledger_claim(const Ledger *ledger, const Letter *letter, LedgerVerdict *verdict,
                  GError **error);

/* A letter that was not sent is due again. */
bool ledger_settle(const Ledger *ledger, const Letter *letter, bool was_sent, GError **error);
