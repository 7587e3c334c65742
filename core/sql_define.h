/* Gives a connection SQL functions that are written in C. */
#pragma once

#include "core/sqlite_error.h"

typedef void (*SqlCall)(sqlite3_context *context, int count, sqlite3_value **arguments);

typedef struct {
    const char *name;
    int argument_count;                       /* -1 for any */
    SqlCall call;                             /* of an aggregate, for each row */
    void (*finish)(sqlite3_context *context); /* only an aggregate has one */
    const void *data;                         /* for sqlite3_user_data() */
    GDestroyNotify free_data;
} SqlFunction;

/* A function without `data` of its own gets `shared_data`. SQLite may reuse a result within a
 * statement, so equal arguments must give equal results there. */
bool sql_define(sqlite3 *connection, const SqlFunction *functions, size_t count,
                const void *shared_data, GError **error);

void sql_undefine(sqlite3 *connection, const SqlFunction *functions, size_t count);
