#include "ingest/jobs/fold.h"

#include "ingest/jobs/identity.h"

/* How far outside its job's times a task may start: the nodes' clocks differ. */
#define TASK_SLACK_S (5 * MINUTE_S)

static int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int compare_texts(Text a, Text b)
{
    size_t shared = MIN(a.length, b.length);
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : compare_numbers((int64_t)a.length, (int64_t)b.length);
}

/* What identifies a record. The better that is, the sooner it is placed. */
typedef enum {
    KNOWN_FIRMLY,
    KNOWN_BY_SUBMIT,
    KNOWN_BY_START,
    KNOWN_BY_END,
    KNOWN_BY_ID,
    KNOWN_AS_TASK,
} Vagueness;

static Vagueness vagueness(const Job *job)
{
    if (job->pe_task.length > 0) {
        return KNOWN_AS_TASK;
    }
    if (identity_is_firm(job)) {
        return KNOWN_FIRMLY;
    }
    if (is_known(job->submit_time)) {
        return KNOWN_BY_SUBMIT;
    }
    return job->start_time >= 0 ? KNOWN_BY_START : job->end_time >= 0 ? KNOWN_BY_END : KNOWN_BY_ID;
}

/* True where two records that are known alike, and have different keys, cannot be of one run. */
static bool stands_apart(const Job *job)
{
    return (vagueness(job) == KNOWN_BY_START || vagueness(job) == KNOWN_BY_END)
           && !scheduler_traits(job->scheduler)->restarts_in_place;
}

static int compare_parts(const void *first, const void *second)
{
    const Job *a = &((const StoredRun *)first)->job;
    const Job *b = &((const StoredRun *)second)->job;
    int order = compare_numbers(vagueness(a), vagueness(b));
    order = order != 0 ? order : compare_numbers(run_stamp(a), run_stamp(b));
    order = order != 0 ? order : compare_texts(a->schedd, b->schedd);
    return order != 0 ? order : compare_texts(a->pe_task, b->pe_task);
}

/* Compares `part` with the first `candidates` runs. */
static void place_record(GArray *runs, guint candidates, const StoredRun *part)
{
    StoredRun *match = NULL;
    for (guint i = 0; i < candidates && !identity_is_firm(&part->job); i++) {
        StoredRun *run = &g_array_index(runs, StoredRun, i);
        if (identity_may_match(&run->job, &part->job)) {
            if (match != NULL) {
                return;
            }
            match = run;
        }
    }
    if (match != NULL) {
        *match = run_merge(match, part);
    } else {
        g_array_append_vals(runs, part, 1);
    }
}

/* The index of the run among the first `count` that a task belongs to, or `count`. */
static guint find_master(const GArray *runs, guint count, const Job *task)
{
    guint best = count;
    int64_t best_distance_s = TASK_SLACK_S;
    for (guint i = 0; i < count; i++) {
        const Job *job = &g_array_index(runs, StoredRun, i).job;
        if (job->start_time < 0 || !text_equal(job->user, task->user)) {
            continue;
        }
        int64_t time = task->start_time >= 0 ? task->start_time : job->start_time;
        int64_t distance_s =
            time - CLAMP(time, job->start_time, MAX(job->end_time, job->start_time));
        if (ABS(distance_s) <= best_distance_s) {
            best = i;
            best_distance_s = ABS(distance_s);
        }
    }
    return best;
}

static int64_t add_known(int64_t total, int64_t part)
{
    int64_t sum;
    if (!is_known(total) || !is_known(part)) {
        return MAX(total, part);
    }
    return __builtin_add_overflow(total, part, &sum) ? INT64_MAX : sum;
}

static void add_usage(Job *job, const Job *task)
{
    if (is_known(task->mem_peak_bytes)) {
        PeakBasis basis = is_known(job->mem_peak_bytes) ? job->peak_basis : task->peak_basis;
        job->peak_basis = MIN(MIN(basis, task->peak_basis), PEAK_UPPER_BOUND);
    }
    if (task->state == JOB_OUT_OF_MEMORY && job->state != JOB_OUT_OF_MEMORY) {
        job->flags |= JOB_HIT_MEM_LIMIT;
    }
    FOR_EACH_FIELD (field) {
        if (job_fields[field].fold == FOLD_SUM) {
            int64_t sum = add_known(field_number(job, field), field_number(task, field));
            field_set(job, field, sum, (Text){"", 0});
        }
    }
}

