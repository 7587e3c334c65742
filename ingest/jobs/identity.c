#include "ingest/jobs/identity.h"

#include <stdlib.h>

#define ZONE_STEP_S (15 * MINUTE_S)
#define ZONE_SPAN_S (26 * HOUR_S)

/* A requeued job is submitted again when its run has ended, give or take the epilog. */
#define REQUEUE_DELAY_S 5

/* The stamps of runs with no date stay short of any real time. sql/schema/002-jobs.sql has these
 * two primes too. */
#define UNDATED_STAMPS 99999989
#define UNDATED_WALL_FACTOR 1000003

/* Another run of the same id may follow. */
static bool was_interrupted(const Job *job)
{
    return job->state == JOB_REQUEUED || job->state == JOB_PREEMPTED || job->state == JOB_NODE_FAIL;
}

int64_t run_stamp(const Job *job)
{
    bool by_start = scheduler_traits(job->scheduler)->stamps_by_start;
    int64_t firm = by_start ? job->start_time : job->submit_time;
    int64_t second = by_start ? job->submit_time : job->start_time;
    if (firm >= 0) {
        return firm;
    }
    if (second >= 0 || job->end_time >= 0) {
        return second >= 0 ? -second : -job->end_time;
    }
    int64_t usage = MAX(job->wall_s, 0) % UNDATED_STAMPS * UNDATED_WALL_FACTOR
                    + MAX(job->cpu_ms, 0) % UNDATED_STAMPS;
    return was_interrupted(job) ? -1 - usage % UNDATED_STAMPS : 0;
}

bool identity_same_key(const Job *a, const Job *b)
{
    return run_stamp(a) == run_stamp(b) && text_equal(a->cluster, b->cluster)
           && text_equal(a->schedd, b->schedd) && text_equal(a->pe_task, b->pe_task);
}

bool identity_is_firm(const Job *job)
{
    const SchedulerTraits *traits = scheduler_traits(job->scheduler);
    if (traits->stamps_by_start) {
        /* Every record has all columns: one without times is an attempt that never started. */
        return job->pe_task.length == 0;
    }
    return is_known(job->submit_time) && !(job->flags & JOB_SUBMIT_AMBIGUOUS)
           && (job->schedd.length > 0 || !traits->numbers_by_schedd);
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

static bool usage_agrees(const Job *a, const Job *b)
{
    return numbers_agree(a->cpu_ms, b->cpu_ms)
           && (numbers_agree(a->wall_s, b->wall_s) || (a->flags | b->flags) & JOB_WALL_DERIVED);
}

/* Where no date tells, an id has one last run and any number that were interrupted. */
static bool ends_agree(const Job *a, const Job *b)
{
    return !both_ended(a, b)
           || (was_interrupted(a) == was_interrupted(b)
               && (!was_interrupted(a) || usage_agrees(a, b)));
}

bool identity_may_match(const Job *a, const Job *b)
{
    bool ambiguous = (a->flags | b->flags) & JOB_SUBMIT_AMBIGUOUS;
    const SchedulerTraits *traits = scheduler_traits(a->scheduler);
    if (!texts_agree(a->user, b->user) || !texts_agree(a->schedd, b->schedd)
        || !times_agree(a->submit_time, b->submit_time, ambiguous)) {
        return false;
    }
    if (is_known(a->submit_time) && a->submit_time == b->submit_time && !traits->stamps_by_start) {
        return true;
    }
    if (!(traits->restarts_in_place || times_agree(a->start_time, b->start_time, ambiguous))
        || !times_agree(a->end_time, b->end_time, ambiguous)) {
        return false;
    }
    if ((is_known(a->submit_time) && is_known(b->submit_time))
        || (is_known(a->start_time) && a->start_time == b->start_time)
        || (is_known(a->end_time) && a->end_time == b->end_time)) {
        return true;
    }
    return times_in_order(a, b) && times_in_order(b, a) && ends_agree(a, b);
}

bool identity_is_elsewhere(const Job *a, const Job *b)
{
    if (text_equal(a->cluster, b->cluster)) {
        return false;
    }
    bool has_dates = run_stamp(a) > 0 && run_stamp(b) > 0;
    bool walls_differ = both_ended(a, b) && !numbers_agree(a->wall_s, b->wall_s);
    return identity_may_match(a, b) && (has_dates || !walls_differ);
}

bool identity_repeats(const Job *earlier, const Job *later)
{
    if (earlier->submit_time < 0 || earlier->start_time < 0 || earlier->end_time < 0
        || was_interrupted(earlier)) {
        return false;
    }
    /* Else a job of one hour, dumped again in the next zone, would pass for its own repeat. */
    bool mostly_waited =
        earlier->start_time - earlier->submit_time > earlier->end_time - earlier->start_time;
    return mostly_waited && later->submit_time >= earlier->end_time
           && later->submit_time - earlier->end_time <= REQUEUE_DELAY_S;
}

int64_t identity_zone_shift(const Job *a, const Job *b)
{
    if (!scheduler_traits(a->scheduler)->writes_local_times || !texts_agree(a->user, b->user)
        || !ends_agree(a, b) || (both_ended(a, b) && !usage_agrees(a, b))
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
