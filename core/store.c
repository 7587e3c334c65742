#include "core/store.h"

#include "core/resource.h"
#include "core/sql_functions.h"

#include <errno.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 0x4a4f4241 /* "JOBA" */
#define SCHEMA_VERSION 2
#define BUSY_TIMEOUT_MS (10 * 60 * 1000)

struct Store {
    sqlite3 *connection;
    Store *twin;
};

/* The start of an SQLite file. Its integers are big-endian. */
typedef struct {
    char magic[16];
    char other_fields[44];
    uint32_t user_version;
    uint32_t incremental_vacuum;
    uint32_t application_id;
} FileHeader;

static bool check_version(const char *path, int64_t version, GError **error)
{
    return version <= SCHEMA_VERSION
           || failure(error,
                      "%s was written by a newer jobaudit (schema %" G_GINT64_FORMAT
                      "; this one knows %d): upgrade jobaudit",
                      path, version, SCHEMA_VERSION);
}

/* Not left to SQLite, which would recover or checkpoint a stranger's file on opening it. */
static bool check_header(const char *path, StoreMode mode, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL && errno == ENOENT) {
        return mode == STORE_CREATE
               || failure(error,
                          "there is no database at %s: load jobs with \"jobaudit ingest FILE\", or "
                          "name another with --db",
                          path);
    }
    if (file == NULL) {
        return errno_failure(error, "cannot open the database %s", path);
    }
    FileHeader header = {0};
    size_t length = fread(&header, 1, sizeof header, file);
    bool was_read = !ferror(file) || errno_failure(error, "cannot read the database %s", path);
    fclose(file);
    if (!was_read || length == 0) {
        return was_read;
    }
    if (memcmp(header.magic, "SQLite format 3", sizeof header.magic) != 0
        || GUINT32_FROM_BE(header.application_id) != APPLICATION_ID) {
        return failure(error, "%s is not a jobaudit database; name another file with --db", path);
    }
    return check_version(path, GUINT32_FROM_BE(header.user_version), error);
}

static bool execute(Store *store, const char *sql, GError **error)
{
    return sqlite3_exec(store->connection, sql, NULL, NULL, NULL) == SQLITE_OK
           || sqlite_failure(store->connection, error);
}

static bool connect_to(Store *store, const char *path, int flags, GError **error)
{
    sqlite3_close(store->connection);
    if (sqlite3_open_v2(path, &store->connection, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        return failure(error, "cannot open the database %s: %s", path,
                       g_strerror(sqlite3_system_errno(store->connection)));
    }
    sqlite3_busy_timeout(store->connection, BUSY_TIMEOUT_MS);
    return sql_functions_add(store->connection, error)
           && execute(store, "PRAGMA page_size = 16384; PRAGMA cache_size = -32768", error);
}

static int keep_version(void *version, int count G_GNUC_UNUSED, char **values,
                        char **names G_GNUC_UNUSED)
{
    *(int64_t *)version = g_ascii_strtoll(values[0], NULL, 10);
    return 0;
}

static bool read_version(Store *store, int64_t *version, GError **error)
{
    return sqlite3_exec(store->connection, "PRAGMA user_version", keep_version, version, NULL)
               == SQLITE_OK
           || sqlite_failure(store->connection, error);
}

static bool apply_migrations(Store *store, const char *path, GError **error)
{
    /* Read again under the lock: another process may have got there first. */
    int64_t version = 0;
    if (!read_version(store, &version, error) || !check_version(path, version, error)) {
        return false;
    }
    while (version < SCHEMA_VERSION) {
        g_autofree char *prefix = g_strdup_printf("sql/schema/%03d", (int)++version);
        for (const Resource *part = NULL; (part = resource_next(prefix, part)) != NULL;) {
            if (!execute(store, part->text, error)) {
                return false;
            }
        }
    }
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, SCHEMA_VERSION);
    return execute(store, stamp, error);
}

bool store_can_commit(const Store *store)
{
    g_autofree char *folder = g_path_get_dirname(sqlite3_db_filename(store->connection, "main"));
    return store_is_writable(store) && access(folder, W_OK) == 0;
}

static bool fail_outdated(const char *path, int64_t version, GError **error)
{
    struct stat status;
    const struct passwd *owner = stat(path, &status) == 0 ? getpwuid(status.st_uid) : NULL;
    return failure(error,
                   "%s has the older schema %" G_GINT64_FORMAT ", and you may not write it: ask "
                   "its owner, %s, to upgrade it by running \"jobaudit status\" once",
                   path, version, owner != NULL ? owner->pw_name : "an admin");
}

static bool migrate(Store *store, const char *path, GError **error)
{
    int64_t version = 0;
    if (!read_version(store, &version, error)) {
        return false;
    }
    if (version == SCHEMA_VERSION) {
        return true;
    }
    if (version > 0 && !store_can_commit(store)) {
        return fail_outdated(path, version, error);
    }
    return store_begin(store, error)
           && store_finish(store, apply_migrations(store, path, error), error);
}

Store *store_open_in_memory(GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    return connect_to(store, ":memory:", SQLITE_OPEN_READWRITE, error)
                   && execute(store, "PRAGMA temp_store = MEMORY", error)
                   && migrate(store, ":memory:", error)
               ? g_steal_pointer(&store)
               : NULL;
}

Store *store_open(const char *path, StoreMode mode, GError **error)
{
    g_autoptr(Store) store = g_new0(Store, 1);
    /* A reader too opens for writing first, where it may: only that undoes a killed load. */
    int flags = SQLITE_OPEN_READWRITE | (mode == STORE_CREATE ? SQLITE_OPEN_CREATE : 0);
    if (!check_header(path, mode, error) || !connect_to(store, path, flags, error)
        || !migrate(store, path, error)
        || (mode == STORE_READ && !connect_to(store, path, SQLITE_OPEN_READONLY, error))) {
        return NULL;
    }
    if (mode >= STORE_WRITE && !store_is_writable(store)) {
        failure(error, "the database %s is read-only for you, and this command writes to it", path);
        return NULL;
    }
    return g_steal_pointer(&store);
}

void store_close(Store *store)
{
    g_clear_pointer(&store->twin, store_close);
    sqlite3_close_v2(store->connection);
    g_free(store);
}

sqlite3 *store_connection(const Store *store)
{
    return store->connection;
}

bool store_is_writable(const Store *store)
{
    return sqlite3_db_readonly(store->connection, "main") == 0;
}

static const char *path_of(const Store *store)
{
    return sqlite3_db_filename(store->connection, "main");
}

bool store_is_in_memory(const Store *store)
{
    return path_of(store) == NULL || path_of(store)[0] == '\0';
}

Store *store_twin(Store *store, GError **error)
{
    if (store->twin == NULL) {
        store->twin = store_open(path_of(store), STORE_READ, error);
    }
    return store->twin;
}

bool store_begin(Store *store, GError **error)
{
    return execute(store, "BEGIN IMMEDIATE", error);
}

bool store_finish(Store *store, bool succeeded, GError **error)
{
    if (succeeded && execute(store, "COMMIT", error)) {
        return true;
    }
    /* This fails harmlessly where SQLite has rolled back by itself, as on a full disk. */
    execute(store, "ROLLBACK", NULL);
    return false;
}
