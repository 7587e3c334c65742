#include "ingest/slurm/gatherer.h"

#include "ingest/slurm/jobstats.h"
#include "ingest/slurm/step_nodes.h"

#define BUCKETS (2 * GATHERED_RUNS)
#define MOST_RUNS_SEARCHED 64
/* A slot is used again and again: it must not keep the memory of one huge job. */
#define KEPT_STEPS 64
#define KEPT_TEXT_BYTES 4096
#define HELD_BYTES_LIMIT ((size_t)(16 * MIB))

typedef struct {
    bool has_row;  /* if not, `job` holds only the id */
    bool rejected; /* its row was, and its steps go with it */
    Job job;
    SlurmStep usage;
    bool has_jobstats;
    Jobstats jobstats;
    int64_t line;
    int64_t previous; /* the serial of the run before it in its bucket */
    GArray *steps;
    GString *texts;
    GString *step_hosts; /* only where the job may have several nodes */
} HeldRun;

/* Runs have serial numbers from 1, and stand in a ring. */
struct Gatherer {
    Reading *reading;
    int64_t oldest;
    int64_t next;
    size_t held_bytes;
    bool disordered;
    bool has_billing;
    int64_t buckets[BUCKETS];
    HeldRun runs[GATHERED_RUNS];
};

Gatherer *gatherer_new(Reading *reading)
{
    Gatherer *gatherer = g_new0(Gatherer, 1);
    gatherer->reading = reading;
    gatherer->oldest = gatherer->next = 1;
    return gatherer;
}

static void release(HeldRun *run)
{
    if (run->steps != NULL) {
        g_clear_pointer(&run->steps, g_array_unref);
        g_string_free(run->texts, TRUE);
        g_string_free(run->step_hosts, TRUE);
    }
}

void gatherer_free(Gatherer *gatherer)
{
    for (size_t i = 0; i < GATHERED_RUNS; i++) {
        release(&gatherer->runs[i]);
    }
    g_free(gatherer);
}

/* AllocTRES leaves out a billing of 0, and old releases have none. Only other jobs tell which. */
static void settle_billing(const Gatherer *gatherer, Job *job)
{
    if (gatherer->has_billing && (job->flags & JOB_MEM_ALLOCATED) != 0) {
        job->billing = known_or(job->billing, 0);
    }
}

static bool hand_over_oldest(Gatherer *gatherer, GError **error)
{
    HeldRun *run = &gatherer->runs[gatherer->oldest++ % GATHERED_RUNS];
    size_t count = run->steps->len;
    bool handed = true;
    if (run->has_row) {
        steps_fold(count > 0 ? &g_array_index(run->steps, SlurmStep, 0) : &run->usage,
                   MAX(count, 1), (Text){run->step_hosts->str, run->step_hosts->len}, &run->job);
        settle_billing(gatherer, &run->job);
        if (run->has_jobstats) {
            jobstats_apply(&run->jobstats, &run->job);
        }
        handed = reading_job(gatherer->reading, &run->job, run->line, error);
    } else if (count > 0 && !run->rejected) {
        reading_reject(gatherer->reading, run->line,
                       "job %" G_GINT64_FORMAT
                       " has %zu step row%s but no row of its own near them",
                       run->job.number, count, count == 1 ? "" : "s");
    }
    gatherer->held_bytes -= count * sizeof(SlurmStep) + run->texts->len;
    if (count > KEPT_STEPS || run->texts->len + run->step_hosts->len > KEPT_TEXT_BYTES) {
        release(run);
    }
    return handed;
}

bool gatherer_flush(Gatherer *gatherer, GError **error)
{
    while (gatherer->oldest < gatherer->next) {
        if (!hand_over_oldest(gatherer, error)) {
            return false;
        }
    }
    return true;
}

static int64_t *bucket_of(Gatherer *gatherer, int64_t number, int64_t task)
{
    return &gatherer->buckets[((uint64_t)number * 613 + (uint64_t)task) % BUCKETS];
}

static HeldRun *add_run(Gatherer *gatherer, const Job *job, int64_t line, GError **error)
{
    while (gatherer->next - gatherer->oldest == GATHERED_RUNS
           || gatherer->held_bytes > HELD_BYTES_LIMIT) {
        if (!hand_over_oldest(gatherer, error)) {
            return NULL;
        }
    }
    HeldRun *run = &gatherer->runs[gatherer->next % GATHERED_RUNS];
    if (run->steps == NULL) {
        run->steps = g_array_new(FALSE, FALSE, sizeof(SlurmStep));
        run->texts = g_string_new(NULL);
        run->step_hosts = g_string_new(NULL);
    }
    g_array_set_size(run->steps, 0);
    g_string_truncate(run->texts, 0);
    g_string_truncate(run->step_hosts, 0);
    int64_t *bucket = bucket_of(gatherer, job->number, job->task);
    run->has_row = run->rejected = false;
    run->job = *job;
    run->line = line;
    run->previous = *bucket;
    *bucket = gatherer->next++;
    return run;
}

