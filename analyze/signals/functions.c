#include "analyze/signals/functions.h"

#include "core/hostlist.h"
#include "core/setting.h"
#include "core/sql_define.h"

static bool lies_under(Text path, Text directory)
{
    while (text_ends(directory, "/")) {
        directory.length--;
    }
    return text_equal(text_head(path, directory.length), directory)
           && (path.length == directory.length || path.data[directory.length] == '/');
}

static void path_under(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *list = (const char *)sqlite3_value_text(values[0]);
    const char *path = (const char *)sqlite3_value_text(values[1]);
    bool found = false;
    if (list != NULL && path != NULL) {
        g_auto(GStrv) directories = setting_parse_list(list);
        for (char **directory = directories; *directory != NULL && !found; directory++) {
            found = lies_under(text_of(path), text_of(*directory));
        }
    }
    sqlite3_result_int(context, found);
}

static bool give_host(const char *host, void *context)
{
    sqlite3_result_text(context, host, -1, SQLITE_TRANSIENT);
    return false;
}

static void first_host(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    hostlist_each(text_of((const char *)sqlite3_value_text(values[0])), give_host, context);
}

static void has_address(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    const char *user = text_of((const char *)sqlite3_value_text(values[0])).data;
    sqlite3_result_int(context,
                       user[strspn(user, "0123456789")] != '\0' && strcmp(user, "root") != 0);
}

bool signals_add_functions(Store *store, GError **error)
{
    static const SqlFunction functions[] = {
        {"path_under", 2, .call = path_under},
        {"first_host", 1, .call = first_host},
        {"has_address", 1, .call = has_address},
    };
    return sql_define(store_connection(store), functions, G_N_ELEMENTS(functions), NULL, error);
}
