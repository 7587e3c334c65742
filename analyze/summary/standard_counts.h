/* Columns of workload_summary that count runs against one set of thresholds for each queue. Sites'
 * rules read them, and the advice on cores starts from them. The built-in rules do not: each
 * applies its own thresholds to measured_runs. */
#pragma once

#include "analyze/summary/evidence.h"

typedef struct {
    double overloaded_jobs;
    double overloaded_load;
    double excess_core_hours;
    double underloaded_jobs;
    double underloaded_load;
    double underloaded_core_hours;
    double mem_exceeded_jobs;
    double mem_exceeded_gib_hours;
    double short_jobs;
    double very_short_jobs;
    double short_wall_s;
    double gpu_idle_jobs;
    double gpu_idle_hours;
} StandardCounts;

/* Adds a run to counts that start at zero, and its load to `overloads` if it is one. */
void standard_counts_add(StandardCounts *counts, Series *overloads, const Thresholds *thresholds,
                         const Run *run, const Measure *measure);

/* After the last run. `high_load` is the workload's highest load, but for one run in fifty. */
void standard_counts_finish(StandardCounts *counts, Series *overloads, const Workload *workload,
                            const Evidence *evidence, double high_load);
