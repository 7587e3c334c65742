#include "report/mail/recipients.h"

#include "core/totals.h"

bool recipients_gather(Store *store, const Config *config, const Selection *selection,
                       GError **error)
{
    return totals_publish(store, config, selection, error)
           && store_run(store, "mail/create", error);
}

bool recipients_narrow_to_notices(Store *store, const Selection *selection, GStrv rules,
                                  int64_t cooled_time, GError **error)
{
    g_autoptr(Statement) add = statement_new(store, "mail/add_notice_rule", error);
    bool succeeded = add != NULL;
    for (; succeeded && *rules != NULL; rules++) {
        statement_bind_text(add, ":rule", text_of(*rules));
        succeeded = statement_run(add, error);
    }
    g_autoptr(Statement) keep =
        succeeded ? statement_new(store, "mail/keep_notice_items", error) : NULL;
    if (keep == NULL) {
        return false;
    }
    selection_bind(selection, keep);
    statement_offer_integer(keep, ":cooled_time", cooled_time);
    return statement_run(keep, error);
}

bool recipients_list(Store *store, const Config *config, const Selection *selection,
                     LetterKind kind, GPtrArray *letters, GError **error)
{
    g_autofree char *name = g_strconcat("mail/to_", letter_kind_name(kind), NULL);
    g_autoptr(Statement) names = statement_new(store, name, error);
    if (names == NULL) {
        return false;
    }
    selection_bind(selection, names);
    statement_offer_integer(names, ":statements", config_flag(config, "mail", "statements"));
    Step step = statement_step(names, error);
    for (; step == STEP_ROW; step = statement_step(names, error)) {
        g_ptr_array_add(letters, letter_new(kind, row_string(names, "name"), selection->period));
    }
    return step == STEP_DONE;
}
