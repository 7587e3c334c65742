/* Reads a period's selected runs into its census. */
#pragma once

#include "analyze/summary/runs.h"

/* The store must not be in a transaction. */
bool census_read_runs(Census *census, Store *store, const Selection *selection, GError **error);
