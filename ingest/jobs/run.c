#include "ingest/jobs/run.h"

/* A rank is a phase, plus INEXACT. Ranks and their places are stored: never renumber them. */
enum {
    PHASE_PENDING,
    PHASE_RUNNING,
    PHASE_UNSTATED,
    PHASE_ENDED,
    PHASE_MASK = 3,
    INEXACT = 4,
    RANK_MASK = 7,
    RANK_BITS = 3,
};

typedef enum {
    FIELD_CORES_REQ,
    FIELD_NAME,
    FIELD_USAGE,
    FIELD_MEM_REQ,
    FIELD_MEM_PEAK,
    FIELD_IO,
    FIELD_ELIGIBLE,
    FIELD_START,
    FIELD_CORES,
    FIELD_NODES,
    FIELD_GPUS,
    FIELD_WALL_REQ,
    FIELD_HOSTS,
    FIELD_WORKDIR,
    FIELD_USER,
    FIELD_GROUP,
    FIELD_ACCOUNT,
    FIELD_QUEUE,
    FIELD_QOS,
    FIELD_OUTPUT_DIR,
    FIELD_LOG_DIR,
    FIELD_COUNT,
} Field;

static const struct {
    size_t offset;
    bool is_text;
    uint64_t inexact_flag;
} fields[FIELD_COUNT] = {
    [FIELD_CORES_REQ] = {offsetof(Job, cores_req), false, 0},
    [FIELD_NAME] = {offsetof(Job, name), true, JOB_TEXT_CUT},
    [FIELD_USAGE] = {offsetof(Job, wall_s), false, JOB_WALL_DERIVED},
    [FIELD_MEM_REQ] = {offsetof(Job, mem_req_bytes), false, JOB_SIZES_ROUNDED},
    [FIELD_MEM_PEAK] = {offsetof(Job, mem_peak_bytes), false, JOB_SIZES_ROUNDED},
    [FIELD_IO] = {offsetof(Job, io_bytes), false, JOB_SIZES_ROUNDED},
    [FIELD_ELIGIBLE] = {offsetof(Job, eligible_time), false, 0},
    [FIELD_START] = {offsetof(Job, start_time), false, 0},
    [FIELD_CORES] = {offsetof(Job, cores), false, 0},
    [FIELD_NODES] = {offsetof(Job, nodes), false, 0},
    [FIELD_GPUS] = {offsetof(Job, gpus), false, 0},
    [FIELD_WALL_REQ] = {offsetof(Job, wall_req_s), false, 0},
    [FIELD_HOSTS] = {offsetof(Job, hosts), true, JOB_TEXT_CUT},
    [FIELD_WORKDIR] = {offsetof(Job, workdir), true, JOB_TEXT_CUT},
    [FIELD_USER] = {offsetof(Job, user), true, 0},
    [FIELD_GROUP] = {offsetof(Job, group), true, 0},
    [FIELD_ACCOUNT] = {offsetof(Job, account), true, 0},
    [FIELD_QUEUE] = {offsetof(Job, queue), true, 0},
    [FIELD_QOS] = {offsetof(Job, qos), true, 0},
    [FIELD_OUTPUT_DIR] = {offsetof(Job, output_dir), true, 0},
    [FIELD_LOG_DIR] = {offsetof(Job, log_dir), true, 0},
};

/* These mark a weakness of a record, which a record without it mends. */
#define WEAKNESS_FLAGS \
    (JOB_TEXT_CUT | JOB_SIZES_ROUNDED | JOB_WALL_DERIVED | JOB_SUBMIT_AMBIGUOUS | JOB_RAW_ID)

/* How good a record's value of a field is. The keys are compared in order. */
typedef struct {
    int64_t keys[7];
} Merit;

static bool is_open(JobState state)
{
    return state == JOB_PENDING || state == JOB_RUNNING;
}

static unsigned phase_of(const Job *job)
{
    if (is_open(job->state)) {
        return job->state == JOB_PENDING ? PHASE_PENDING : PHASE_RUNNING;
    }
    return job_state_is_final(job->state) || is_known(job->end_time) ? PHASE_ENDED : PHASE_UNSTATED;
}

static unsigned implied_rank(const Job *job, Field field)
{
    return phase_of(job) | (job->flags & fields[field].inexact_flag ? INEXACT : 0);
}

static unsigned rank_of(const Run *run, Field field)
{
    return implied_rank(&run->job, field) ^ (run->provenance >> field * RANK_BITS & RANK_MASK);
}

