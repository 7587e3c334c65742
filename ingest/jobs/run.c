#include "ingest/jobs/run.h"

#include "ingest/jobs/impossible.h"

/* A value's rank is the phase in which it was recorded, plus INEXACT. Ranks are stored. */
enum {
    PHASE_PENDING,
    PHASE_RUNNING,
    PHASE_UNSTATED,
    PHASE_ENDED,
    PHASE_MASK = 3,
    INEXACT = 4,
};

/* These mark a weakness of a record, which a record without it mends. */
#define WEAKNESS_FLAGS \
    (JOB_TEXT_CUT | JOB_SIZES_ROUNDED | JOB_WALL_DERIVED | JOB_SUBMIT_AMBIGUOUS | JOB_RAW_ID)

/* How good a record's value of a field is. Keys are compared in order. */
typedef struct {
    int64_t quality[4];
    int64_t size[4]; /* decides between values of the same quality */
} Merit;

static unsigned phase_of(const Job *job)
{
    if (job_state_is_open(job->state)) {
        return job->state == JOB_PENDING ? PHASE_PENDING : PHASE_RUNNING;
    }
    return job_state_is_final(job->state) || is_known(job->end_time) ? PHASE_ENDED : PHASE_UNSTATED;
}

static unsigned implied_rank(const Job *job, JobFieldId field)
{
    return phase_of(job) | (job->flags & job_fields[field].inexact ? INEXACT : 0);
}

static unsigned rank_of(const StoredRun *run, JobFieldId field)
{
    unsigned slot = job_fields[field].slot;
    return implied_rank(&run->job, field) ^ (slot > 0 ? run->provenance[slot - 1] : 0);
}

/* The job's state and flags must be final by now. */
static void set_rank(StoredRun *run, JobFieldId field, unsigned rank)
{
    run->provenance[job_fields[field].slot - 1] = (uint8_t)(rank ^ implied_rank(&run->job, field));
}

static bool has_value(const Job *job, JobFieldId field)
{
    return field_text(job, field).length > 0 || is_known(field_number(job, field))
           || (field == FIELD_wall_s && is_known(job->cpu_ms));
}

void run_fill(StoredRun *run, const Job *job)
{
    run->job = *job;
    memset(run->provenance, 0, sizeof run->provenance);
    run->readers_version = READERS_VERSION;
    run->id = 0;
    Job *own = &run->job;
    own->flags &= ~(uint64_t)JOB_TIMES_IN_UTC;
    if (job_state_is_open(job->state)) {
        own->end_time = own->exit_code = UNKNOWN;
        own->peak_basis = MIN(job->peak_basis, PEAK_LOWER_BOUND);
        own->flags &= ~(uint64_t)JOB_NO_STEPS_LAUNCHED;
    }
    if (job->state == JOB_PENDING) {
        own->start_time = UNKNOWN;
    }
    if (!is_known(job->mem_peak_bytes)) {
        own->peak_basis = PEAK_UNKNOWN;
    }
    FOR_EACH_FIELD (field) {
        if (job_fields[field].better != 0 && !is_known(field_number(job, field))) {
            own->flags &= ~job_fields[field].better;
        }
    }
    if (job->submit_time >= 0
        && job->submit_time < MAX(MAX(own->start_time, own->end_time), 0) - LONGEST_LIFE_S) {
        own->submit_time = UNKNOWN;
    }
    if (own->submit_time < 0 || job->eligible_time < job->submit_time) {
        own->eligible_time = UNKNOWN;
    }
    if (!is_known(job->cores_req) && is_known(job->cores)) {
        own->cores_req = job->cores;
        set_rank(run, FIELD_cores_req, phase_of(own) | INEXACT);
    }
    if (job->name.length == 0 && job->stem.length > 0) {
        own->name = job->stem;
        set_rank(run, FIELD_name, PHASE_PENDING);
    }
}

/* What a job had used while it ran is not what it used: even an end with no usage beats that. */
static Merit usage_merit(const Job *job, int64_t phase, bool exact)
{
    int64_t stage = MIN(phase, PHASE_UNSTATED);
    if (phase == PHASE_UNSTATED && !has_value(job, FIELD_wall_s)) {
        stage = -1;
    }
    bool has_wall = is_known(job->wall_s);
    return (Merit){{stage, has_wall && is_known(job->cpu_ms), has_wall, has_wall && exact},
                   {job->wall_s, job->cpu_ms, phase}};
}

static Merit merit_of(const StoredRun *run, JobFieldId field)
{
    const Job *job = &run->job;
    bool known = has_value(job, field);
    int64_t value = field_number(job, field);
    int64_t phase = rank_of(run, field) & PHASE_MASK;
    bool is_last = phase >= PHASE_UNSTATED;
    bool exact = !(rank_of(run, field) & INEXACT);
    switch (job_fields[field].merge) {
    case MERGE_LATER:
        return (Merit){{known, exact, (job->flags & job_fields[field].better) != 0, phase},
                       {value}};
    case MERGE_START:
        return (Merit){{known, phase}, {known && phase == PHASE_ENDED ? -value : value}};
    case MERGE_GRANT:
        return (Merit){{known, phase, value == 0}, {value}};
    case MERGE_TOTAL:
        return (Merit){{known, is_last, exact}, {value, phase}};
    case MERGE_PEAK:
        return (Merit){{known, is_last, job->peak_basis, exact}, {value, phase}};
    case MERGE_GPU_USE:
        return (Merit){{known, job->gpu_use_basis, known && is_last},
                       {value, job->gpu_mem_peak_bytes, job->idle_gpus, phase}};
    case MERGE_USAGE:
        return usage_merit(job, phase, exact);
    case MERGE_OUTCOME:
        /* A suspension lasts only until a record shows that the job has run for longer. */
        if (field == FIELD_reason && job->state == JOB_RUNNING) {
            return (Merit){{false, job->state, job->wall_s, known}, {value}};
        }
        return (Merit){{phase == PHASE_ENDED, job->state, known}, {value}};
    default:
        /* A dump without steps says FAILED of a job whose step shows the more telling state. */
        return (Merit){{known, field == FIELD_state ? value : 0}, {value}};
    }
}

