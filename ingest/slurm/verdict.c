#include "ingest/slurm/verdict.h"

#include "ingest/launcher.h"

/* A launch that fails does so at once, but may straddle the tick of a second or two. */
#define LONGEST_LAUNCH_S 2

/* A fixed width may have cut the name, as in "LAUNCH_FA+". */
static bool is_state(const SlurmVerdict *verdict, const char *name)
{
    Text state = verdict->state;
    return text_ends(state, "+") ? g_ascii_strncasecmp(state.data, name, state.length - 1) == 0
                                 : text_is_caseless(state, name);
}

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

/* Slurm gives such a job the exit code 1. The reason alone may be that of an earlier start. */
static bool failed_to_launch(const SlurmVerdict *verdict, bool never_ran, const Job *job)
{
    return job->state == JOB_FAILED && (job->flags & JOB_OUTPUT_FAILED) == 0
           && (never_ran || is_state(verdict, "LAUNCH_FAILED")
               || (text_is(verdict->reason, "JobLaunchFailure")
                   && job->wall_s <= LONGEST_LAUNCH_S));
}

/* What Slurm's own state says beyond the JobState that it was given. */
static void describe_state(const SlurmVerdict *verdict, Job *job)
{
    bool reached_limit = is_known(job->wall_req_s) && job->wall_s >= job->wall_req_s;
    if (job->state == JOB_REQUEUED && is_state(verdict, "RESIZING")) {
        job->cause = CAUSE_RESIZED;
    } else if (job->state == JOB_CANCELLED && is_state(verdict, "REVOKED")) {
        job->cause = CAUSE_REVOKED;
    } else if (job->state == JOB_TIMEOUT && is_state(verdict, "DEADLINE") && !reached_limit) {
        job->state = JOB_CANCELLED;
        job->cause = CAUSE_DEADLINE;
    } else if (job->state == JOB_RUNNING
               && (is_state(verdict, "SUSPENDED") || is_state(verdict, "STOPPED"))) {
        job->reason = text_of("Suspended");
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
    if (failed_to_launch(verdict, never_ran, job)) {
        job->cause = CAUSE_NOT_STARTED;
        job->reason = text_is(verdict->reason, "None") ? text_of(NULL) : verdict->reason;
    } else if (never_ran) {
        describe_wait(verdict->reason, job);
    } else if (job->state == JOB_FAILED) {
        describe_failure(verdict->subtracts_128, job);
    } else if (job->state == JOB_NODE_FAIL) {
        job->reason = verdict->failed_node;
    }
    describe_state(verdict, job);
    verdict_add_step(verdict->worst_step_exit, job);
}