static int compare_hosts(const void *a, const void *b)
{
    return compare_texts(*(const Text *)a, *(const Text *)b);
}

/* The master's host stays first. */
static void add_hosts(Job *job, GArray *hosts, GStringChunk *texts)
{
    g_array_sort(hosts, compare_hosts);
    g_autoptr(GString) list = g_string_new_len(job->hosts.data, (gssize)job->hosts.length);
    int64_t count = list->len > 0;
    Text previous = {"", 0};
    for (guint i = 0; i < hosts->len; i++) {
        Text host = g_array_index(hosts, Text, i);
        if (!text_equal(host, previous) && !text_equal(host, job->hosts)) {
            g_string_append_printf(list, "%s%.*s", count++ > 0 ? "," : "", TEXT_ARGS(host));
        }
        previous = host;
    }
    job->hosts = text_of(g_string_chunk_insert(texts, list->str));
    job->nodes = count > 0 ? count : job->nodes;
}

/* Stands for a job of which only tasks have been recorded so far. It claims no outcome or usage. */
static StoredRun stand_in(const StoredRun *task)
{
    StoredRun run = *task;
    field_clear(&run.job, FIELD_pe_task);
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        if (job_fields[field].fold != FOLD_SAME) {
            field_clear(&run.job, field);
        }
    }
    return run;
}

static bool has_key(const GArray *runs, const Job *job)
{
    for (guint i = 0; i < runs->len; i++) {
        if (identity_same_key(&g_array_index(runs, StoredRun, i).job, job)) {
            return true;
        }
    }
    return false;
}

static void add_tasks(GArray *runs, const StoredRun *tasks, guint task_count, GStringChunk *texts)
{
    guint masters = runs->len;
    g_autofree guint *master_of = g_new(guint, task_count);
    for (guint t = 0; t < task_count; t++) {
        master_of[t] = find_master(runs, masters, &tasks[t].job);
        if (master_of[t] == masters && runs->len == masters) {
            StoredRun run = stand_in(&tasks[t]);
            g_array_append_vals(runs, &run, has_key(runs, &run.job) ? 0 : 1);
        }
    }
    for (guint i = 0; i < masters; i++) {
        Job *job = &g_array_index(runs, StoredRun, i).job;
        g_autoptr(GArray) hosts = g_array_new(false, false, sizeof(Text));
        double tasks_cpu_ms = 0;
        for (guint t = 0; t < task_count; t++) {
            if (master_of[t] == i) {
                add_usage(job, &tasks[t].job);
                tasks_cpu_ms += (double)known_or(tasks[t].job.cpu_ms, 0);
                g_array_append_vals(hosts, &tasks[t].job.hosts, 1);
            }
        }
        if (hosts->len > 0) {
            add_hosts(job, hosts, texts);
            job_note_spread_work(job, tasks_cpu_ms);
        }
    }
}

GArray *fold_parts(GArray *parts, GStringChunk *texts)
{
    g_array_sort(parts, compare_parts);
    GArray *runs = g_array_new(false, false, sizeof(StoredRun));
    guint candidates = 0;
    for (guint i = 0; i < parts->len; i++) {
        const StoredRun *part = &g_array_index(parts, StoredRun, i);
        if (part->job.pe_task.length > 0) {
            add_tasks(runs, part, parts->len - i, texts);
            break;
        }
        if (i == 0 || !stands_apart(&part->job)
            || vagueness(&part->job) != vagueness(&part[-1].job)) {
            candidates = runs->len;
        }
        place_record(runs, candidates, part);
    }
    for (guint i = 0; i < runs->len; i++) {
        g_array_index(runs, StoredRun, i).job.flags |= JOB_FOLDED;
        g_array_index(runs, StoredRun, i).id = 0;
    }
    return runs;
}
