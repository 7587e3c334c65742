/* The load that snapshots, Lustre and file servers' own tables show, and who caused it. */
#pragma once

#include "core/selection.h"

/* Adds to the TEMP tables of sql/statements/signals.sql. Reads no job unless a sample bears on the
 * period. */
bool nfs_load_fill(Store *store, const Selection *selection, GError **error);
