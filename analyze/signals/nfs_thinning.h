/* Chooses which of a host's snapshots of one day to keep for good. Counters are cumulative, so
 * leaving a snapshot out loses no load, only the moment at which it happened. */
#pragma once

#include "analyze/signals/occupancy.h"
#include "core/nfs_samples.h"

/* At four mounts a node, a year of 500 nodes then takes under 1 GB. */
#define THINNED_SNAPSHOTS 48

/* The Stays that overlap a span, earliest first. It is asked in the order of time. */
typedef const GPtrArray *(*StaysDuring)(Period span, void *state);

/* Returns the NfsSamples to keep, of those in their stored order:
 *
 * - always, the first of each hour, the day's last, both sides of a reset, a gap or a change of
 *   mounts, and those where a job came or went under heavy load, so that findings stay the same;
 * - then, up to THINNED_SNAPSHOTS, those where the load changed most, or the node changed hands. */
GArray *nfs_thin(const GArray *samples, StaysDuring stays_during, void *state);
