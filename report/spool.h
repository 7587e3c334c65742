/* Output that never waits long for its reader. A pager that nobody looks at would otherwise keep a
 * query open, and with it a lock that stops the nightly load. */
#pragma once

#include "core/error.h"

#include <stdio.h>

typedef struct Spool Spool;

/* What is written to `spool_stream` goes to `target` while that keeps up, and from then on to a
 * temporary file. */
Spool *spool_new(FILE *target);
FILE *spool_stream(const Spool *spool);

/* Writes what was held back, however long that takes, and frees the spool. */
bool spool_finish(Spool *spool, GError **error);
