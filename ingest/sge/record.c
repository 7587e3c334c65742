#include "ingest/sge/record.h"

#include "ingest/sge/category.h"
#include "ingest/sge/submit_line.h"
#include "ingest/sge/usage.h"

#include <math.h>

#define LATEST_TIME 7258118400.0 /* the year 2200 */

/* Values of `failed`, from sge_status(5). */
enum {
    FAILED_MIGRATING = 24,
    FAILED_RESCHEDULING = 25,
    FAILED_OUTPUT_FILE = 26,
    FAILED_WORKDIR = 28,
    FAILED_LIMIT = 37,
    FAILED_SIGNAL = 100,

    /* Only Univa names the limit. */
    FAILED_H_RT = 44,
    FAILED_H_VMEM = 46,
    FAILED_H_RSS = 47,
    FAILED_CGROUP_MEMORY = 52,
};

/* Values of `exit_status`: 128 and the signal. */
enum {
    EXIT_SIGKILL = 137,
    EXIT_SIGUSR1 = 138,
    EXIT_SIGUSR2 = 140,
    EXIT_SIGXCPU = 152,
};

static Text unless_none(Text text)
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
    return time >= 0 && sge_time_to_seconds(time) < LATEST_TIME;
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
    job->pe_task = unless_none(record->pe_taskid);
    job->user = record->owner;
    job->group = unless_none(record->group);
    job->queue = unless_none(record->qname);
    job->name = record->job_name;
    job->hosts = unless_none(record->hostname);
    job->workdir = unless_none(record->cwd);
    job->pe = unless_none(record->granted_pe);
    job->account = unless_none(record->project);
    if (job->account.length == 0 && !text_is(record->account, "sge")) {
        job->account = unless_none(record->account);
    }
    if (text_starts(job->name, "nf-")) {
        job->flags |= JOB_NEXTFLOW;
    } else if (text_starts(job->name, "snakejob.")) {
        job->flags |= JOB_SNAKEMAKE;
    }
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
    job->gpus = request->gpus;
    job->flags |= (is_known(request->mem_bytes) ? 0U : JOB_MEM_DEFAULT)
                  | (is_known(request->wall_s) ? 0U : JOB_TIME_DEFAULT)
                  | (request->mem_per_slot ? JOB_MEM_PER_CORE : 0U)
                  | (request->exclusive ? JOB_EXCLUSIVE : 0U);
    if (request->interactive || text_is(job->name, "QLOGIN") || text_is(job->name, "QRLOGIN")) {
        job->flags |= JOB_INTERACTIVE;
    }
}

/* The host or its daemons were at fault, not the job. */
static bool is_host_failure(int64_t failed)
{
    return (failed >= 1 && failed <= 7) || (failed >= 18 && failed <= 22);
}

/* What failed came after the job, such as its epilog. */
static bool ran_to_its_end(int64_t failed)
{
    return failed == 0 || (failed >= 12 && failed <= 17);
}

static bool was_killed_for_limit(int64_t failed)
{
    return failed == FAILED_LIMIT || (failed >= FAILED_H_RT && failed <= FAILED_CGROUP_MEMORY);
}

static bool is_limit_signal(int64_t status)
{
    return status == EXIT_SIGKILL || status == EXIT_SIGUSR1 || status == EXIT_SIGUSR2
           || status == EXIT_SIGXCPU;
}

static bool was_deleted_by_person(const SgeRecord *record)
{
    Text who = unless_none(record->deleted_by);
    return who.length > 0 && !text_contains(who, "execd@") && !text_contains(who, "qmaster@");
}

/* Where no field says which limit ended a job, its use is compared with each. */
static JobState state_after_kill(const SgeRecord *record, const SgeRequest *request, const Job *job)
{
    if (is_known(request->wall_limit_s) && is_known(job->wall_s)
        && job->wall_s + 1 >= request->wall_limit_s) {
        return JOB_TIMEOUT;
    }
    if (is_known(request->mem_limit_bytes)
        && sge_usage_reached(record, request->mem_limit_bytes, job)) {
        return JOB_OUT_OF_MEMORY;
    }
    bool as_by_qdel = record->failed == FAILED_SIGNAL && job->exit_code == EXIT_SIGKILL;
    return as_by_qdel && unless_none(record->deleted_by).length == 0 ? JOB_CANCELLED : JOB_FAILED;
}

static JobState state_of(const SgeRecord *record, const SgeRequest *request, const Job *job)
{
    int64_t failed = (int64_t)record->failed;
    if (failed == FAILED_RESCHEDULING || failed == FAILED_MIGRATING) {
        return JOB_REQUEUED;
    }
    if (is_host_failure(failed)) {
        return JOB_NODE_FAIL;
    }
    if (ran_to_its_end(failed) && record->exit_status == 0) {
        return JOB_COMPLETED;
    }
    if (failed == FAILED_H_RT) {
        return JOB_TIMEOUT;
    }
    if (failed == FAILED_H_VMEM || failed == FAILED_H_RSS || failed == FAILED_CGROUP_MEMORY) {
        return JOB_OUT_OF_MEMORY;
    }
    if (was_deleted_by_person(record)) {
        return JOB_CANCELLED;
    }
    bool killed = was_killed_for_limit(failed) || is_limit_signal(job->exit_code);
    return killed ? state_after_kill(record, request, job) : JOB_FAILED;
}

static void set_outcome(const SgeRecord *record, const SgeRequest *request, const SgeSite *site,
                        Job *job)
{
    int64_t failed = (int64_t)record->failed;
    bool signalled = was_killed_for_limit(failed) || failed == FAILED_SIGNAL;
    if (is_known(job->wall_s) && !is_host_failure(failed) && failed != FAILED_OUTPUT_FILE
        && failed != FAILED_WORKDIR) {
        job->exit_code = (int64_t)record->exit_status;
        sge_usage_apply(record, site, signalled, job);
    }
    job->state = state_of(record, request, job);
    job->flags |= (failed == FAILED_OUTPUT_FILE ? JOB_OUTPUT_FAILED : 0U)
                  | (failed == FAILED_WORKDIR ? JOB_WORKDIR_FAILED : 0U);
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
    set_outcome(record, &request, site, &job);
    if (record->submit_cmd.length > 0) {
        sge_submit_line_apply(record->submit_cmd, &job);
    }
    return reading_job(reading, &job, line, error);
}
