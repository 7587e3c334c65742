#include "analyze/summary/workload_row.h"

#include "analyze/summary/workload_table.h"

#include <inttypes.h>

typedef struct {
    WorkloadSummary summary;
    const char *workload;
    bool is_whole;
    bool is_share;
    int64_t last_run;
    const char *last_job_id;
    double last_end_time;
    double workdir;
    double advised_cores;
    double fewer_cores;
    double first_try_mem_bytes;
    double retry_mem_bytes;
    double last_try_mem_bytes;
    bool retries_as_planned;
    double later_mem_bytes;
    double later_wall_s;
    double advised_mem_bytes;
    double advised_wall_s;
    const char *cores_reason;
    const char *mem_basis;
    const char *wall_basis;
} WorkloadRow;

#define OWN(name) FIELD_AT(WorkloadRow, #name, summary.name)
#define IDENTITY(name) FIELD_AT(WorkloadRow, #name, summary.workload.name)
#define CONTEXT(name) FIELD_AT(WorkloadRow, #name, summary.context.name)
#define COUNT(name) FIELD_AT(WorkloadRow, #name, summary.counts.name)
#define EVIDENCE(name) FIELD_AT(WorkloadRow, #name, summary.evidence.name)

static const RowField workload_fields[] = {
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
    FIELD(WorkloadRow, later_mem_bytes),
    FIELD(WorkloadRow, later_wall_s),
    CONTEXT(gpu_type),
    OWN(is_session),
    OWN(is_chain),
    OWN(has_overloaded_namesake),
    OWN(least_cores),
    OWN(least_nodes),
    OWN(queue_fewest_cores),
    OWN(bad_node_jobs),
    FIELD_AT(WorkloadRow, "unsuccessful_jobs", summary.usage.failed_jobs),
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
    USAGE_FIELDS(WorkloadRow, summary.usage),
    FIELD(WorkloadRow, workload),
    FIELD(WorkloadRow, last_job_id),
    FIELD(WorkloadRow, last_end_time),
    FIELD(WorkloadRow, workdir),
    FIELD(WorkloadRow, advised_cores),
    FIELD(WorkloadRow, advised_mem_bytes),
    FIELD(WorkloadRow, advised_wall_s),
    FIELD(WorkloadRow, cores_reason),
    FIELD(WorkloadRow, mem_basis),
    FIELD(WorkloadRow, wall_basis),
    {0},
};

static const char *basis_of(Census *census, const SizeAdvice *size)
{
    return size->reason[0] != '\0' ? census_keep(census, size->reason) : NULL;
}

void workload_row_add(Census *census, const WorkloadSummary *summary, const Advice *advice)
{
    const Workload *workload = &summary->workload;
    const Run *last = summary->last_run;
    Label public_id;
    g_snprintf(public_id.text, sizeof public_id.text, "w%015" PRIx64, (uint64_t)workload->hash);
    WorkloadRow row = {
        .summary = *summary,
        .workload = g_string_chunk_insert(census->strings, public_id.text),
        .is_whole = workload->id > 0,
        .is_share = workload->share_count == 0,
        .last_run = last->id,
        .last_job_id = g_string_chunk_insert(census->strings, run_job_id(workload, last).text),
        .last_end_time = last->end_time,
        .workdir = last->workdir > 0 ? (double)last->workdir : NAN,
        .cores_reason = advice->cores_reason,
        .first_try_mem_bytes = figure_of(advice->sizes.first_try_mem_bytes),
        .retry_mem_bytes = figure_of(advice->sizes.retry_mem_bytes),
        .last_try_mem_bytes = figure_of(advice->sizes.last_try_mem_bytes),
        .retries_as_planned = advice->sizes.retries_as_planned,
        .later_mem_bytes = figure_of(advice->sizes.memory.later_use),
        .later_wall_s = figure_of(advice->sizes.time.later_use),
        .fewer_cores = advice->fewer_cores,
        .advised_cores = advice->cores,
        .advised_mem_bytes = advice->mem_bytes,
        .advised_wall_s = advice->wall_s,
        .mem_basis = basis_of(census, &advice->sizes.memory),
        .wall_basis = basis_of(census, &advice->sizes.time),
    };
    workload_table_add(census->table, workload_fields, &row);
}