/* Once for a field, and after the job's state and flags are final. */
static void set_rank(Run *run, Field field, unsigned rank)
{
    run->provenance |= (uint64_t)(rank ^ implied_rank(&run->job, field)) << field * RANK_BITS;
}

static Text text_at(const Job *job, Field field)
{
    return G_STRUCT_MEMBER(Text, job, fields[field].offset);
}

static int64_t number_at(const Job *job, Field field)
{
    return G_STRUCT_MEMBER(int64_t, job, fields[field].offset);
}

static bool has_value(const Job *job, Field field)
{
    if (fields[field].is_text) {
        return text_at(job, field).length > 0;
    }
    return is_known(number_at(job, field)) || (field == FIELD_USAGE && is_known(job->cpu_ms));
}

Run run_of(const Job *job)
{
    Run run = {.job = *job};
    Job *own = &run.job;
    if (is_open(job->state)) {
        own->end_time = own->exit_code = UNKNOWN;
        own->peak_basis = MIN(job->peak_basis, PEAK_LOWER_BOUND);
    }
    if (job->state == JOB_PENDING) {
        own->start_time = UNKNOWN;
    }
    if (!is_known(job->mem_peak_bytes)) {
        own->peak_basis = PEAK_UNKNOWN;
    }
    if (!is_known(job->mem_req_bytes)) {
        own->flags &= ~(uint64_t)JOB_MEM_ALLOCATED;
    }
    if (job->submit_time < 0 || job->eligible_time < job->submit_time) {
        own->eligible_time = UNKNOWN;
    }
    if (!is_known(job->cores_req) && is_known(job->cores)) {
        own->cores_req = job->cores;
        set_rank(&run, FIELD_CORES_REQ, phase_of(own) | INEXACT);
    }
    if (job->name.length == 0 && job->stem.length > 0) {
        own->name = job->stem;
        set_rank(&run, FIELD_NAME, PHASE_PENDING);
    }
    return run;
}

/* What a job had used while it ran is not what it used: even an end with no usage beats that. */
static Merit usage_merit(const Job *job, int64_t phase, bool exact)
{
    int64_t stage = MIN(phase, PHASE_UNSTATED);
    if (phase == PHASE_UNSTATED && !has_value(job, FIELD_USAGE)) {
        stage = -1;
    }
    bool has_wall = is_known(job->wall_s);
    return (Merit){{stage, has_wall && is_known(job->cpu_ms), has_wall, has_wall && exact,
                    job->wall_s, job->cpu_ms, phase}};
}

static Merit merit_of(const Run *run, Field field)
{
    const Job *job = &run->job;
    bool known = has_value(job, field);
    int64_t phase = rank_of(run, field) & PHASE_MASK;
    bool exact = !(rank_of(run, field) & INEXACT);
    int64_t value = fields[field].is_text ? 0 : number_at(job, field);
    switch (field) {
    case FIELD_USAGE:
        return usage_merit(job, phase, exact);
    case FIELD_MEM_REQ:
        return (Merit){{known, exact, (job->flags & JOB_MEM_ALLOCATED) != 0, phase, value}};
    case FIELD_MEM_PEAK:
        return (Merit){{known, phase >= PHASE_UNSTATED, job->peak_basis, exact, value, phase}};
    case FIELD_START:
        /* sacct -T moves the start of an ended job up to that of its window. */
        return (Merit){{known, phase, known && phase == PHASE_ENDED ? -value : value}};
    case FIELD_CORES:
        /* Some dumps show the request of a job that was granted none. */
        return (Merit){{known, phase, value == 0, value}};
    case FIELD_IO:
        return (Merit){{known, phase >= PHASE_UNSTATED, exact, value, phase}};
    default:
        return (Merit){{known, exact, phase, value}};
    }
}

static bool is_fuller(Text a, Text b)
{
    return a.length != b.length ? a.length > b.length
                                : a.length > 0 && memcmp(a.data, b.data, a.length) > 0;
}

static Text fuller(Text a, Text b)
{
    return is_fuller(a, b) ? a : b;
}

static const Run *better(const Run *a, const Run *b, Field field)
{
    Merit of_a = merit_of(a, field);
    Merit of_b = merit_of(b, field);
    for (size_t i = 0; i < G_N_ELEMENTS(of_a.keys); i++) {
        if (of_a.keys[i] != of_b.keys[i]) {
            return of_a.keys[i] > of_b.keys[i] ? a : b;
        }
    }
    return fields[field].is_text && is_fuller(text_at(&a->job, field), text_at(&b->job, field)) ? a
                                                                                                : b;
}

