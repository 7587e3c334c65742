#include "ingest/sge/outcome.h"

#include "core/ending.h"
#include "ingest/launcher.h"
#include "ingest/sge/usage.h"

/* Values of `failed`, from sge_status(5). */
enum {
    FAILED_MIGRATING = 24,
    FAILED_RESCHEDULING = 25,
    FAILED_OUTPUT_FILE = 26,
    FAILED_WORKDIR = 28,
    FAILED_APPLICATION = 30,
    FAILED_LIMIT = 37,
    FAILED_SIGNAL = 100,

    /* Only Univa names the limit. */
    FAILED_H_RT = 44,
    FAILED_H_VMEM = 46,
    FAILED_H_RSS = 47,
    FAILED_CGROUP_MEMORY = 52,
};

/* Values of `failed` that no EndCause explains by itself. */
static const char *const failure_texts[] = {
    [1] = "failed 1, before the job was set up on its node",
    [3] = "failed 3, before its configuration was written",
    [4] = "failed 4, before its process id was written",
    [5] = "failed 5, on reading its configuration",
    [6] = "failed 6, on setting the processor set",
    [7] = "failed 7, before the prolog",
    [8] = "failed 8, in the prolog",
    [9] = "failed 9, before the parallel environment's start",
    [10] = "failed 10, in the parallel environment's start",
    [11] = "failed 11, just before the job",
    [12] = "failed 12, before the parallel environment's stop",
    [13] = "failed 13, in the parallel environment's stop",
    [14] = "failed 14, before the epilog",
    [15] = "failed 15, in the epilog",
    [16] = "failed 16, on releasing the processor set",
    [18] = "failed 18, its shepherd returned an error",
    [19] = "failed 19, its shepherd left no exit status",
    [20] = "failed 20, its shepherd met an unexpected fault",
    [21] = "failed 21, the node no longer knew the job",
    [22] = "failed 22, it was removed by hand",
    [FAILED_MIGRATING] = "failed 24, to move to another node",
    [FAILED_RESCHEDULING] = "failed 25, rescheduled",
    [27] = "failed 27, its shell was not found",
    [29] = "failed 29, on setting up AFS security",
    [FAILED_APPLICATION] = "failed 30, exit code 100 put it in the error state",
    [31] = "failed 31, on reading the password file",
    [32] = "failed 32, its user is not in the password file",
    [33] = "failed 33, its password is wrong",
    [34] = "failed 34, on reaching the helper service",
    [35] = "failed 35, in the helper service",
    [36] = "failed 36, on checking the daemon's configuration",
    [38] = "failed 38, on adding its supplementary group",
};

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
    Text who = sge_unless_none(record->deleted_by);
    return who.length > 0 && !text_contains(who, "execd@") && !text_contains(who, "qmaster@");
}

/* Where no field says which limit ended a job, its use is compared with each. */
static JobState state_after_kill(const SgeRecord *record, const SgeRequest *request, Job *job)
{
    if (is_known(request->wall_limit_s) && is_known(job->wall_s)
        && job->wall_s + 1 >= request->wall_limit_s) {
        return JOB_TIMEOUT;
    }
    if (launcher_died_of_time_warning(job->exit_code, job)) {
        job->cause = CAUSE_TIME_WARNING;
        return JOB_TIMEOUT;
    }
    if (is_known(request->mem_limit_bytes)
        && sge_usage_reached(record, request->mem_limit_bytes, job)) {
        return JOB_OUT_OF_MEMORY;
    }
    bool names_daemon = sge_unless_none(record->deleted_by).length > 0;
    if (record->failed == FAILED_SIGNAL && job->exit_code == EXIT_SIGKILL && !names_daemon) {
        job->cause = CAUSE_PROBABLY_CANCELLED;
        return JOB_CANCELLED;
    }
    if (names_daemon || was_killed_for_limit((int64_t)record->failed)) {
        job->cause = CAUSE_SOME_LIMIT;
    }
    return JOB_FAILED;
}

static JobState state_of(const SgeRecord *record, const SgeRequest *request, Job *job)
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
        Text who = record->deleted_by;
        job->ended_by = text_cut(&who, '@');
        return JOB_CANCELLED;
    }
    bool killed = was_killed_for_limit(failed) || is_limit_signal(job->exit_code);
    return killed ? state_after_kill(record, request, job) : JOB_FAILED;
}

void sge_outcome_apply(const SgeRecord *record, const SgeRequest *request, const SgeSite *site,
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
    if (failed < (int64_t)G_N_ELEMENTS(failure_texts) && failure_texts[failed] != NULL) {
        job->reason = text_of(failure_texts[failed]);
        if (job->state == JOB_FAILED && !ran_to_its_end(failed) && failed != FAILED_APPLICATION) {
            job->cause = CAUSE_NOT_STARTED;
        }
    }
    job->flags |= (failed == FAILED_OUTPUT_FILE ? JOB_OUTPUT_FAILED : 0U)
                  | (failed == FAILED_WORKDIR ? JOB_WORKDIR_FAILED : 0U);
}
