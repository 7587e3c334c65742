/* Scanning directories, for the commands that do more than that. */
#pragma once

#include "cli/invocation.h"

/* Scans and stores the directories of [site] scan_paths, if any, outside a transaction. Fails if
 * one cannot be scanned; the others are stored all the same. */
bool scan_configured_paths(const Invocation *invocation, Store *store, GError **error);

/* Complains of each tree whose latest scan is incomplete, as when a shard is missing. */
bool scan_warn_of_flaws(Store *store, GError **error);
