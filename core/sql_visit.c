#include "core/sql_visit.h"

#include "core/sql_define.h"

#define POINTER_TYPE "visitor"

static void call_visit(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    RowVisitor *visitor = count > 0 ? sqlite3_value_pointer(arguments[0], POINTER_TYPE) : NULL;
    if (visitor == NULL) {
        sqlite3_result_error(context, "visit() is for jobaudit's own statements", -1);
    } else if (!visitor->visit(visitor->state, arguments + 1, &visitor->error)) {
        sqlite3_result_error(context, "a visit failed", -1);
    }
}

void sql_visit_bind(sqlite3_stmt *statement, int parameter, RowVisitor *visitor)
{
    sqlite3_bind_pointer(statement, parameter, visitor, POINTER_TYPE, NULL);
}

bool sql_visit_add(sqlite3 *connection, GError **error)
{
    return sql_define(connection, &(SqlFunction){"visit", -1, .call = call_visit}, 1, NULL, error);
}
