/* What some runs of one workload add up to: one run, or an array's tasks. */
#pragma once

#include "core/ending.h"
#include "core/measure.h"
#include "core/statement.h"

#define JOB_STATE_COUNT (JOB_NODE_FAIL + 1)

/* What is shown of a run besides its measure. An unknown figure is NAN. */
typedef struct {
    int64_t id;
    int64_t task;
    EndCause cause;
    double exit_code;
    double submit_time;
    double wait_s;
    double start_time;
    double end_time;
    double gpu_mem_peak_bytes;
    RunFacts facts;
} ShownRun;

/* Of the values that are known. */
typedef struct {
    int64_t count;
    double sum;
    double least;
    double most;
} Spread;

typedef struct {
    int64_t jobs;
    int64_t first_task;
    int64_t last_task;
    int64_t last_run;
    int64_t state_jobs[JOB_STATE_COUNT];
    int64_t state_runs[JOB_STATE_COUNT]; /* the id of one run in each */
    int64_t cause_jobs[CAUSE_COUNT];
    int64_t cause_runs[CAUSE_COUNT];

    Spread exit_code, submit_time, wait_s, start_time, end_time;
    Spread cores, nodes, cpu_s, wall_s, mem_peak_bytes, mem_used_bytes, io_bytes;
    Spread gpu_use_pct, gpu_mem_peak_bytes;

    /* Of the runs whose load is measured. */
    double busy_core_s;
    double measured_s;
    double measured_core_s;

    /* Of the run with the highest peak. */
    Use peak;
    PeakBasis peak_basis;

    unsigned doubts;
    bool gpu_use_is_peak;
} JobTotals;

/* `totals` begins as zeros. */
void job_totals_add(JobTotals *totals, const ShownRun *run, const RunSetting *setting);

/* As if the runs of `later` had been added one by one. */
void job_totals_merge(JobTotals *totals, const JobTotals *later);

/* Binds the parameters of review/add_row that come from the totals. */
void job_totals_bind(const JobTotals *totals, Statement *add);
