/* Attributes NFS intervals to the jobs that ran during them, and adds up the result in the TEMP
 * tables nfs_load and nfs_spells. */
#pragma once

#include "analyze/signals/nfs_intervals.h"
#include "analyze/signals/occupancy.h"

typedef struct NfsLedger NfsLedger;

NfsLedger *nfs_ledger_new(Store *store, Period period, GError **error);
void nfs_ledger_free(NfsLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NfsLedger, nfs_ledger_free)

/* Books the part of `interval` that lies in the period, in proportion to its time. `stays` are
 * those that overlap it, earliest first; `cluster` is the node's, if known. */
void nfs_ledger_add(NfsLedger *ledger, const NfsInterval *interval, const GPtrArray *stays,
                    const char *cluster);

/* Writes the spells of the intervals added since the last call, which were all on `host`. */
bool nfs_ledger_close_host(NfsLedger *ledger, const char *host, GError **error);

/* Writes the totals. */
bool nfs_ledger_close(NfsLedger *ledger, GError **error);