/* The next older run with this id, from `serial` on; NULL if none is held. */
static HeldRun *find_run(Gatherer *gatherer, int64_t *serial, int64_t number, int64_t task)
{
    while (*serial >= gatherer->oldest) {
        HeldRun *run = &gatherer->runs[*serial % GATHERED_RUNS];
        *serial = run->previous;
        if (run->job.number == number && run->job.task == task) {
            return run;
        }
    }
    return NULL;
}

/* A requeued job has several runs under one id. */
static bool started_during(const SlurmStep *step, const Job *job)
{
    return !is_known(step->start_time)
           || (step->start_time >= job->start_time
               && step->start_time <= known_or(job->end_time, INT64_MAX));
}

static void copy_texts(Gatherer *gatherer, HeldRun *run)
{
    Job *job = &run->job;
    Text *texts[] = {&job->cluster,      &job->user,     &job->group,      &job->account,
                     &job->queue,        &job->qos,      &job->name,       &job->stem,
                     &job->hosts,        &job->workdir,  &job->output_dir, &job->resources,
                     &job->mem_resource, &job->gpu_type, &job->reason,     &job->ended_by};
    size_t length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        length += texts[i]->length;
    }
    char *target = g_string_set_size(run->texts, length)->str;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i]->length > 0) {
            memcpy(target, texts[i]->data, texts[i]->length);
        }
        texts[i]->data = target;
        target += texts[i]->length;
    }
    gatherer->held_bytes += length;
}

static void claim_early_steps(HeldRun *run, HeldRun *early)
{
    g_string_append_len(run->step_hosts, early->step_hosts->str, (gssize)early->step_hosts->len);
    for (guint i = early->steps->len; i-- > 0;) {
        const SlurmStep *step = &g_array_index(early->steps, SlurmStep, i);
        if (started_during(step, &run->job)) {
            g_array_append_vals(run->steps, step, 1);
            g_array_remove_index_fast(early->steps, i);
        }
    }
}

bool gatherer_add_job(Gatherer *gatherer, const Job *job, const SlurmStep *usage,
                      Text admin_comment, int64_t line, GError **error)
{
    HeldRun *run = add_run(gatherer, job, line, error);
    if (run == NULL) {
        return false;
    }
    run->has_row = true;
    run->usage = *usage;
    run->has_jobstats = jobstats_parse(admin_comment, &run->jobstats);
    gatherer->has_billing |= is_known(job->billing);
    copy_texts(gatherer, run);
    int64_t serial = run->previous;
    HeldRun *other;
    for (int searched = 0; searched < MOST_RUNS_SEARCHED
                           && (other = find_run(gatherer, &serial, job->number, job->task)) != NULL;
         searched++) {
        if (!other->has_row && !other->rejected) {
            claim_early_steps(run, other);
        }
    }
    return true;
}

static HeldRun *add_bare_run(Gatherer *gatherer, const SlurmId *id, int64_t line, GError **error)
{
    Job job = job_blank(SCHEDULER_SLURM);
    job.number = id->number;
    job.task = id->task;
    return add_run(gatherer, &job, line, error);
}

bool gatherer_add_rejected(Gatherer *gatherer, const SlurmId *id, GError **error)
{
    HeldRun *run = add_bare_run(gatherer, id, 0, error);
    if (run != NULL) {
        run->rejected = true;
    }
    return run != NULL;
}

bool gatherer_add_step(Gatherer *gatherer, const SlurmId *id, const SlurmStep *step, Text hosts,
                       int64_t line, GError **error)
{
    int64_t serial = *bucket_of(gatherer, id->number, id->task);
    HeldRun *owner = find_run(gatherer, &serial, id->number, id->task);
    HeldRun *run = owner;
    for (int searched = 0; run != NULL && !run->rejected && searched < MOST_RUNS_SEARCHED;
         searched++) {
        if (run->has_row && started_during(step, &run->job)) {
            owner = run;
            break;
        }
        run = find_run(gatherer, &serial, id->number, id->task);
    }
    gatherer->disordered |= owner != &gatherer->runs[(gatherer->next - 1) % GATHERED_RUNS];
    owner = owner != NULL ? owner : add_bare_run(gatherer, id, line, error);
    if (owner != NULL) {
        g_array_append_vals(owner->steps, step, 1);
        gatherer->held_bytes += sizeof *step;
        if (owner->job.nodes != 1) {
            step_nodes_note(owner->step_hosts, step, hosts);
        }
    }
    return owner != NULL;
}

bool gatherer_is_in_order(const Gatherer *gatherer)
{
    return !gatherer->disordered;
}

bool gatherer_has_just_seen(const Gatherer *gatherer, const SlurmId *id)
{
    const Job *job = &gatherer->runs[(gatherer->next - 1) % GATHERED_RUNS].job;
    return gatherer->oldest < gatherer->next && job->number == id->number && job->task == id->task
           && job->user.length > 0;
}
