/* The load that mountstats snapshots show, and who caused it. */
#pragma once

#include "core/selection.h"

/* Adds to the TEMP tables nfs_load and nfs_spells. Reads no job unless a snapshot bears on the
 * period. */
bool nfs_load_fill(Store *store, const Selection *selection, GError **error);
