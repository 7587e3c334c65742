#include "core/sqlite_error.h"

/* SQLite does not say which file it could not write: the database, or one of its TEMP files. */
static bool fail_for_space(sqlite3 *connection, const char *cause, GError **error)
{
    const char *path = sqlite3_db_filename(connection, "main");
    const char *scratch = g_getenv("TMPDIR") != NULL ? g_getenv("TMPDIR") : "/var/tmp";
    if (sqlite3_db_readonly(connection, "main")) {
        return failure(error,
                       "cannot write temporary files in %s: %s; make room there, or set TMPDIR to "
                       "another folder",
                       scratch, cause);
    }
    return failure(error,
                   "database %s: %s; is the disk or the quota full, there or in %s? Make room, or "
                   "set TMPDIR to another folder for temporary files",
                   path, cause, scratch);
}

bool sqlite_failure(sqlite3 *connection, GError **error)
{
    const char *path = sqlite3_db_filename(connection, "main");
    const char *message = sqlite3_errmsg(connection);
    int code = sqlite3_extended_errcode(connection);
    int system_code = sqlite3_system_errno(connection);
    if (code == SQLITE_READONLY_ROLLBACK) {
        return failure(error,
                       "a load into %s was interrupted, and only someone who may write the file "
                       "can undo it: ask its owner to run \"jobaudit status\"",
                       path);
    }
    if (code == SQLITE_FULL || code == SQLITE_IOERR_WRITE) {
        return fail_for_space(connection, message, error);
    }
    switch (code & 0xff) {
    case SQLITE_ERROR:
    case SQLITE_AUTH:
        return failure(error, "%s", message);
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return failure(error, "database %s: %s (%s)", path, message,
                       system_code != 0 ? g_strerror(system_code)
                                        : "is the disk or the quota full?");
    default:
        return failure(error, "database %s: %s", path, message);
    }
}
