/* Attributes load to the jobs that ran during it, and adds up the result in the TEMP tables
 * nfs_load and nfs_spells, and on a timeline. */
#pragma once

#include "analyze/signals/nfs_intervals.h"
#include "analyze/signals/timeline.h"

typedef struct Attribution Attribution;

/* `timeline` is borrowed, and may be NULL. It gets the load of the interned `cluster` or (NULL) of
 * all. */
Attribution *attribution_new(Store *store, Period period, Timeline *timeline, const char *cluster,
                             GError **error);
void attribution_free(Attribution *attribution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attribution, attribution_free)

/* Books the part of a node's `interval` that lies in the period, in proportion to its time. `stays`
 * are those that overlap it, earliest first; `cluster` is the node's, if known. */
void attribution_add(Attribution *attribution, const NfsInterval *interval, const GPtrArray *stays,
                     const char *cluster);

/* The same for load that a server put down to one job, on so many nodes, or (NULL) to none. If the
 * start is UNKNOWN the load is booked at the end, and is left off the timeline. */
void attribution_add_job(Attribution *attribution, const NfsInterval *interval, const Stay *stay,
                         double nodes, const char *cluster);

/* Writes the spells of the intervals added since the last call, which were all on `host`, or (NULL)
 * all from a server. */
bool attribution_close_spells(Attribution *attribution, const char *host, GError **error);

/* Writes the totals. */
bool attribution_close(Attribution *attribution, GError **error);
