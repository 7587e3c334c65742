#include "core/selection.h"

#define DEFAULT_PERIOD_DAYS 30

bool selection_use_default_period(Selection *selection, Store *store, GTimeZone *zone,
                                  GError **error)
{
    g_autoptr(Statement) newest = statement_new(store, "selection/newest_end", error);
    if (newest == NULL) {
        return false;
    }
    selection_bind(selection, newest);
    Step step = statement_step(newest, error);
    selection->period = PERIOD_ALL;
    selection->is_default_period = true;
    if (step == STEP_ROW) {
        int64_t end_time = row_integer(newest, "end_time");
        selection->period = (Period){zone_day_start(zone, end_time, 1 - DEFAULT_PERIOD_DAYS),
                                     zone_day_start(zone, end_time, 1)};
    }
    return step != STEP_FAILED;
}

void selection_bind(const Selection *selection, Statement *statement)
{
    statement_offer_integer(statement, ":period_start", selection->period.start);
    statement_offer_integer(statement, ":period_end", selection->period.end);
    statement_offer_integer(statement, ":undated", period_is_all(selection->period));
    statement_offer_text(statement, ":cluster", text_of(selection->cluster));
    statement_offer_text(statement, ":user", text_of(selection->user));
    statement_offer_text(statement, ":group", text_of(selection->group));
    statement_offer_text(statement, ":node", text_of(selection->node));
    statement_offer_text(statement, ":group_by", text_of(selection->group_by));
    statement_offer_integer(statement, ":is_default_period", selection->is_default_period);
}

bool selection_publish(const Selection *selection, Store *store, GError **error)
{
    if (!store_run(store, "selection/create", error)) {
        return false;
    }
    g_autoptr(Statement) fill = statement_new(store, "selection/fill", error);
    if (fill == NULL) {
        return false;
    }
    selection_bind(selection, fill);
    return statement_run(fill, error);
}
