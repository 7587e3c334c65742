/* The rows of the summary tables, and their writers. */
#pragma once

#include "analyze/summary/advice.h"
#include "analyze/summary/traffic.h"

typedef struct {
    const char *cluster;
    const char *scheduler;
    const char *user;
    const char *group_name;
    const char *queue;
    const char *qos;
    double workloads;
    Usage usage;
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

bool summary_tables_add_workload(SummaryTables *tables, const WorkloadSummary *summary,
                                 const Advice *advice, GError **error);
bool summary_tables_add_user(SummaryTables *tables, const UserSummary *user, GError **error);
bool summary_tables_add_member(SummaryTables *tables, const MemberUsage *member, GError **error);
bool summary_tables_add_day(SummaryTables *tables, const MemberUsage *day, GError **error);

/* Sorts the queue's waits. */
bool summary_tables_add_queue(SummaryTables *tables, Queue *queue, GError **error);
