/* Tables that SQL reads straight from a census's memory: measured_runs, and summarized_workloads,
 * which is behind the view workload_summary. Storing their rows would cost more than the rules. */
#pragma once

#include "analyze/summary/census.h"

/* Takes the census, even on failure, and keeps it until the next call or until the store closes. */
bool census_tables_offer(Store *store, Census *census, GError **error);

/* For the two tables' own files, from here on. */

typedef struct CensusHolder CensusHolder;

typedef struct {
    sqlite3_vtab base;
    const CensusHolder *holder;
} CensusTable;

int census_table_connect(sqlite3 *connection, const CensusHolder *holder, const char *declaration,
                         sqlite3_vtab **table);
int census_table_disconnect(sqlite3_vtab *table);
int census_table_close_cursor(sqlite3_vtab_cursor *cursor);

Census *census_held(const CensusHolder *holder);

/* NAN is NULL. As in a stored table, a whole number in an INTEGER column is an integer. */
static inline void census_table_give_integer(sqlite3_context *context, double value)
{
    if (fabs(value) < 0x1p63 && value == (double)(int64_t)value) {
        sqlite3_result_int64(context, (int64_t)value);
    } else {
        sqlite3_result_double(context, value);
    }
}
