/* The request that a workload should make instead. */
#pragma once

#include "analyze/sizing/sizing.h"
#include "analyze/summary/workload_summary.h"

typedef struct {
    /* NAN where no change is safe to advise. */
    double cores;
    double mem_bytes;
    double wall_s;
    double fewer_cores; /* that would be safe, whether or not the standard counts call for them */

    /* Of the sentences in sql/statements/analysis.sql: load, fewer, node or cap. NULL with no
     * advice. */
    const char *cores_reason;
    WorkloadSizes sizes; /* with the reasons for memory and time */
} Advice;

bool advice_for(const WorkloadSummary *summary, Sizing *sizing, Advice *advice, GError **error);
