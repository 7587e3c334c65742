/* Named SQL with blanks such as {table}, for what a parameter cannot stand for. */
#pragma once

#include "core/statement.h"

/* Takes pairs of a blank and the SQL to put wherever it stands, then NULL. That SQL is the
 * program's own, never a user's text. */
Statement *statement_filled(Store *store, const char *name, GError **error,
                            ...) G_GNUC_NULL_TERMINATED;
