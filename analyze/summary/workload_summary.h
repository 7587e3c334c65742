/* A row of workload_summary. sql/statements/analysis.sql explains the figures. */
#pragma once

#include "analyze/summary/evidence.h"
#include "analyze/summary/usage.h"

typedef struct {
    Workload workload;
    Context context; /* the one that most of its runs have */
    const char *cluster;
    const char *queue;
    const char *queue_kind;
    int64_t last_run;
    int64_t flags;
    bool is_batch;
    bool mem_is_default;
    bool time_is_default;
    double cores;
    double nodes;
    double tasks;

    Usage usage;
    double user_jobs;
    double started_jobs;
    double failed_jobs;
    double cancelled_jobs;
    double timeout_jobs;
    double out_of_memory_jobs;
    double peak_running;

    double wall_p50_s;
    double wall_p90_s;
    double wall_max_s;
    double wait_p50_s;
    double load_min;
    double load_p20;
    double load_p50;
    double load_p90;
    double load_high;
    double load_max;
    double mem_peak_p50_bytes;
    double mem_peak_p90_bytes;
    double mem_peak_max_bytes;

    Evidence evidence;
} WorkloadSummary;

/* The workload must have at least one run in memory. Adds its jobs to its queue's totals too. */
WorkloadSummary workload_summarize(const Workload *workload);

/* Lets the workloads of one user and name speak for each other: what one of them needed is not held
 * against another as waste. */
void workload_summaries_reconcile(WorkloadSummary *namesakes, size_t count);
