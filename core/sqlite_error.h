/* SQLite's failures, in words that name the cause and the cure. */
#pragma once

#include "core/error.h"

#include <sqlite3.h>

/* Sets `error` from the connection's last failure, and returns false. */
bool sqlite_failure(sqlite3 *connection, GError **error);
