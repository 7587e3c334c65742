#include "analyze/summary/tables.h"

#include <inttypes.h>

typedef enum {
    TABLE_WORKLOADS,
    TABLE_USERS,
    TABLE_MEMBERS,
    TABLE_DAYS,
    TABLE_QUEUES,
    TABLE_COUNT,
} SummaryTable;

struct SummaryTables {
    RowWriter *writers[TABLE_COUNT];
    Statement *details;
};

typedef struct {
    WorkloadSummary summary;
    Usage usage;
    const char *workload;
    bool is_whole;
    bool is_share;
    int64_t last_run;
    const char *last_job_id;
    double last_end_time;
    double workdir;
    double output_dir;
    double log_dir;
    double advised_cores;
    double fewer_cores;
    double first_try_mem_bytes;
    double retry_mem_bytes;
    double last_try_mem_bytes;
    bool retries_as_planned;
    double advised_mem_bytes;
    double advised_wall_s;
    const char *cores_basis;
    const char *mem_basis;
    const char *wall_basis;
} WorkloadRow;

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

#define OWN(name) FIELD_AT(WorkloadRow, #name, summary.name)
#define IDENTITY(name) FIELD_AT(WorkloadRow, #name, summary.workload.name)
#define CONTEXT(name) FIELD_AT(WorkloadRow, #name, summary.context.name)
#define COUNT(name) FIELD_AT(WorkloadRow, #name, summary.counts.name)
#define EVIDENCE(name) FIELD_AT(WorkloadRow, #name, summary.evidence.name)

static const Field workload_fields[] = {
    FIELD_AT(WorkloadRow, "name", summary.workload.stem),
    FIELD_AT(WorkloadRow, "group_name", summary.context.group),
    IDENTITY(id),
    OWN(scheduler),
    IDENTITY(user),
    IDENTITY(cores_req),
    IDENTITY(gpus),
    IDENTITY(mem_req_bytes),
    IDENTITY(wall_req_s),
    CONTEXT(account),
    CONTEXT(qos),
    CONTEXT(pe),
    CONTEXT(resources),
    CONTEXT(mem_resource),
    OWN(cluster),
    OWN(queue),
    OWN(queue_kind),
    FIELD(WorkloadRow, last_run),
    FIELD(WorkloadRow, is_whole),
    FIELD(WorkloadRow, is_share),
    FIELD(WorkloadRow, fewer_cores),
    FIELD(WorkloadRow, first_try_mem_bytes),
    FIELD(WorkloadRow, retry_mem_bytes),
    FIELD(WorkloadRow, last_try_mem_bytes),
    FIELD(WorkloadRow, retries_as_planned),
    CONTEXT(gpu_type),
    OWN(is_session),
    OWN(has_overloaded_namesake),
    OWN(least_cores),
    OWN(least_nodes),
    OWN(queue_fewest_cores),
    OWN(bad_node_jobs),
    OWN(wall_min_s),
    OWN(load_high),
    EVIDENCE(cpu_judged_jobs),
    EVIDENCE(mem_resident_max_bytes),
    OWN(flags),
    OWN(is_batch),
    OWN(mem_is_default),
    OWN(time_is_default),
    OWN(cores),
    OWN(nodes),
    OWN(tasks),
    OWN(user_jobs),
    OWN(started_jobs),
    OWN(failed_jobs),
    OWN(cancelled_jobs),
    OWN(timeout_jobs),
    OWN(out_of_memory_jobs),
    OWN(peak_running),
    OWN(wall_p50_s),
    OWN(wall_p90_s),
    OWN(wall_max_s),
    OWN(wait_p50_s),
    OWN(load_min),
    OWN(load_p50),
    OWN(load_p90),
    OWN(load_max),
    OWN(mem_peak_p50_bytes),
    OWN(mem_peak_p90_bytes),
    OWN(mem_peak_max_bytes),
    EVIDENCE(sampled_jobs),
    EVIDENCE(sampled_core_hours),
    COUNT(overloaded_jobs),
    COUNT(overloaded_load),
    COUNT(excess_core_hours),
    EVIDENCE(cpu_judged_core_hours),
    COUNT(underloaded_jobs),
    COUNT(underloaded_load),
    COUNT(underloaded_core_hours),
    EVIDENCE(mem_killed_jobs),
    EVIDENCE(mem_killed_core_hours),
    COUNT(mem_exceeded_jobs),
    COUNT(mem_exceeded_gib_hours),
    EVIDENCE(mem_judged_jobs),
    EVIDENCE(mem_judged_gib_hours),
    EVIDENCE(mem_needed_bytes),
    EVIDENCE(time_killed_jobs),
    EVIDENCE(time_killed_core_hours),
    EVIDENCE(chained_jobs),
    EVIDENCE(completed_core_hours),
    COUNT(short_jobs),
    COUNT(very_short_jobs),
    COUNT(short_wall_s),
    EVIDENCE(failed_core_hours),
    EVIDENCE(gpu_judged_hours),
    COUNT(gpu_idle_jobs),
    COUNT(gpu_idle_hours),
    USAGE_FIELDS(WorkloadRow),
    FIELD(WorkloadRow, workload),
    FIELD(WorkloadRow, last_job_id),
    FIELD(WorkloadRow, last_end_time),
    FIELD(WorkloadRow, workdir),
    FIELD(WorkloadRow, output_dir),
    FIELD(WorkloadRow, log_dir),
    FIELD(WorkloadRow, advised_cores),
    FIELD(WorkloadRow, advised_mem_bytes),
    FIELD(WorkloadRow, advised_wall_s),
    FIELD(WorkloadRow, cores_basis),
    FIELD(WorkloadRow, mem_basis),
    FIELD(WorkloadRow, wall_basis),
    {0},
};

