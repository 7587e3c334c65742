/* The table measured_runs: the census's runs, offered to SQL from memory with their measure.
 * docs/site-rules.md describes the columns. Only `workload_id = ...` and `run = ...` are quick. */
#pragma once

#include <sqlite3.h>

extern const sqlite3_module measured_runs_module;
