/* The database file: opening, migrating, transactions. */
#pragma once

#include "core/sqlite_error.h"

typedef struct Store Store;

typedef enum {
    STORE_READ,   /* must exist; only TEMP tables can be written */
    STORE_EITHER, /* must exist; written only if it may be */
    STORE_WRITE,  /* must exist */
    STORE_CREATE, /* made if it is not there */
} StoreMode;

/* Opens the file and brings its schema up to date. A file of another program, or of a newer
 * release, is refused untouched. One thread at a time may use a store. */
Store *store_open(const char *path, StoreMode mode, GError **error);

/* An empty store that leaves nothing on any disk. */
Store *store_open_in_memory(GError **error);

/* Rolls back a transaction that is still open. */
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

sqlite3 *store_connection(const Store *store);
bool store_is_writable(const Store *store);

/* SQLite puts its journal beside the file, so the folder must be writable too. */
bool store_can_commit(const Store *store);

bool store_is_in_memory(const Store *store);

/* A second connection to the file, for another thread to read with. It is closed with `store`. */
Store *store_twin(Store *store, GError **error);

/* Takes the write lock at once, waiting for another writer. */
bool store_begin(Store *store, GError **error);

/* Ends the transaction: commits if `succeeded`, else rolls back. True if it committed. */
bool store_finish(Store *store, bool succeeded, GError **error);
