#include "analyze/standing.h"

#include "analyze/capacity/capacity.h"

static Statement *prepare(Store *store, const char *name, const Selection *selection,
                          GError **error)
{
    Statement *statement = statement_new(store, name, error);
    if (statement != NULL) {
        selection_bind(selection, statement);
    }
    return statement;
}

static bool run(Store *store, const char *name, const Selection *selection, GError **error)
{
    g_autoptr(Statement) statement = prepare(store, name, selection, error);
    return statement != NULL && statement_run(statement, error);
}

static bool sees_whole_users(const Selection *selection)
{
    return selection->group == NULL && selection->node == NULL;
}

static bool replace_totals(Store *store, const Selection *selection, GError **error)
{
    return period_is_all(selection->period)
           || (store_run(store, "standing/create", error)
               && run(store, "standing/forget_totals", selection, error)
               && run(store, "standing/forget_period", selection, error)
               && run(store, "standing/add_period", selection, error)
               && run(store, "standing/add_totals", selection, error)
               && run(store, "standing/thin_periods", selection, error)
               && store_run(store, "standing/thin_totals", error));
}

static bool replace_findings(Store *store, const Selection *selection, GError **error)
{
    return run(store, "standing/forget_findings", selection, error)
           && store_run(store, "standing/add_findings", error)
           && replace_totals(store, selection, error) && capacity_keep(store, error);
}

bool standing_keep(Store *store, const Selection *selection, GError **error)
{
    return !sees_whole_users(selection)
           || (store_begin(store, error)
               && store_finish(store, replace_findings(store, selection, error), error));
}

bool standing_remember(Store *store, const Selection *selection, GError **error)
{
    return !sees_whole_users(selection)
           || (store_begin(store, error)
               && store_finish(store, replace_totals(store, selection, error), error));
}

bool standing_compare(Store *store, const Selection *selection, StandingBasis basis, int64_t now,
                      GError **error)
{
    static const char *const stages[] = {"standing/earlier", "standing/present",
                                         "standing/vanished", "standing/improved",
                                         "standing/conclude"};
    if (!store_run(store, "standing/create", error) || !store_run(store, "standing/clear", error)) {
        return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
        g_autoptr(Statement) stage = prepare(store, stages[i], selection, error);
        if (stage == NULL) {
            return false;
        }
        statement_offer_integer(stage, ":may_overlap", basis == SINCE_LAST_ANALYSIS);
        statement_offer_integer(stage, ":now", now);
        if (!statement_run(stage, error)) {
            return false;
        }
    }
    return true;
}

bool standing_acknowledge(Store *store, const char *user, const char *rule, int64_t until_time,
                          GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, "standing/acknowledge", error);
    if (statement == NULL) {
        return false;
    }
    statement_offer_text(statement, ":user", text_of(user));
    statement_bind_text(statement, ":rule", text_of(rule));
    statement_bind_integer(statement, ":until_time", until_time);
    return statement_run(statement, error);
}
