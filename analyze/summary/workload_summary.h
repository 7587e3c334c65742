/* A row of workload_summary. sql/statements/analysis.sql explains the figures. */
#pragma once

#include "analyze/summary/standard_counts.h"
#include "analyze/summary/usage.h"

typedef struct {
    Workload workload;
    RunContext context; /* the one that most of its runs have */
    const char *cluster;
    const char *scheduler;
    const char *queue;
    const char *queue_kind;
    const Run *last_run;
    int64_t flags;
    bool is_batch;
    bool is_session;
    bool is_chain;
    bool has_overloaded_namesake;
    bool mem_is_default;
    bool time_is_default;
    double cores;
    double nodes;
    double tasks;
    double least_cores;
    double least_nodes;
    double queue_fewest_cores;

    Usage usage;
    double user_jobs;
    double started_jobs;
    double failed_jobs;
    double cancelled_jobs;
    double timeout_jobs;
    double out_of_memory_jobs;
    double bad_node_jobs;
    double peak_running;

    double wall_min_s;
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
    StandardCounts counts;
} WorkloadSummary;

/* Where a workload's runs are also added up: by the group that they ran under, and by day. */
typedef GHashTable UsageByGroup; /* group -> GArray of Usage, by the runs' `day` */

UsageByGroup *usage_by_group_new(void);

/* The workload must have at least one run. Adds its jobs to `groups`, unless that is NULL. */
WorkloadSummary workload_summarize(const Workload *workload, UsageByGroup *groups);

/* The same for one share of `whole`. What the whole needed is not held against the share. */
WorkloadSummary workload_summarize_share(const Workload *share, const WorkloadSummary *whole);

/* Lets the workloads of one user and name speak for each other: what one of them needed is not held
 * against another as waste. */
void workload_summaries_reconcile(WorkloadSummary *namesakes, size_t count);