/* The fields that only grow, or that only one kind of record has. */
static Job merge_unranked(const Job *a, const Job *b)
{
    Job job = *a;
    job.schedd = fuller(a->schedd, b->schedd);
    job.stem = fuller(a->stem, b->stem);
    job.pe = fuller(a->pe, b->pe);
    job.resources = fuller(a->resources, b->resources);
    job.mem_resource = fuller(a->mem_resource, b->mem_resource);
    job.exit_code = MAX(a->exit_code, b->exit_code);
    job.submit_time = MAX(a->submit_time, b->submit_time);
    job.end_time = MAX(a->end_time, b->end_time);
    job.tasks = MAX(a->tasks, b->tasks);
    job.lost_wall_s = MAX(a->lost_wall_s, b->lost_wall_s);
    job.gpu_use_pct = MAX(a->gpu_use_pct, b->gpu_use_pct);
    job.state = MAX(a->state, b->state);
    if (is_open(job.state) && is_known(job.end_time)) {
        job.state = JOB_STATE_UNKNOWN;
    }
    job.flags = ((a->flags | b->flags) & ~(uint64_t)(WEAKNESS_FLAGS | JOB_MEM_ALLOCATED))
                | (a->flags & b->flags);
    if (is_known(a->submit_time) != is_known(b->submit_time)) {
        job.flags |= (a->flags | b->flags) & JOB_SUBMIT_AMBIGUOUS;
    }
    return job;
}

/* One record of an ended job may have only its wall time and another only its CPU time. Those of
 * HTCondor might cover different starts. */
static bool are_halves_of_usage(const Run *a, const Run *b)
{
    return a->job.scheduler != SCHEDULER_CONDOR && !is_known(a->job.cpu_ms)
           && !is_known(b->job.wall_s) && (rank_of(b, FIELD_USAGE) & PHASE_MASK) >= PHASE_UNSTATED;
}

Run run_merge(const Run *a, const Run *b)
{
    Run merged = {.job = merge_unranked(&a->job, &b->job)};
    Job *job = &merged.job;
    const Run *from[FIELD_COUNT];
    for (Field field = 0; field < FIELD_COUNT; field++) {
        from[field] = better(a, b, field);
        size_t offset = fields[field].offset;
        memcpy(G_STRUCT_MEMBER_P(job, offset), G_STRUCT_MEMBER_P(&from[field]->job, offset),
               fields[field].is_text ? sizeof(Text) : sizeof(int64_t));
        if (has_value(&from[field]->job, field) && rank_of(from[field], field) & INEXACT) {
            job->flags |= fields[field].inexact_flag;
        }
    }
    const Run *usage = from[FIELD_USAGE];
    const Run *other = usage == a ? b : a;
    job->cpu_ms = (are_halves_of_usage(usage, other) ? other : usage)->job.cpu_ms;
    job->peak_basis = from[FIELD_MEM_PEAK]->job.peak_basis;
    job->flags |= from[FIELD_MEM_REQ]->job.flags & JOB_MEM_ALLOCATED;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (has_value(job, field)) {
            set_rank(&merged, field, rank_of(from[field], field));
        }
    }
    return merged;
}

bool run_equal(const Run *a, const Run *b)
{
    Job x = a->job;
    Job y = b->job;
    for (size_t i = 0; i < JOB_TEXT_COUNT; i++) {
        if (!text_equal(*job_text(&x, i), *job_text(&y, i))) {
            return false;
        }
    }
    for (Field field = 0; field < FIELD_COUNT; field++) {
        if (!fields[field].is_text && number_at(&x, field) != number_at(&y, field)) {
            return false;
        }
    }
    return a->provenance == b->provenance && x.scheduler == y.scheduler && x.number == y.number
           && x.task == y.task && x.state == y.state && x.flags == y.flags
           && x.exit_code == y.exit_code && x.submit_time == y.submit_time
           && x.end_time == y.end_time && x.tasks == y.tasks && x.cpu_ms == y.cpu_ms
           && x.lost_wall_s == y.lost_wall_s && x.peak_basis == y.peak_basis
           && x.gpu_use_pct == y.gpu_use_pct;
}
