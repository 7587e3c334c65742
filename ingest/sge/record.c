#include "ingest/sge/record.h"

#include "ingest/gpu_type.h"
#include "ingest/launcher.h"
#include "ingest/sge/category.h"
#include "ingest/sge/outcome.h"
#include "ingest/sge/submit_line.h"

#include <math.h>

#define LATEST_JOB_TIME 7258118400.0 /* the year 2200 */

Text sge_unless_none(Text text)
{
    bool none = text_is(text, "NONE") || text_is(text, "UNKNOWN") || text_is(text, "(null)");
    return none ? text_of(NULL) : text;
}

double sge_time_to_seconds(double time)
{
    return time > 1e14 ? time / 1e6 : time > 1e11 ? time / 1e3 : time;
}

static bool is_count(double value)
{
    return value >= 0 && value <= UINT32_MAX && value == (double)(int64_t)value;
}

static bool is_time(double time)
{
    return time >= 0 && sge_time_to_seconds(time) < LATEST_JOB_TIME;
}

/* The name of a field whose value no scheduler writes, or NULL. */
static const char *impossible_field(const SgeRecord *record)
{
    return !is_count(record->job_number) || record->job_number == 0 ? "job_number"
           : !is_count(record->task_number)                         ? "task_number"
           : !is_count(record->slots)                               ? "slots"
           : !is_count(record->failed)                              ? "failed"
           : !is_count(record->exit_status)                         ? "exit_status"
           : !is_time(record->submission_time)                      ? "submission_time"
           : !is_time(record->start_time)                           ? "start_time"
           : !is_time(record->end_time)                             ? "end_time"
                                                                    : NULL;
}

static void set_names(const SgeRecord *record, Job *job)
{
    job->number = (int64_t)record->job_number;
    job->task = record->task_number > 0 ? (int64_t)record->task_number : UNKNOWN;
    job->pe_task = sge_unless_none(record->pe_taskid);
    job->user = record->owner;
    job->group = sge_unless_none(record->group);
    job->queue = sge_unless_none(record->qname);
    job->name = record->job_name;
    job->hosts = sge_unless_none(record->hostname);
    job->workdir = sge_unless_none(record->cwd);
    job->pe = sge_unless_none(record->granted_pe);
    job->account = sge_unless_none(record->project);
    if (job->account.length == 0 && !text_is(record->account, "sge")) {
        job->account = sge_unless_none(record->account);
    }
    launcher_describe(record->submit_cmd, job);
}

static void set_times(const SgeRecord *record, Job *job)
{
    double submit = sge_time_to_seconds(record->submission_time);
    double start = sge_time_to_seconds(record->start_time);
    double end = sge_time_to_seconds(record->end_time);
    job->submit_time = submit > 0 ? (int64_t)submit : UNKNOWN;
    job->start_time = start > 0 ? (int64_t)start : UNKNOWN;
    /* A start that failed has no end. Without one it would belong to no period. */
    double last = end > 0 ? MAX(start, end) : MAX(start, submit);
    job->end_time = last > 0 ? (int64_t)last : UNKNOWN;
    if (start > 0 && end >= start) {
        job->wall_s = (int64_t)(end - start + 0.5);
    }
}

static void set_request(const SgeRecord *record, const SgeRequest *request, Job *job)
{
    job->cores = job->cores_req = record->slots > 0 ? (int64_t)record->slots : UNKNOWN;
    job->nodes = job->cores == 1 && is_known(job->start_time) ? 1 : UNKNOWN;
    job->resources = request->resources;
    job->mem_resource = request->mem_resource;
    job->mem_req_bytes = request->mem_bytes;
    job->wall_req_s = request->wall_s;
    job->time_resource = request->time_resource;
    job->gpus = request->gpus;
    job->gpu_type = request->gpu_type;
    job->flags |= (is_known(request->mem_bytes) ? 0U : JOB_MEM_DEFAULT)
                  | (is_known(request->wall_s) ? 0U : JOB_TIME_DEFAULT)
                  | (request->mem_per_slot ? JOB_MEM_PER_CORE : 0U)
                  | (request->exclusive ? JOB_EXCLUSIVE : 0U)
                  | (request->interactive ? JOB_INTERACTIVE : 0U)
                  | (is_known(request->gpus) ? 0U : JOB_GPUS_ASKED);
    job->flags |= gpu_type_is_slice(request->gpu_type) ? JOB_GPU_SLICE : 0;
}

void sge_record_undo_midnight(SgeRecord *record)
{
    double end_s = sge_time_to_seconds(record->end_time);
    double piece_s = end_s - sge_time_to_seconds(record->start_time);
    if (record->start_time > 0 && record->ru_wallclock > piece_s + 2
        && record->ru_wallclock < end_s) {
        record->start_time = round((end_s - record->ru_wallclock) * 1000) / 1000;
        record->cpu_s = record->io_gib = -1;
    }
}

bool sge_record_submit(const SgeRecord *record, const SgeSite *site, Reading *reading, int64_t line,
                       GError **error)
{
    /* The reporting file's midnight records of running jobs have the status -1. */
    if (record->exit_status == -1 || record->exit_status == UINT32_MAX) {
        if (record->failed == 0) {
            reading_skip(reading);
            return true;
        }
        SgeRecord lost = *record;
        lost.exit_status = 0;
        return sge_record_submit(&lost, site, reading, line, error);
    }
    const char *field = impossible_field(record);
    if (field != NULL) {
        reading_reject(reading, line, "%s is missing or out of range", field);
        return true;
    }
    Job job = job_blank(SCHEDULER_SGE);
    SgeRequest request = sge_category_parse(record->category, (int64_t)record->slots, site);
    set_names(record, &job);
    set_times(record, &job);
    set_request(record, &request, &job);
    sge_outcome_apply(record, &request, site, &job);
    if (record->submit_cmd.length > 0) {
        sge_submit_line_apply(record->submit_cmd, &job);
    }
    return reading_job(reading, &job, line, error);
}
