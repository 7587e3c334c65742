#include "analyze/summary/tables.h"

typedef enum {
    TABLE_USERS,
    TABLE_MEMBERS,
    TABLE_DAYS,
    TABLE_QUEUES,
    TABLE_COUNT,
} SummaryTable;

struct SummaryTables {
    RowWriter *writers[TABLE_COUNT];
};

typedef struct {
    const char *cluster;
    const char *queue;
    const char *queue_kind;
    double jobs;
    double core_hours;
    double wait_p50_s;
    double wait_p90_s;
    double wait_max_s;
} QueueRow;

static const RowField user_fields[] = {
    FIELD(UserSummary, cluster),
    FIELD(UserSummary, scheduler),
    FIELD(UserSummary, user),
    FIELD(UserSummary, group_name),
    FIELD(UserSummary, queue),
    FIELD(UserSummary, qos),
    FIELD(UserSummary, workloads),
    FIELD(UserSummary, cpu_efficiency_pct),
    FIELD(UserSummary, mem_efficiency_pct),
    FIELD(UserSummary, started_jobs),
    FIELD(UserSummary, sampled_core_hours),
    FIELD(UserSummary, cpu_judged_core_hours),
    FIELD(UserSummary, mem_judged_gib_hours),
    FIELD(UserSummary, gpu_judged_hours),
    FIELD(UserSummary, completed_core_hours),
    FIELD(UserSummary, session_core_hours),
    USAGE_FIELDS(UserSummary, usage),
    USAGE_FIELD(UserSummary, usage, failed_jobs),
    FIELD_AT(UserSummary, "submissions", traffic.submissions),
    FIELD_AT(UserSummary, "peak_submissions", traffic.peak_submissions.count),
    FIELD_AT(UserSummary, "peak_submissions_time", traffic.peak_submissions.time),
    FIELD_AT(UserSummary, "peak_jobs", traffic.peak_jobs.count),
    FIELD_AT(UserSummary, "peak_jobs_time", traffic.peak_jobs.time),
    FIELD_AT(UserSummary, "peak_running", traffic.peak_running.count),
    FIELD_AT(UserSummary, "burst_submissions", traffic.burst.submissions),
    FIELD_AT(UserSummary, "unpaused_submissions", traffic.unpaused_submissions),
    FIELD_AT(UserSummary, "burst_s", traffic.burst.seconds),
    FIELD_AT(UserSummary, "burst_time", traffic.burst.time),
    {0},
};

/* A member's row is a day's without the first field. */
static const RowField day_fields[] = {
    FIELD(MemberUsage, day_time),
    FIELD(MemberUsage, cluster),
    FIELD(MemberUsage, user),
    FIELD(MemberUsage, group_name),
    USAGE_FIELDS(MemberUsage, usage),
    USAGE_FIELD(MemberUsage, usage, failed_jobs),
    {0},
};

static const RowField queue_fields[] = {
    FIELD(QueueRow, cluster),    FIELD(QueueRow, queue),      FIELD(QueueRow, queue_kind),
    FIELD(QueueRow, jobs),       FIELD(QueueRow, core_hours), FIELD(QueueRow, wait_p50_s),
    FIELD(QueueRow, wait_p90_s), FIELD(QueueRow, wait_max_s), {0},
};

SummaryTables *summary_tables_new(Store *store, GError **error)
{
    static const struct {
        const char *name;
        const RowField *fields;
    } layouts[TABLE_COUNT] = {
        [TABLE_USERS] = {"user_summary", user_fields},
        [TABLE_MEMBERS] = {"member_summary", day_fields + 1},
        [TABLE_DAYS] = {"day_summary", day_fields},
        [TABLE_QUEUES] = {"queue_summary", queue_fields},
    };
    g_autoptr(SummaryTables) tables = g_new0(SummaryTables, 1);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        tables->writers[i] = row_writer_new(store, layouts[i].name, layouts[i].fields, error);
        if (tables->writers[i] == NULL) {
            return NULL;
        }
    }
    return g_steal_pointer(&tables);
}

void summary_tables_free(SummaryTables *tables)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        g_clear_pointer(&tables->writers[i], row_writer_free);
    }
    g_free(tables);
}

bool summary_tables_add_user(SummaryTables *tables, const UserSummary *user, GError **error)
{
    return row_writer_add(tables->writers[TABLE_USERS], user, error);
}

bool summary_tables_add_member(SummaryTables *tables, const MemberUsage *member, GError **error)
{
    return row_writer_add(tables->writers[TABLE_MEMBERS], member, error);
}

bool summary_tables_add_day(SummaryTables *tables, const MemberUsage *day, GError **error)
{
    return row_writer_add(tables->writers[TABLE_DAYS], day, error);
}

bool summary_tables_add_queue(SummaryTables *tables, Queue *queue, GError **error)
{
    series_sort(&queue->waits_s);
    QueueRow row = {
        .cluster = queue->cluster->name,
        .queue = queue->name,
        .queue_kind = queue->kind,
        .jobs = queue->jobs,
        .core_hours = queue->core_hours,
        .wait_p50_s = series_quantile(&queue->waits_s, 0.5),
        .wait_p90_s = series_quantile(&queue->waits_s, 0.9),
        .wait_max_s = series_quantile(&queue->waits_s, 1),
    };
    return row_writer_add(tables->writers[TABLE_QUEUES], &row, error);
}