static const Field user_fields[] = {
    FIELD(UserSummary, cluster),
    FIELD(UserSummary, scheduler),
    FIELD(UserSummary, user),
    FIELD(UserSummary, group_name),
    FIELD(UserSummary, queue),
    FIELD(UserSummary, qos),
    FIELD(UserSummary, workloads),
    FIELD(UserSummary, cpu_efficiency_pct),
    FIELD(UserSummary, mem_efficiency_pct),
    USAGE_FIELDS(UserSummary),
    USAGE_FIELD(UserSummary, failed_jobs),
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
static const Field day_fields[] = {
    FIELD(MemberUsage, day_time),
    FIELD(MemberUsage, cluster),
    FIELD(MemberUsage, user),
    FIELD(MemberUsage, group_name),
    USAGE_FIELDS(MemberUsage),
    USAGE_FIELD(MemberUsage, failed_jobs),
    {0},
};

static const Field queue_fields[] = {
    FIELD(QueueRow, cluster),    FIELD(QueueRow, queue),      FIELD(QueueRow, queue_kind),
    FIELD(QueueRow, jobs),       FIELD(QueueRow, core_hours), FIELD(QueueRow, wait_p50_s),
    FIELD(QueueRow, wait_p90_s), FIELD(QueueRow, wait_max_s), {0},
};

SummaryTables *summary_tables_new(Store *store, GError **error)
{
    static const struct {
        const char *name;
        const Field *fields;
    } layouts[TABLE_COUNT] = {
        [TABLE_WORKLOADS] = {"workload_rows", workload_fields},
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
    tables->details = statement_new(store, "summary/details", error);
    return tables->details != NULL ? g_steal_pointer(&tables) : NULL;
}

void summary_tables_free(SummaryTables *tables)
{
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        g_clear_pointer(&tables->writers[i], row_writer_free);
    }
    sqlite3_finalize(tables->details);
    g_free(tables);
}

static const char *basis_of(const SizeAdvice *size)
{
    return size->reason[0] != '\0' ? size->reason : NULL;
}

bool summary_tables_add_workload(SummaryTables *tables, const WorkloadSummary *summary,
                                 const Advice *advice, GError **error)
{
    Statement *details = tables->details;
    const Workload *workload = &summary->workload;
    const Run *last = summary->last_run;
    statement_bind_integer(details, ":run", last->id);
    statement_bind_text(details, ":reason", text_of(advice->cores_reason));
    statement_bind_number(details, ":cores", advice->cores);
    statement_bind_number(details, ":usual_load", summary->load_p90);
    statement_bind_number(details, ":high_load", summary->load_high);
    if (statement_step(details, error) == STEP_FAILED) {
        return false;
    }
    Label public_id;
    g_snprintf(public_id.text, sizeof public_id.text, "w%015" PRIx64, (uint64_t)workload->hash);
    Label last_job_id = run_job_id(workload, last);
    WorkloadRow row = {
        .summary = *summary,
        .usage = summary->usage,
        .workload = public_id.text,
        .is_whole = workload->id > 0,
        .is_share = workload->share_count == 0,
        .last_run = last->id,
        .last_job_id = last_job_id.text,
        .last_end_time = last->end_time,
        .workdir = last->workdir > 0 ? (double)last->workdir : NAN,
        .output_dir = row_number(details, "output_dir"),
        .log_dir = row_number(details, "log_dir"),
        .cores_basis = row_string(details, "cores_basis"),
        .first_try_mem_bytes = figure_of(advice->sizes.first_try_mem_bytes),
        .retry_mem_bytes = figure_of(advice->sizes.retry_mem_bytes),
        .last_try_mem_bytes = figure_of(advice->sizes.last_try_mem_bytes),
        .retries_as_planned = advice->sizes.retries_as_planned,
        .fewer_cores = advice->fewer_cores,
        .advised_cores = advice->cores,
        .advised_mem_bytes = advice->mem_bytes,
        .advised_wall_s = advice->wall_s,
        .mem_basis = basis_of(&advice->sizes.memory),
        .wall_basis = basis_of(&advice->sizes.time),
    };
    bool succeeded = row_writer_add(tables->writers[TABLE_WORKLOADS], &row, error);
    sqlite3_reset(details);
    return succeeded;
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
