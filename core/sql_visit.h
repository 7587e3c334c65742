/* The SQL function visit(), which serves statement_visit in core/statement.h. */
#pragma once

#include "core/sqlite_error.h"

/* `values` are the arguments after the first. */
typedef bool (*RowVisit)(void *state, sqlite3_value **values, GError **error);

typedef struct {
    RowVisit visit;
    void *state;
    GError *error;
} RowVisitor;

/* Makes the visitor the first argument of visit(). NULL takes it away again. */
void sql_visit_bind(sqlite3_stmt *statement, int parameter, RowVisitor *visitor);

bool sql_visit_add(sqlite3 *connection, GError **error);
