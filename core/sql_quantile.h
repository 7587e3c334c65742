/* The SQL aggregate quantile(x, share) of integers, by nearest rank: a share of 0.5 gives the
 * median. It ignores NULL. */
#pragma once

#include "core/sqlite_error.h"

bool sql_quantile_add(sqlite3 *connection, GError **error);