static int compare_keys(const int64_t *a, const int64_t *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (a[i] != b[i]) {
            return a[i] > b[i] ? 1 : -1;
        }
    }
    return 0;
}

static bool is_fuller(Text a, Text b)
{
    return a.length != b.length ? a.length > b.length
                                : a.length > 0 && memcmp(a.data, b.data, a.length) > 0;
}

static const StoredRun *better(const StoredRun *a, const StoredRun *b, JobFieldId field,
                               bool b_corrects)
{
    Merit of_a = merit_of(a, field);
    Merit of_b = merit_of(b, field);
    int order = compare_keys(of_a.quality, of_b.quality, G_N_ELEMENTS(of_a.quality));
    bool still_waits = job_fields[field].merge == MERGE_OUTCOME && job_state_is_open(b->job.state);
    if (order == 0 && !b_corrects && !still_waits) {
        order = compare_keys(of_a.size, of_b.size, G_N_ELEMENTS(of_a.size));
        order =
            order != 0 ? order : is_fuller(field_text(&a->job, field), field_text(&b->job, field));
    }
    return order > 0 ? a : b;
}

/* `from` has the record that gave each field. */
static uint64_t merge_flags(const Job *a, const Job *b, const StoredRun *const *from)
{
    uint64_t flags = ((a->flags | b->flags) & ~(uint64_t)WEAKNESS_FLAGS) | (a->flags & b->flags);
    if (is_known(a->submit_time) != is_known(b->submit_time)) {
        flags |= (a->flags | b->flags) & JOB_SUBMIT_AMBIGUOUS;
    }
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        const Job *giver = &from[field]->job;
        flags = (flags & ~job_fields[field].better) | (giver->flags & job_fields[field].better);
        if (has_value(giver, field) && rank_of(from[field], field) & INEXACT) {
            flags |= job_fields[field].inexact;
        }
    }
    return flags;
}

/* One record of an ended job may have only its wall time and another only its CPU time. */
static bool are_halves_of_usage(const StoredRun *a, const StoredRun *b)
{
    return !scheduler_traits(a->job.scheduler)->restarts_in_place && !is_known(a->job.cpu_ms)
           && !is_known(b->job.wall_s) && (rank_of(b, FIELD_wall_s) & PHASE_MASK) >= PHASE_UNSTATED;
}

static StoredRun merge(const StoredRun *a, const StoredRun *b, bool b_corrects)
{
    StoredRun merged = {.readers_version = MIN(a->readers_version, b->readers_version)};
    Job *job = &merged.job;
    const StoredRun *from[JOB_FIELD_COUNT] = {NULL};
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        from[field] = job_fields[field].merge == MERGE_FOLLOW ? from[job_fields[field].leader]
                                                              : better(a, b, field, b_corrects);
        const Job *giver = &from[field]->job;
        field_set(job, field, field_number(giver, field), field_text(giver, field));
    }
    const StoredRun *other_usage = from[FIELD_wall_s] == a ? b : a;
    if (are_halves_of_usage(from[FIELD_wall_s], other_usage)) {
        job->cpu_ms = other_usage->job.cpu_ms;
    }
    if (job_state_is_open(job->state) && is_known(job->end_time)) {
        job->state = JOB_STATE_UNKNOWN;
    }
    job->flags = merge_flags(&a->job, &b->job, from);
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        if (job_fields[field].slot > 0 && has_value(job, field)) {
            set_rank(&merged, field, rank_of(from[field], field));
        }
    }
    return merged;
}

StoredRun run_merge(const StoredRun *a, const StoredRun *b)
{
    return merge(a, b, false);
}

/* Where older readers gave a value and the present ones rightly give none. */
static void drop_misread(Job *old, const Job *fresh)
{
    /* A record with granted memory has the list of grants that would have shown a GPU. */
    if (fresh->flags & (JOB_GPU_SHARED | JOB_GPUS_ASKED | JOB_MEM_ALLOCATED) && old->gpus == 0) {
        old->gpus = UNKNOWN;
    }
    if (fresh->flags & (JOB_GPU_SHARED | JOB_GPU_SLICE)) {
        old->gpu_use_pct = UNKNOWN;
        old->gpu_use_basis = GPU_USE_UNKNOWN;
    }
    if (fresh->cause != CAUSE_UNKNOWN || fresh->flags & JOB_OUTPUT_FAILED) {
        old->exit_code = UNKNOWN;
    }
    if (fresh->name.length > 0 && text_equal(fresh->name, old->name)) {
        old->flags &= ~(uint64_t)JOB_NEXTFLOW;
    }
}

StoredRun run_correct(const StoredRun *old, const StoredRun *fresh)
{
    StoredRun sound = *old;
    drop_misread(&sound.job, &fresh->job);
    sound.readers_version = fresh->readers_version;
    return merge(&sound, fresh, true);
}

bool run_equal(const StoredRun *a, const StoredRun *b)
{
    FOR_EACH_FIELD (field) {
        if (field_number(&a->job, field) != field_number(&b->job, field)
            || !text_equal(field_text(&a->job, field), field_text(&b->job, field))) {
            return false;
        }
    }
    return memcmp(a->provenance, b->provenance, sizeof a->provenance) == 0;
}
