/* Days of a period for which a cluster's records seem not to have been loaded. */
#pragma once

#include "core/selection.h"

/* Fills the TEMP table data_gaps(cluster, start_time, end_time, days), one row for each run of
 * days on which no job ended although some should have: the days lie before the cluster's first
 * record or after its last, or at its usual pace they would hold five jobs or more.
 *
 * Only the selection's period and cluster matter. Days that are not over at `now` are no gap, nor
 * is a cluster with no job in the period or the month before it. */
bool coverage_find_gaps(Store *store, const Selection *selection, GTimeZone *zone, int64_t now,
                        GError **error);

/* Fills the TEMP table cluster_spans(cluster, first_time, last_time, stale_days) with the ends of
 * each cluster's oldest and newest job. `stale_days` is the age of the newest at `now` if it is
 * over the key stale_after_days, else NULL. A NULL `cluster` means all of them. */
bool coverage_find_spans(Store *store, const Config *config, const char *cluster, int64_t now,
                         GError **error);
