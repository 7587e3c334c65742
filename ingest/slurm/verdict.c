#include "ingest/slurm/verdict.h"

#include "ingest/launcher.h"

static void describe_wait(Text reason, Job *job)
{
    job->reason = text_is(reason, "None") ? text_of(NULL) : reason;
    if (job->state == JOB_TIMEOUT) {
        /* A missed --deadline, which no longer limit would cure. */
        job->state = JOB_CANCELLED;
        job->cause = CAUSE_DEADLINE;
    } else if (job->state == JOB_CANCELLED && text_is(reason, "DependencyNeverSatisfied")) {
        job->cause = CAUSE_DEPENDENCY;
    }
}

/* For the few codes that programs seldom exit with by themselves. */
static EndCause probable_cause(int64_t exit_code)
{
    switch (exit_code + EXIT_BY_SIGNAL) {
    case EXIT_SIGSEGV:
        return CAUSE_PROBABLE_SEGFAULT;
    case EXIT_SIGABRT:
        return CAUSE_PROBABLE_CRASH;
    case EXIT_SIGKILL:
        return CAUSE_PROBABLY_KILLED;
    default:
        return CAUSE_UNKNOWN;
    }
}

static void describe_failure(bool subtracts_128, Job *job)
{
    bool may_be_signal = subtracts_128 && job->exit_code > 0 && job->exit_code < EXIT_BY_SIGNAL;
    bool is_warned = may_be_signal && (job->flags & JOB_NEXTFLOW) != 0;
    if (launcher_died_of_time_warning(job->exit_code + (is_warned ? EXIT_BY_SIGNAL : 0), job)) {
        job->state = JOB_TIMEOUT;
        job->cause = CAUSE_TIME_WARNING;
    } else if (may_be_signal) {
        job->cause = probable_cause(job->exit_code);
    }
}

void verdict_add_step(int64_t step_exit, Job *job)
{
    EndCause cause = ending_of_exit(step_exit);
    if (job->state == JOB_FAILED) {
        job->cause = cause == CAUSE_SEGFAULT || cause == CAUSE_CRASH ? cause : job->cause;
        return;
    }
    /* Slurm kills the steps that are still running when the script ends. */
    if (job->state != JOB_COMPLETED || cause == CAUSE_UNKNOWN || cause == CAUSE_KILLED
        || cause == CAUSE_SIGNAL) {
        return;
    }
    cause = cause == CAUSE_SEGFAULT ? CAUSE_STEP_SEGFAULT
            : cause == CAUSE_CRASH  ? CAUSE_STEP_CRASH
                                    : CAUSE_STEP_FAILED;
    /* The steps' causes are numbered from the gravest. */
    job->cause = job->cause == CAUSE_UNKNOWN ? cause : MIN(job->cause, cause);
}

void verdict_describe(const SlurmVerdict *verdict, bool never_ran, Job *job)
{
    if (job->state == JOB_CANCELLED) {
        job->ended_by = verdict->cancelled_by;
    }
    if (job->exit_code == SLURM_IO_ERROR) {
        job->exit_code = UNKNOWN;
        job->flags |= JOB_OUTPUT_FAILED;
    }
    if (never_ran) {
        describe_wait(verdict->reason, job);
    } else if (job->state == JOB_FAILED) {
        describe_failure(verdict->subtracts_128, job);
    } else if (job->state == JOB_NODE_FAIL) {
        job->reason = verdict->failed_node;
    }
    verdict_add_step(verdict->worst_step_exit, job);
}
