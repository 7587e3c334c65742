#include "analyze/signals/signals.h"

#include "analyze/signals/nfs_load.h"
#include "core/setting.h"

static bool lies_under(Text path, Text directory)
{
    while (text_ends(directory, "/")) {
        directory.length--;
    }
    return text_equal(text_head(path, directory.length), directory)
           && (path.length == directory.length || path.data[directory.length] == '/');
}

static void path_under(sqlite3_context *context, int count, sqlite3_value **values)
{
    (void)count;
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

bool signals_prepare(Store *store, const Selection *selection, GError **error)
{
    sqlite3 *connection = store_connection(store);
    if (sqlite3_create_function(connection, "path_under", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                NULL, path_under, NULL, NULL)
        != SQLITE_OK) {
        return store_fail(connection, error);
    }
    return store_run(store, "signals/create", error) && nfs_load_fill(store, selection, error)
           && store_run(store, "signals/add_server_reports", error);
}
