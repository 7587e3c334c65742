/* The part of storing a run that needs no database, so that the thread that parses can take it on
 * when the one that stores falls behind. */
#pragma once

#include "core/totals_sums.h"
#include "ingest/jobs/interner.h"

typedef struct {
    JobIds hashes;
    TotalsShare share;
} RunDigest;

/* `stem` is room to work in. */
void run_digest_make(RunDigest *digest, const Job *job, GString *stem);
