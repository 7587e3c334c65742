#include "ingest/condor/outcome.h"

/* Values of HoldReasonCode and VacateReasonCode. */
enum {
    HOLD_JOB_POLICY = 3,
    HOLD_OUTPUT_FILE = 7,
    HOLD_WORKDIR = 14,
    HOLD_NODE_POLICY = 21,
    HOLD_SITE_POLICY = 26,
    HOLD_OUT_OF_RESOURCES = 34,
    HOLD_JOB_DURATION = 46,
    HOLD_EXECUTE_DURATION = 47,
};

#define SUBCODE_MEMORY 102
#define SIGNAL_EXIT_BASE 128

JobStatus job_status_of(const Ad *ad)
{
    int64_t status = ad_integer(ad, ATTR_STATUS);
    return status > 0 && status <= STATUS_SUSPENDED ? (JobStatus)status : STATUS_UNKNOWN;
}

static bool is_over(int64_t used, int64_t limit)
{
    return is_known(limit) && used >= limit;
}

/* A policy explains itself only in words, so they count only where the usage bears them out. */
static JobFlag limit_behind_policy(Text reason, const Job *job)
{
    bool names_memory = text_contains(reason, "emory") || text_contains(reason, "ResidentSetSize");
    if ((names_memory || reason.length == 0) && is_over(job->mem_peak_bytes, job->mem_req_bytes)) {
        return JOB_HIT_MEM_LIMIT;
    }
    return is_over(job->wall_s, job->wall_req_s) ? JOB_HIT_TIME_LIMIT : 0;
}

static JobFlag fault_of(int64_t code, int64_t subcode, Text reason, const Job *job)
{
    switch (code) {
    case HOLD_OUTPUT_FILE:
        return JOB_OUTPUT_FAILED;
    case HOLD_WORKDIR:
        return JOB_WORKDIR_FAILED;
    case HOLD_JOB_DURATION:
    case HOLD_EXECUTE_DURATION:
        return JOB_HIT_TIME_LIMIT;
    case HOLD_OUT_OF_RESOURCES:
        return subcode == SUBCODE_MEMORY || subcode <= 0 ? JOB_HIT_MEM_LIMIT : 0;
    case HOLD_NODE_POLICY:
    case HOLD_JOB_POLICY:
    case HOLD_SITE_POLICY:
        return subcode == SUBCODE_MEMORY ? JOB_HIT_MEM_LIMIT : limit_behind_policy(reason, job);
    default:
        return 0;
    }
}

static JobFlag fault_of_last_hold(const Ad *ad, const Job *job)
{
    bool now = is_known(ad_integer(ad, ATTR_HOLD_CODE));
    return fault_of(ad_integer(ad, now ? ATTR_HOLD_CODE : ATTR_LAST_HOLD_CODE),
                    ad_integer(ad, now ? ATTR_HOLD_SUBCODE : ATTR_LAST_HOLD_SUBCODE),
                    ad_text(ad, now ? ATTR_HOLD_REASON : ATTR_LAST_HOLD_REASON), job);
}

/* Holds before the last, and retry_request_memory, which restarts a job with no hold. */
static uint32_t other_faults(const Ad *ad)
{
    Text holds = ad->values[ATTR_HOLDS_BY_REASON];
    bool timed_out =
        text_contains(holds, "JobDurationExceeded") || text_contains(holds, "JobExecuteExceeded");
    int64_t vacate_code = ad_integer(ad, ATTR_VACATE_CODE);
    bool vacated = (vacate_code == HOLD_NODE_POLICY || vacate_code == HOLD_OUT_OF_RESOURCES)
                   && ad_integer(ad, ATTR_VACATE_SUBCODE) == SUBCODE_MEMORY;
    return (timed_out ? JOB_HIT_TIME_LIMIT : 0U) | (vacated ? JOB_HIT_MEM_LIMIT : 0U)
           | (text_contains(holds, "UnableToOpenOutput") ? JOB_OUTPUT_FAILED : 0U)
           | (text_contains(holds, "IwdError") ? JOB_WORKDIR_FAILED : 0U);
}

static JobState state_after_removal(const Ad *ad, JobFlag last_hold, const Job *job)
{
    Text reason = ad_text(ad, ATTR_REMOVE_REASON);
    JobFlag cause = 0;
    if (known_or(ad_integer(ad, ATTR_LAST_STATUS), STATUS_HELD) == STATUS_HELD) {
        cause = last_hold;
    } else if (reason.length > 0 && !text_contains(reason, "condor_rm")) {
        cause = limit_behind_policy(reason, job);
    }
    return cause == JOB_HIT_MEM_LIMIT    ? JOB_OUT_OF_MEMORY
           : cause == JOB_HIT_TIME_LIMIT ? JOB_TIMEOUT
                                         : JOB_CANCELLED;
}

/* "Completed" means only that the program ended by itself. */
static void set_exit(const Ad *ad, Job *job)
{
    bool signalled = ad_is_true(ad, ATTR_EXIT_BY_SIGNAL);
    int64_t signal = ad_integer(ad, ATTR_EXIT_SIGNAL);
    job->exit_code = !signalled         ? ad_integer(ad, ATTR_EXIT_CODE)
                     : is_known(signal) ? SIGNAL_EXIT_BASE + signal
                                        : UNKNOWN;
    /* In a table without ExitBySignal, an undefined ExitCode is the only trace of a signal. */
    bool failed = signalled || (ad_has(ad, ATTR_EXIT_CODE) && job->exit_code != 0);
    job->state = failed ? JOB_FAILED : JOB_COMPLETED;
}

void outcome_apply(const Ad *ad, JobStatus status, Job *job)
{
    JobFlag last_hold = fault_of_last_hold(ad, job);
    job->flags |= last_hold | other_faults(ad);
    if (status == STATUS_COMPLETED) {
        set_exit(ad, job);
    } else if (status == STATUS_REMOVED) {
        job->state = state_after_removal(ad, last_hold, job);
    } else if (status != STATUS_UNKNOWN) {
        job->state = job_status_is_running(status) ? JOB_RUNNING : JOB_PENDING;
    }
    /* These flags speak of starts before the one that the state describes. */
    if (ad_integer(ad, ATTR_STARTS) <= 1 && job_state_is_final(job->state)) {
        job->flags &= ~(job->state == JOB_OUT_OF_MEMORY ? JOB_HIT_MEM_LIMIT
                        : job->state == JOB_TIMEOUT     ? JOB_HIT_TIME_LIMIT
                                                        : 0U);
    }
}
