/* Findings over time: keeping an analysis, and comparing one with those kept before it. Each call
 * follows analyze_period with the same selection, outside a transaction. */
#pragma once

#include "core/selection.h"

/* Puts the findings in the stored view `findings`, in place of those of any overlapping period, and
 * remembers their totals for later standings. Narrowed to a cluster or a user, it replaces only
 * theirs. Narrowed to a group or a node it keeps nothing, having seen only part of a user's work.
 */
bool standing_keep(Store *store, const Selection *selection, GError **error);

/* Only remembers the totals. */
bool standing_remember(Store *store, const Selection *selection, GError **error);

typedef enum {
    SINCE_LAST_ANALYSIS, /* any earlier period of about this length, such as last night's window */
    SINCE_LAST_PERIOD,   /* only those that ended before this one began */
} StandingBasis;

/* Fills the TEMP table `standings` of sql/statements/standing.sql. The store may be read-only.
 * Acknowledgements count if they last beyond `now`. */
bool standing_compare(Store *store, const Selection *selection, StandingBasis basis, int64_t now,
                      GError **error);

/* Replaces any earlier acknowledgement of that user and rule. */
bool standing_acknowledge(Store *store, const char *user, const char *rule, int64_t until_time,
                          GError **error);
