/* Reads a period's selected runs into its census. */
#pragma once

#include "analyze/summary/runs.h"

/* Takes the census and reads its runs, on a thread and a connection of its own where the store is a
 * file. It holds its lock only briefly at a time, so the caller may go on to write. */
typedef struct RunReading RunReading;

/* The arguments are borrowed until it is finished. The store must not be in a transaction. */
RunReading *run_reading_start(Store *store, const Selection *selection, GError **error);

/* Waits for the census, and frees `reading`. */
Census *run_reading_finish(RunReading *reading, GError **error);
