/* The table measured_runs: the census's runs, offered to SQL from memory with their measure.
 * docs/site-rules.md describes the columns. Only `workload_id = ...` and `run = ...` are quick. */
#pragma once

#include "analyze/summary/census.h"

/* Takes the census, even on failure, and keeps it until the next call or until the store closes. */
bool measured_runs_offer(Store *store, Census *census, GError **error);
