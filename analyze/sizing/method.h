/* From a workload's evidence to its advice. */
#pragma once

#include "analyze/sizing/evidence.h"
#include "analyze/sizing/sizing.h"

/* A cluster's settings. */
typedef struct {
    int64_t min_runs;
    int64_t min_days;
    int64_t ceilings[NEED_COUNT]; /* the most that the cluster accepts, or UNKNOWN */
} Method;

Method method_of_cluster(const Config *config, const char *cluster);

/* `needs` has the evidence for each Need. Changes `sizes` only where there is advice. */
void method_advise(const Method *method, const Evidence *needs, WorkloadSizes *sizes);
