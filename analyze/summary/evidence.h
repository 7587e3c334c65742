/* What a workload's runs show against the rules' thresholds, once innocent causes are set aside.
 * docs/rules.md lists those causes; sql/statements/analysis.sql explains the figures. */
#pragma once

#include "analyze/summary/runs.h"

typedef struct {
    double sampled_jobs;
    double sampled_core_hours;
    double overloaded_jobs;
    double overloaded_load;
    double excess_core_hours;
    double cpu_judged_core_hours;
    double underloaded_jobs;
    double underloaded_load;
    double underloaded_core_hours;

    double mem_killed_jobs;
    double mem_killed_core_hours;
    double mem_exceeded_jobs;
    double mem_exceeded_gib_hours;
    double mem_judged_jobs;
    double mem_judged_gib_hours;
    double mem_needed_bytes;

    double time_killed_jobs;
    double time_killed_core_hours;
    double chained_jobs;
    double completed_core_hours;
    double short_jobs;
    double very_short_jobs;
    double short_wall_s;
    double failed_core_hours;

    double gpu_judged_hours;
    double gpu_idle_jobs;
    double gpu_idle_hours;
} Evidence;

/* `loads` are those of its sampled runs, sorted. */
Evidence evidence_gather(const Workload *workload, const Series *loads);

/* Long enough for the scheduler's samples of its load and memory to mean something. */
static inline bool run_is_sampled(const Workload *workload, const Run *run)
{
    return run->wall_s > 0 && run->wall_s >= workload->queue->thresholds.sampled_s;
}

/* The load that a workload may reach: its highest, but for one run in fifty. */
static inline double high_load(const Series *loads)
{
    return series_quantile(loads, 0.98);
}
