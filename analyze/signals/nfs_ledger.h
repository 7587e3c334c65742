/* Attributes load to the jobs that ran during it, and adds up the result in the TEMP tables
 * nfs_load and nfs_spells, and on a timeline. */
#pragma once

#include "analyze/signals/nfs_intervals.h"
#include "analyze/signals/timeline.h"

typedef struct NfsLedger NfsLedger;

/* `timeline` is borrowed, and may be NULL. It gets the load of the interned `cluster` or (NULL) of
 * all. */
NfsLedger *nfs_ledger_new(Store *store, Period period, Timeline *timeline, const char *cluster,
                          GError **error);
void nfs_ledger_free(NfsLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NfsLedger, nfs_ledger_free)

/* Books the part of a node's `interval` that lies in the period, in proportion to its time. `stays`
 * are those that overlap it, earliest first; `cluster` is the node's, if known. */
void nfs_ledger_add(NfsLedger *ledger, const NfsInterval *interval, const GPtrArray *stays,
                    const char *cluster);

/* The same for load that a server put down to one job, on so many nodes, or (NULL) to none. If the
 * start is UNKNOWN the load is booked at the end, and is left off the timeline. */
void nfs_ledger_add_job(NfsLedger *ledger, const NfsInterval *interval, const Stay *stay,
                        double nodes, const char *cluster);

/* Writes the spells of the intervals added since the last call, which were all on `host`, or (NULL)
 * all from a server. */
bool nfs_ledger_close_spells(NfsLedger *ledger, const char *host, GError **error);

/* Writes the totals. */
bool nfs_ledger_close(NfsLedger *ledger, GError **error);
