/* Turns the runs of at most one month into packed tallies, user by user. */
#pragma once

#include "analyze/sizing/tally.h"
#include "core/selection.h"

/* Stands in the place of a month for the runs that have no date. */
#define SPAN_UNDATED ((Period){-1, 0})

/* The key of a user's tallies. Either name may be NULL. Free with g_free. */
char *scan_owner(const char *cluster, const char *user);

/* Maps each owner to a GByteArray, for the runs that ended in `span`, which starts with a month.
 * The cluster and user of `filters` apply. NULL on failure. */
GHashTable *scan_span(Store *store, const Config *config, const Selection *filters, Period span,
                      GError **error);
