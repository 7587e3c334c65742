#include "report/mail/ledger.h"

static Statement *prepare(const MailLedger *ledger, const char *name, const Letter *letter,
                          GError **error)
{
    Statement *statement = statement_new(ledger->store, name, error);
    if (statement != NULL) {
        statement_offer_text(statement, ":kind", text_of(letter_kind_name(letter->kind)));
        statement_offer_text(statement, ":name", text_of(letter->name));
        statement_offer_text(statement, ":address", text_of(letter->to));
        statement_bind_integer(statement, ":period_start", letter->period.start);
        statement_bind_integer(statement, ":period_end", letter->period.end);
        statement_offer_integer(statement, ":now", ledger->now);
        statement_offer_integer(statement, ":cooled_time", ledger->cooled_time);
    }
    return statement;
}

bool mail_ledger_check(const MailLedger *ledger, const Letter *letter, MailVerdict *verdict,
                       GError **error)
{
    g_autoptr(Statement) check = prepare(ledger, "mail_ledger/check", letter, error);
    if (check == NULL || statement_step(check, error) != STEP_ROW) {
        return false;
    }
    Text state = row_text(check, "state");
    *verdict = state.length == 0           ? LEDGER_DUE
               : text_is(state, "sent")    ? LEDGER_SENT
               : text_is(state, "cooling") ? LEDGER_COOLING
                                           : LEDGER_UNSURE;
    return true;
}

static bool run(const MailLedger *ledger, const char *name, const Letter *letter, GError **error)
{
    g_autoptr(Statement) statement = prepare(ledger, name, letter, error);
    return statement != NULL && statement_run(statement, error);
}

static bool record(const MailLedger *ledger, const Letter *letter, GError **error)
{
    g_autoptr(Statement) add = statement_new(ledger->store, "mail_ledger/add_finding", error);
    if (add == NULL || !run(ledger, "mail_ledger/forget_findings", letter, error)
        || !run(ledger, "mail_ledger/claim", letter, error)) {
        return false;
    }
    statement_bind_integer(add, ":mailing",
                           sqlite3_last_insert_rowid(store_connection(ledger->store)));
    for (unsigned i = 0; i < letter->rules->len; i++) {
        statement_bind_text(add, ":rule", text_of(letter->rules->pdata[i]));
        if (!statement_run(add, error)) {
            return false;
        }
    }
    return true;
}

bool mail_ledger_claim(const MailLedger *ledger, const Letter *letter, MailVerdict *verdict,
                       GError **error)
{
    return store_begin(ledger->store, error)
           && store_finish(ledger->store,
                           mail_ledger_check(ledger, letter, verdict, error)
                               && (*verdict != LEDGER_DUE || record(ledger, letter, error)),
                           error);
}

bool mail_ledger_settle(const MailLedger *ledger, const Letter *letter, bool was_sent,
                        GError **error)
{
    g_autoptr(Statement) settle = prepare(ledger, "mail_ledger/settle", letter, error);
    if (settle == NULL) {
        return false;
    }
    statement_bind_text(settle, ":state", text_of(was_sent ? "sent" : "failed"));
    return statement_run(settle, error);
}
