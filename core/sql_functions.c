#include "core/sql_functions.h"

#include "core/hostlist.h"
#include "core/units.h"

typedef struct {
    const char *name;
    int argument_count;
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
    Label (*label)(double value);
} Function;

static void call_label(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const Function *function = sqlite3_user_data(context);
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL) {
        Label label = function->label(sqlite3_value_double(arguments[0]));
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

static const Function functions[] = {
    {"hostlist_has", 2, call_hostlist_has, NULL},
    {"human_bytes", 1, call_label, human_bytes},
    {"human_duration", 1, call_label, human_duration},
    {"human_number", 1, call_label, human_number},
    {"printable", 1, call_printable, NULL},
};

bool sql_functions_add(sqlite3 *connection, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (sqlite3_create_function(connection, functions[i].name, functions[i].argument_count,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)&functions[i],
                                    functions[i].call, NULL, NULL)
            != SQLITE_OK) {
            return store_fail(connection, error);
        }
    }
    return true;
}
