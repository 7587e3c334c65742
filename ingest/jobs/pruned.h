/* What `prune --before` has removed, which a later load leaves out. */
#pragma once

#include "core/job.h"
#include "core/store.h"

typedef struct PrunedSpans PrunedSpans;

PrunedSpans *pruned_spans_read(Store *store, GError **error);
void pruned_spans_free(PrunedSpans *spans);

/* The job's cluster must be set. */
bool pruned_spans_hold(const PrunedSpans *spans, const Job *job);
