/* What a workload's runs show once innocent causes are set aside, whatever a rule's thresholds.
 * sql/statements/analysis.sql explains the figures. */
#pragma once

#include "analyze/summary/runs.h"

typedef struct {
    double sampled_jobs;
    double sampled_core_hours;
    double cpu_judged_jobs;
    double cpu_judged_core_hours;

    double mem_killed_jobs;
    double mem_killed_core_hours;
    double mem_judged_jobs;
    double mem_judged_gib_hours;
    double mem_needed_bytes;
    double mem_resident_max_bytes;

    double time_killed_jobs;
    double time_killed_core_hours;
    double stalled_jobs; /* on bad nodes too */
    double chained_jobs;
    double completed_core_hours;
    double failed_core_hours;

    double gpu_judged_hours;
} Evidence;

#define EVIDENCE_NONE ((Evidence){.mem_needed_bytes = NAN, .mem_resident_max_bytes = NAN})

void evidence_add(Evidence *evidence, const Run *run, const Measure *measure);

/* How many runs were killed for time with another waiting to take over. */
double evidence_count_chained(const Workload *workload);

/* Measured, in a run long enough for the scheduler's samples to mean something. */
static inline bool use_is_sampled(Use use)
{
    return !isnan(use.most) && !(use.doubts & DOUBT_TOO_SHORT);
}

/* A GPU that did nothing up to the time limit, or until its user gave up, was still idle. */
static inline bool gpus_are_judged(const Run *run, Use gpus)
{
    if (run->state == JOB_TIMEOUT || run->state == JOB_CANCELLED) {
        gpus.doubts &= ~(unsigned)DOUBT_UNFINISHED;
    }
    return use_is_judged(gpus);
}
