/* What the runs of a name needed after some time. A user who changes a script's request starts a
 * new workload, and advice for the old one is pasted into that same script. */
#pragma once

#include "analyze/sizing/tally.h"

#define GROWTH_AFTER_KILL 2

/* Both are 0 if no run tells. */
typedef struct {
    int64_t used; /* the most that a run used, or was killed at */
    int64_t
        enough; /* a request that covers them all: their own, where that sufficed and was near */
} LaterNeed;

/* Some tallies, each at a time of the caller's choice. Free with g_array_unref. */
typedef GArray LaterRuns;

LaterRuns *later_runs_new(void);
void later_runs_add(LaterRuns *runs, const Tallies *tallies, const SizingTally *tally,
                    int64_t time);

/* Call it once, after the last tally is added. */
void later_runs_close(LaterRuns *runs);

/* Raises `later` to cover the tallies after `time`. */
void later_runs_cover(const LaterRuns *runs, int64_t time, Need need, LaterNeed *later);
