/* The rows of the summary tables, and their writers. */
#pragma once

#include "analyze/summary/traffic.h"
#include "analyze/summary/usage.h"

typedef struct {
    const char *cluster;
    const char *scheduler;
    const char *user;
    const char *group_name;
    const char *queue;
    const char *qos;
    double workloads;
    Usage usage;
    double started_jobs;
    double sampled_core_hours;
    double cpu_judged_core_hours;
    double mem_judged_gib_hours;
    double gpu_judged_hours;
    double completed_core_hours;
    double session_core_hours;
    double cpu_efficiency_pct;
    double mem_efficiency_pct;
    TrafficSummary traffic;
} UserSummary;

/* A user's jobs under one group: of one day, or of the whole period. */
typedef struct {
    const char *cluster;
    const char *user;
    const char *group_name;
    double day_time;
    Usage usage;
} MemberUsage;

typedef struct SummaryTables SummaryTables;

SummaryTables *summary_tables_new(Store *store, GError **error);
void summary_tables_free(SummaryTables *tables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SummaryTables, summary_tables_free)

bool summary_tables_add_user(SummaryTables *tables, const UserSummary *user, GError **error);
bool summary_tables_add_member(SummaryTables *tables, const MemberUsage *member, GError **error);
bool summary_tables_add_day(SummaryTables *tables, const MemberUsage *day, GError **error);

/* Sorts the queue's waits. */
bool summary_tables_add_queue(SummaryTables *tables, Queue *queue, GError **error);
