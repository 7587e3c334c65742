#include "report/html/page_tables.h"

#include "core/coverage.h"
#include "core/prices.h"
#include "core/sql_define.h"
#include "core/totals.h"
#include "report/html/page_name.h"

static void call_page_name(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    if (name != NULL) {
        sqlite3_result_text(context, page_name(name), -1, g_free);
    }
}

/* "November 2026", "3 November 2026", "1 November 2026 to 15 November 2026"... */
static char *period_words(Period period, GTimeZone *zone)
{
    if (period_is_all(period)) {
        return g_strdup("All records");
    }
    if (period_is_month(period, zone)) {
        return g_strdup(zone_format(zone, period.start, "%B %Y").text);
    }
    bool is_whole_days = period.start == zone_day_start(zone, period.start, 0)
                         && period.end == zone_day_start(zone, period.end, 0);
    const char *layout = is_whole_days ? "%-d %B %Y" : "%-d %B %Y, %H:%M";
    Label first = zone_format(zone, period.start, layout);
    Label last = zone_format(zone, period.end - is_whole_days, layout);
    return strcmp(first.text, last.text) == 0 ? g_strdup(first.text)
                                              : g_strconcat(first.text, " to ", last.text, NULL);
}

static void call_period_words(sqlite3_context *context, int count G_GNUC_UNUSED,
                              sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        Period period = {sqlite3_value_int64(arguments[0]), sqlite3_value_int64(arguments[1])};
        sqlite3_result_text(context, period_words(period, sqlite3_user_data(context)), -1, g_free);
    }
}

static bool add_functions(Store *store, GTimeZone *zone, GError **error)
{
    static const SqlFunction functions[] = {
        {"page_name", 1, .call = call_page_name},
        {"period_words", 2, .call = call_period_words},
    };
    return sql_define(store_connection(store), functions, G_N_ELEMENTS(functions), zone, error);
}

static bool fill_calendar(Store *store, Period period, GTimeZone *zone, GError **error)
{
    g_autoptr(Statement) calendar = statement_new(store, "page_tables/fill_calendar", error);
    if (calendar == NULL) {
        return false;
    }
    if (!period_is_all(period)) {
        statement_bind_integer(calendar, ":first_day", zone_day_start(zone, period.start, 0));
        statement_bind_integer(calendar, ":last_day", zone_day_start(zone, period.end - 1, 0));
    }
    return statement_run(calendar, error);
}

static bool add_up_use(Store *store, const Config *config, const Selection *selection,
                       GError **error)
{
    Selection year = *selection;
    if (!period_is_all(year.period)) {
        year.period.start = zone_month_start(config_zone(config), year.period.end - 1, -11);
    }
    return totals_publish(store, config, &year, error)
           && store_run_with(store, "page_tables/add_months", ":is_wanted", selection->user == NULL,
                             error)
           && totals_publish(store, config, selection, error)
           && store_run_with(store, "page_tables/add_prices", ":is_wanted", prices_are_set(config),
                             error);
}

bool page_tables_prepare(Store *store, const Config *config, const Selection *selection,
                         int64_t now, GError **error)
{
    GTimeZone *zone = config_zone(config);
    return add_functions(store, zone, error)
           && coverage_find_gaps(store, selection, zone, now, error)
           && coverage_find_spans(store, config, selection->cluster, now, error)
           && add_up_use(store, config, selection, error)
           && store_run(store, "page_tables/create", error)
           && store_run(store, "page_hours/create", error)
           && store_run(store, "page_storage/create", error)
           && fill_calendar(store, selection->period, zone, error);
}
