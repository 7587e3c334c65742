#include "report/raw_query.h"

static bool is_reading_pragma(const char *name, const char *argument)
{
    static const char *const with_subject[] = {
        "table_info", "index_list", "index_info", "integrity_check", "quick_check", NULL,
    };
    static const char *const bare[] = {
        "user_version", "application_id", "page_count", "page_size", "journal_mode", NULL,
    };
    g_autofree char *pragma = g_ascii_strdown(name, -1);
    return g_strv_contains(with_subject, pragma)
           || (argument == NULL && g_strv_contains(bare, pragma));
}

static int authorize(void *state, int action, const char *subject, const char *detail,
                     const char *schema G_GNUC_UNUSED, const char *view)
{
    RawQueryNeeds *needs = state;
    switch (action) {
    case SQLITE_READ:
    case SQLITE_SELECT:
        needs->reads_findings |= text_is_caseless(text_of(subject), "findings")
                                 || text_is_caseless(text_of(view), "findings");
        return SQLITE_OK;
    case SQLITE_RECURSIVE:
    case SQLITE_FUNCTION:
        return SQLITE_OK;
    case SQLITE_UPDATE:
        /* SQLite asks this of itself when it sets up a table-valued function. */
        return strcmp(subject, "sqlite_master") == 0 ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_PRAGMA:
        return is_reading_pragma(subject, detail) ? SQLITE_OK : SQLITE_DENY;
    default:
        return SQLITE_DENY;
    }
}

RawQueryNeeds raw_query_needs(Store *store, const char *sql)
{
    RawQueryNeeds needs = {0};
    sqlite3 *connection = store_connection(store);
    sqlite3_set_authorizer(connection, authorize, &needs);
    g_autoptr(Statement) statement = NULL;
    sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
    needs.lacks_table = g_str_has_prefix(sqlite3_errmsg(connection), "no such table");
    sqlite3_set_authorizer(connection, NULL, NULL);
    return needs;
}

static bool write_rows(sqlite3 *connection, const char *sql, const TableOutput *output,
                       GError **error)
{
    g_autoptr(Statement) statement = NULL;
    g_autoptr(Statement) second = NULL;
    const char *rest = NULL;
    int result = sqlite3_prepare_v2(connection, sql, -1, &statement, &rest);
    if (result == SQLITE_AUTH || (result == SQLITE_OK && !sqlite3_stmt_readonly(statement))) {
        return failure(error, "query is read-only: it runs SELECT, and changes nothing");
    }
    if (result != SQLITE_OK) {
        return sqlite_failure(connection, error);
    }
    if (statement == NULL || sqlite3_prepare_v2(connection, rest, -1, &second, NULL) != SQLITE_OK
        || second != NULL) {
        return failure(error, "query runs exactly one SQL statement");
    }
    return table_write_statement(output, statement, error);
}

bool raw_query_write(Store *store, const char *sql, const TableOutput *output, GError **error)
{
    RawQueryNeeds needs = {0};
    sqlite3 *connection = store_connection(store);
    sqlite3_set_authorizer(connection, authorize, &needs);
    bool written = write_rows(connection, sql, output, error);
    sqlite3_set_authorizer(connection, NULL, NULL);
    return written;
}
