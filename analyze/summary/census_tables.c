#include "analyze/summary/census_tables.h"

#include "analyze/summary/measured_runs.h"
#include "analyze/summary/workload_table.h"

#define HOLDER_KEY "census"

struct CensusHolder {
    Census *census;
    sqlite3 *connection;
};

Census *census_held(const CensusHolder *holder)
{
    return holder->census;
}

int census_table_connect(sqlite3 *connection, const CensusHolder *holder, const char *declaration,
                         sqlite3_vtab **table)
{
    int result = sqlite3_declare_vtab(connection, declaration);
    if (result == SQLITE_OK) {
        CensusTable *own = g_new0(CensusTable, 1);
        own->holder = holder;
        *table = &own->base;
    }
    return result;
}

int census_table_disconnect(sqlite3_vtab *table)
{
    g_free(table);
    return SQLITE_OK;
}

int census_table_close_cursor(sqlite3_vtab_cursor *cursor)
{
    g_free(cursor);
    return SQLITE_OK;
}

static void release(CensusHolder *holder)
{
    g_clear_pointer(&holder->census->table, workload_table_free);
    census_free(holder->census);
}

static void holder_free(void *data)
{
    CensusHolder *holder = data;
    g_dataset_remove_data(holder->connection, HOLDER_KEY);
    release(holder);
    g_free(holder);
}

bool census_tables_offer(Store *store, Census *census, GError **error)
{
    census->table = workload_table_new(store, census->selected->len, error);
    if (census->table == NULL) {
        census_free(census);
        return false;
    }
    /* Old versions of SQLite cannot replace a module, so a connection keeps its first holder. */
    sqlite3 *connection = store_connection(store);
    CensusHolder *holder = g_dataset_get_data(connection, HOLDER_KEY);
    if (holder != NULL) {
        release(holder);
        holder->census = census;
        return true;
    }
    holder = g_new(CensusHolder, 1);
    *holder = (CensusHolder){census, connection};
    g_dataset_set_data(connection, HOLDER_KEY, holder);
    if (sqlite3_create_module_v2(connection, "measured_runs", &measured_runs_module, holder,
                                 holder_free)
            != SQLITE_OK
        || sqlite3_create_module(connection, "summarized_workloads", &workload_table_module, holder)
               != SQLITE_OK) {
        return sqlite_failure(connection, error);
    }
    return store_run(store, "summary/connect", error);
}
