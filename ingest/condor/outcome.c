#include "ingest/condor/outcome.h"

#include "core/ending.h"

#include <errno.h>

/* Values of HoldReasonCode and VacateReasonCode. */
enum {
    HOLD_BY_PERSON = 1,
    HOLD_JOB_POLICY = 3,
    HOLD_CANNOT_EXECUTE = 6,
    HOLD_OUTPUT_FILE = 7,
    HOLD_INPUT_FILE = 8,
    HOLD_OUTPUT_TRANSFER = 12,
    HOLD_INPUT_TRANSFER = 13,
    HOLD_WORKDIR = 14,
    HOLD_ON_SUBMISSION = 15,
    HOLD_SPOOLING = 16,
    HOLD_NODE_POLICY = 21,
    HOLD_SITE_POLICY = 26,
    HOLD_OUT_OF_RESOURCES = 34,
    HOLD_JOB_DURATION = 46,
    HOLD_EXECUTE_DURATION = 47,
};

#define SUBCODE_MEMORY 102
#define SUBCODE_DISK 104
#define LONGEST_REASON 300

AdStatus ad_status_of(const Ad *ad)
{
    int64_t status = ad_integer(ad, ATTR_STATUS);
    return status > 0 && status <= AD_STATUS_SUSPENDED ? (AdStatus)status : AD_STATUS_UNKNOWN;
}

static bool is_over(int64_t used, int64_t limit)
{
    return is_known(limit) && used >= limit;
}

/* A policy explains itself only in words, so they count only where the usage bears them out. */
static EndCause limit_behind_policy(Text reason, EndCause otherwise, const Job *job)
{
    bool names_memory = text_contains(reason, "emory") || text_contains(reason, "ResidentSetSize");
    if ((names_memory || reason.length == 0) && is_over(job->mem_peak_bytes, job->mem_req_bytes)) {
        return CAUSE_OUT_OF_MEMORY;
    }
    return is_over(job->wall_s, job->wall_req_s) ? CAUSE_OUT_OF_TIME : otherwise;
}

typedef struct {
    EndCause cause; /* CAUSE_UNKNOWN if it was never held, or not for a fault */
    Text reason;
} Hold;

static EndCause cause_of_hold(int64_t code, int64_t subcode, Text reason, const Job *job)
{
    switch (code) {
    case UNKNOWN:
    case 0:
    case HOLD_BY_PERSON:
    case HOLD_ON_SUBMISSION:
    case HOLD_SPOOLING:
        return CAUSE_UNKNOWN;
    case HOLD_CANNOT_EXECUTE:
        return subcode == ENOENT ? CAUSE_NOT_FOUND : CAUSE_NOT_EXECUTABLE;
    case HOLD_OUTPUT_FILE:
        return CAUSE_OUTPUT_FILE;
    case HOLD_INPUT_FILE:
        return CAUSE_INPUT_FILE;
    case HOLD_OUTPUT_TRANSFER:
    case HOLD_INPUT_TRANSFER:
        return CAUSE_TRANSFER;
    case HOLD_WORKDIR:
        return CAUSE_WORKDIR;
    case HOLD_JOB_DURATION:
    case HOLD_EXECUTE_DURATION:
        return CAUSE_OUT_OF_TIME;
    case HOLD_OUT_OF_RESOURCES:
        return subcode == SUBCODE_MEMORY || subcode <= 0 ? CAUSE_OUT_OF_MEMORY
               : subcode == SUBCODE_DISK                 ? CAUSE_OUT_OF_DISK
                                                         : CAUSE_HELD;
    case HOLD_NODE_POLICY:
    case HOLD_JOB_POLICY:
    case HOLD_SITE_POLICY:
        return subcode == SUBCODE_MEMORY ? CAUSE_OUT_OF_MEMORY
               : subcode == SUBCODE_DISK ? CAUSE_OUT_OF_DISK
                                         : limit_behind_policy(reason, CAUSE_HELD, job);
    default:
        return CAUSE_HELD;
    }
}

/* A reason can quote the job's arguments, which may hold secrets. */
static Text reason_to_keep(Text reason)
{
    static const char mark[] = " with arguments";
    const char *found = memmem(reason.data, reason.length, mark, strlen(mark));
    return text_head(
        reason, MIN(found != NULL ? (size_t)(found - reason.data) : reason.length, LONGEST_REASON));
}

