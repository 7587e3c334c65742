/* The part of storing a run that needs no database, so that the thread that parses can take it on
 * when the one that stores falls behind. */
#pragma once

#include "core/totals_sums.h"
#include "ingest/jobs/interner.h"

typedef struct {
    SharedKeys hashes;
    RunFigures amounts;
    bool name_is_stem;
    int64_t name_number; /* what the name has in place of its stem's "#"; else UNKNOWN */
} RunDigest;

/* `stem` is room to work in. */
void run_digest_make(RunDigest *digest, const Job *job, GString *stem);
