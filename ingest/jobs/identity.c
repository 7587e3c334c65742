#include "ingest/jobs/identity.h"

#include <stdlib.h>

#define ZONE_STEP_S (15 * MINUTE_S)
#define ZONE_SPAN_S (26 * HOUR_S)

int64_t run_stamp(const Job *job)
{
    bool by_start = job->scheduler == SCHEDULER_SGE;
    int64_t firm = by_start ? job->start_time : job->submit_time;
    int64_t second = by_start ? job->submit_time : job->start_time;
    if (firm >= 0) {
        return firm;
    }
    if (second >= 0 || job->end_time >= 0) {
        return second >= 0 ? -second : -job->end_time;
    }
    return job->state == JOB_REQUEUED ? -1 : 0;
}

bool identity_same_key(const Job *a, const Job *b)
{
    return run_stamp(a) == run_stamp(b) && text_equal(a->cluster, b->cluster)
           && text_equal(a->schedd, b->schedd) && text_equal(a->pe_task, b->pe_task);
}

bool identity_is_firm(const Job *job)
{
    switch (job->scheduler) {
    case SCHEDULER_SGE:
        /* Every record has all columns: one without times is an attempt that never started. */
        return job->pe_task.length == 0;
    case SCHEDULER_CONDOR:
        return is_known(job->submit_time) && job->schedd.length > 0;
    default:
        return is_known(job->submit_time) && !(job->flags & JOB_SUBMIT_AMBIGUOUS);
    }
}

static bool texts_agree(Text a, Text b)
{
    return a.length == 0 || b.length == 0 || text_equal(a, b);
}

static bool numbers_agree(int64_t a, int64_t b)
{
    return !is_known(a) || !is_known(b) || a == b;
}

/* Clocks go back by an hour, or by half of one. */
static bool times_agree(int64_t a, int64_t b, bool ambiguous)
{
    return a < 0 || b < 0 || a == b
           || (ambiguous && (llabs(a - b) == HOUR_S || llabs(a - b) == HOUR_S / 2));
}

static bool times_in_order(const Job *a, const Job *b)
{
    return (!is_known(b->start_time) || a->submit_time <= b->start_time)
           && (!is_known(b->end_time) || MAX(a->submit_time, a->start_time) <= b->end_time);
}

static bool both_ended(const Job *a, const Job *b)
{
    return job_state_is_final(a->state) && job_state_is_final(b->state);
}

bool identity_may_match(const Job *a, const Job *b)
{
    bool ambiguous = (a->flags | b->flags) & JOB_SUBMIT_AMBIGUOUS;
    /* HTCondor has one record for all starts, so a later one has a later start. */
    bool start_moves = a->scheduler == SCHEDULER_CONDOR;
    if (!texts_agree(a->user, b->user) || !texts_agree(a->schedd, b->schedd)
        || !times_agree(a->submit_time, b->submit_time, ambiguous)) {
        return false;
    }
    if (is_known(a->submit_time) && a->submit_time == b->submit_time
        && a->scheduler != SCHEDULER_SGE) {
        return true;
    }
    if (!(start_moves || times_agree(a->start_time, b->start_time, ambiguous))
        || !times_agree(a->end_time, b->end_time, ambiguous)) {
        return false;
    }
    if ((is_known(a->submit_time) && is_known(b->submit_time))
        || (is_known(a->start_time) && a->start_time == b->start_time)
        || (is_known(a->end_time) && a->end_time == b->end_time)) {
        return true;
    }
    return times_in_order(a, b) && times_in_order(b, a)
           && (!both_ended(a, b) || (a->state == JOB_REQUEUED) == (b->state == JOB_REQUEUED));
}

static bool outcomes_agree(const Job *a, const Job *b)
{
    return !both_ended(a, b)
           || ((a->state == JOB_REQUEUED) == (b->state == JOB_REQUEUED)
               && numbers_agree(a->cpu_ms, b->cpu_ms)
               && (numbers_agree(a->wall_s, b->wall_s)
                   || (a->flags | b->flags) & JOB_WALL_DERIVED));
}

int64_t identity_zone_shift(const Job *a, const Job *b)
{
    /* Only sacct writes local times. */
    if (a->scheduler != SCHEDULER_SLURM || !texts_agree(a->user, b->user) || !outcomes_agree(a, b)
        || identity_may_match(a, b)) {
        return 0;
    }
    const int64_t times[][2] = {
        {a->submit_time, b->submit_time},
        {a->start_time, b->start_time},
        {a->end_time, b->end_time},
    };
    int64_t first = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (times[i][0] < 0 || times[i][1] < 0) {
            continue;
        }
        int64_t shift = times[i][1] - times[i][0];
        first = first != 0 ? first : shift;
        /* One of the zones may change its clocks in mid-job. */
        if (first == 0 || shift % ZONE_STEP_S != 0 || llabs(shift) > ZONE_SPAN_S
            || llabs(shift - first) > HOUR_S) {
            return 0;
        }
    }
    return first;
}