static Hold last_hold(const Ad *ad, const Job *job)
{
    bool now = is_known(ad_integer(ad, ATTR_HOLD_CODE));
    Text reason = ad_text(ad, now ? ATTR_HOLD_REASON : ATTR_LAST_HOLD_REASON);
    return (Hold){cause_of_hold(ad_integer(ad, now ? ATTR_HOLD_CODE : ATTR_LAST_HOLD_CODE),
                                ad_integer(ad, now ? ATTR_HOLD_SUBCODE : ATTR_LAST_HOLD_SUBCODE),
                                reason, job),
                  reason_to_keep(reason)};
}

static uint64_t flag_of_hold(EndCause cause)
{
    return cause == CAUSE_OUT_OF_MEMORY ? JOB_HIT_MEM_LIMIT
           : cause == CAUSE_OUT_OF_TIME ? JOB_HIT_TIME_LIMIT
           : cause == CAUSE_OUTPUT_FILE ? JOB_OUTPUT_FAILED
           : cause == CAUSE_WORKDIR     ? JOB_WORKDIR_FAILED
                                        : 0;
}

/* Holds before the last, and retry_request_memory, which restarts a job with no hold. */
static uint64_t other_faults(const Ad *ad)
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

/* The reason is "via condor_rm (by user NAME)". */
static Text remover(Text reason)
{
    text_cut(&reason, '(');
    Text name =
        text_starts(reason, "by user ") ? text_after(reason, strlen("by user ")) : text_of(NULL);
    name = text_cut(&name, ')');
    return text_cut(&name, '@');
}

static void set_removal(const Ad *ad, Hold hold, Job *job)
{
    Text reason = ad_text(ad, ATTR_REMOVE_REASON);
    job->ended_by = remover(reason);
    if (known_or(ad_integer(ad, ATTR_LAST_STATUS), AD_STATUS_HELD) == AD_STATUS_HELD) {
        job->cause = hold.cause;
        job->reason = hold.cause != CAUSE_UNKNOWN ? hold.reason : text_of(NULL);
    } else if (reason.length > 0 && !text_contains(reason, "condor_rm")) {
        job->cause = limit_behind_policy(reason, CAUSE_POLICY, job);
        job->reason = reason_to_keep(reason);
    }
    job->state = job->cause == CAUSE_OUT_OF_MEMORY ? JOB_OUT_OF_MEMORY
                 : job->cause == CAUSE_OUT_OF_TIME ? JOB_TIMEOUT
                                                   : JOB_CANCELLED;
    /* Released and then removed: what it was held for still ended its only start. */
    if (job->cause == CAUSE_UNKNOWN && ad_integer(ad, ATTR_STARTS) == 1
        && (hold.cause == CAUSE_OUT_OF_MEMORY || hold.cause == CAUSE_OUT_OF_TIME)) {
        job->cause = hold.cause;
        job->reason = hold.reason;
    }
}

/* "Completed" means only that the program ended by itself. */
static void set_exit(const Ad *ad, Job *job)
{
    bool signalled = ad_is_true(ad, ATTR_EXIT_BY_SIGNAL);
    int64_t signal = ad_integer(ad, ATTR_EXIT_SIGNAL);
    job->exit_code = !signalled         ? ad_integer(ad, ATTR_EXIT_CODE)
                     : is_known(signal) ? EXIT_BY_SIGNAL + signal
                                        : UNKNOWN;
    /* In a table without ExitBySignal, an undefined ExitCode is the only trace of a signal. */
    bool failed = signalled || (ad_has(ad, ATTR_EXIT_CODE) && job->exit_code != 0);
    job->state = failed ? JOB_FAILED : JOB_COMPLETED;
}

void outcome_apply(const Ad *ad, AdStatus status, Job *job)
{
    Hold hold = last_hold(ad, job);
    job->flags |= flag_of_hold(hold.cause) | other_faults(ad);
    if (status == AD_STATUS_COMPLETED) {
        set_exit(ad, job);
    } else if (status == AD_STATUS_REMOVED) {
        set_removal(ad, hold, job);
    } else if (status == AD_STATUS_HELD) {
        job->state = JOB_PENDING;
        job->cause = hold.cause != CAUSE_UNKNOWN ? hold.cause : CAUSE_HELD;
        job->reason = hold.reason;
    } else if (status != AD_STATUS_UNKNOWN) {
        job->state = ad_status_is_running(status) ? JOB_RUNNING : JOB_PENDING;
    }
    /* These flags speak of starts before the one that the state describes. */
    if (ad_integer(ad, ATTR_STARTS) <= 1 && job_state_is_final(job->state)) {
        job->flags &= ~(uint64_t)(job->state == JOB_OUT_OF_MEMORY ? JOB_HIT_MEM_LIMIT
                                  : job->state == JOB_TIMEOUT     ? JOB_HIT_TIME_LIMIT
                                                                  : 0U);
    }
}
