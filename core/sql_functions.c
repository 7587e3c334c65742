#include "core/sql_functions.h"

#include "core/hostlist.h"
#include "core/job_sql.h"
#include "core/sql_define.h"
#include "core/sql_quantile.h"
#include "core/sql_visit.h"
#include "core/zone.h"

#define MOST_MONTHS 1200

typedef Label (*Labeller)(double value);

static void call_label(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const Labeller *labeller = sqlite3_user_data(context);
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        Label label = (*labeller)(sqlite3_value_double(arguments[0]));
        sqlite3_result_text(context, label.text, -1, SQLITE_TRANSIENT);
    }
}

static void call_printable(sqlite3_context *context, int count G_GNUC_UNUSED,
                           sqlite3_value **arguments)
{
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    if (text != NULL) {
        sqlite3_result_text(context, text_printable(text_of(text)), -1, g_free);
    }
}

static void call_hostlist_has(sqlite3_context *context, int count G_GNUC_UNUSED,
                              sqlite3_value **arguments)
{
    Text list = text_of((const char *)sqlite3_value_text(arguments[0]));
    Text host = text_of((const char *)sqlite3_value_text(arguments[1]));
    sqlite3_result_int(context, hostlist_has(list, host));
}

static void call_counted(sqlite3_context *context, int count G_GNUC_UNUSED,
                         sqlite3_value **arguments)
{
    const char *noun = (const char *)sqlite3_value_text(arguments[1]);
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL && noun != NULL) {
        Label number = human_number(sqlite3_value_double(arguments[0]));
        const char *plural = strcmp(number.text, "1") != 0 ? "s" : "";
        sqlite3_result_text(context, g_strconcat(number.text, " ", noun, plural, NULL), -1, g_free);
    }
}

static void call_third_person(sqlite3_context *context, int count G_GNUC_UNUSED,
                              sqlite3_value **arguments)
{
    static const char *const swaps[][2] = {
        {"Your ", "Their "}, {"your ", "their "}, {"for you ", "for them "},
        {"You ", "They "},   {"you ", "they "},
    };
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    if (text == NULL) {
        return;
    }
    GString *out = g_string_new(NULL);
    bool is_in_name = false;
    for (const char *at = text; *at != '\0'; at++) {
        bool starts_word = !is_in_name && (at == text || at[-1] == ' ');
        size_t i = 0;
        while (i < G_N_ELEMENTS(swaps) && !(starts_word && g_str_has_prefix(at, swaps[i][0]))) {
            i++;
        }
        if (i < G_N_ELEMENTS(swaps)) {
            g_string_append(out, swaps[i][1]);
            at += strlen(swaps[i][0]) - 1;
        } else {
            g_string_append_c(out, *at);
            is_in_name ^= *at == '"';
        }
    }
    sqlite3_result_text(context, g_string_free(out, FALSE), -1, g_free);
}

bool sql_functions_add(sqlite3 *connection, GError **error)
{
    static const Labeller bytes = human_bytes;
    static const Labeller duration = human_duration;
    static const Labeller number = human_number;
    static const SqlFunction functions[] = {
        {"counted", 2, .call = call_counted},
        {"hostlist_has", 2, .call = call_hostlist_has},
        {"human_bytes", 1, .call = call_label, .data = &bytes},
        {"human_duration", 1, .call = call_label, .data = &duration},
        {"human_number", 1, .call = call_label, .data = &number},
        {"printable", 1, .call = call_printable},
        {"third_person", 1, .call = call_third_person},
    };
    return sql_define(connection, functions, G_N_ELEMENTS(functions), NULL, error)
           && job_sql_add_functions(connection, error) && sql_quantile_add(connection, error)
           && sql_visit_add(connection, error);
}

/* Rows come mostly in order of time, so the last answer is usually the next one too. */
typedef struct {
    GTimeZone *zone;
    int64_t start_time;
    int64_t end_time;
    Label date;
} LastDay;

static void call_local_date(sqlite3_context *context, int count G_GNUC_UNUSED,
                            sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL) {
        return;
    }
    LastDay *day = sqlite3_user_data(context);
    int64_t time = sqlite3_value_int64(arguments[0]);
    if (time < day->start_time || time >= day->end_time) {
        day->start_time = zone_day_start(day->zone, time, 0);
        day->end_time = zone_day_start(day->zone, time, 1);
        day->date = zone_format(day->zone, time, "%F");
    }
    sqlite3_result_text(context, day->date.text, -1, SQLITE_TRANSIENT);
}

static void call_local_time(sqlite3_context *context, int count G_GNUC_UNUSED,
                            sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        Label label =
            zone_format(sqlite3_user_data(context), sqlite3_value_int64(arguments[0]), "%F %R");
        sqlite3_result_text(context, label.text, -1, SQLITE_TRANSIENT);
    }
}

static void call_month_start(sqlite3_context *context, int count G_GNUC_UNUSED,
                             sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        int months = CLAMP(sqlite3_value_int(arguments[1]), -MOST_MONTHS, MOST_MONTHS);
        sqlite3_result_int64(context, zone_month_start(sqlite3_user_data(context),
                                                       sqlite3_value_int64(arguments[0]), months));
    }
}

bool sql_functions_add_zone(sqlite3 *connection, GTimeZone *zone, GError **error)
{
    LastDay *day = g_new0(LastDay, 1);
    day->zone = zone;
    const SqlFunction functions[] = {
        {"local_date", 1, .call = call_local_date, .data = day, .free_data = g_free},
        {"local_time", 1, .call = call_local_time},
        {"month_start", 2, .call = call_month_start},
    };
    return sql_define(connection, functions, G_N_ELEMENTS(functions), zone, error);
}
