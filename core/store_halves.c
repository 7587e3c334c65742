#include "core/store_halves.h"

typedef struct {
    Store *store;
    PartReader read;
    void *state;
    GError *error;
} SecondHalf;

static gpointer read_second_half(gpointer data)
{
    SecondHalf *half = data;
    half->read(half->store, (WorkPart){1, 2}, half->state, &half->error);
    return NULL;
}

static bool may_hold_lock(const Store *store)
{
    sqlite3 *connection = store_connection(store);
    sqlite3_stmt *statement = sqlite3_next_stmt(connection, NULL);
    while (statement != NULL && !sqlite3_stmt_busy(statement)) {
        statement = sqlite3_next_stmt(connection, statement);
    }
    return statement != NULL || !sqlite3_get_autocommit(connection);
}

bool store_read_in_halves(Store *store, PartReader read, void *state, GError **error)
{
    if (store_is_in_memory(store) || may_hold_lock(store)) {
        return read(store, WHOLE_WORK, state, error);
    }
    SecondHalf second = {store_twin(store, error), read, state, NULL};
    if (second.store == NULL) {
        return false;
    }
    GThread *thread = g_thread_new("reading", read_second_half, &second);
    bool succeeded = read(store, (WorkPart){0, 2}, state, error);
    g_thread_join(thread);
    if (second.error != NULL) {
        g_propagate_error(succeeded ? error : NULL, second.error);
        return false;
    }
    return succeeded;
}
