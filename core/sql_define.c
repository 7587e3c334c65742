#include "core/sql_define.h"

bool sql_define(sqlite3 *connection, const SqlFunction *functions, size_t count,
                const void *shared_data, GError **error)
{
    for (const SqlFunction *function = functions; function < functions + count; function++) {
        bool is_aggregate = function->finish != NULL;
        const void *data = function->data != NULL ? function->data : shared_data;
        if (sqlite3_create_function_v2(connection, function->name, function->argument_count,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC, (void *)data,
                                       is_aggregate ? NULL : function->call,
                                       is_aggregate ? function->call : NULL, function->finish,
                                       function->free_data)
            != SQLITE_OK) {
            return sqlite_failure(connection, error);
        }
    }
    return true;
}

void sql_undefine(sqlite3 *connection, const SqlFunction *functions, size_t count)
{
    for (const SqlFunction *function = functions; function < functions + count; function++) {
        sqlite3_create_function(connection, function->name, function->argument_count, SQLITE_UTF8,
                                NULL, NULL, NULL, NULL);
    }
}
