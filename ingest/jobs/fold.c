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

/* The better a record is identified, the sooner it is placed. */
static int vagueness(const Job *job)
{
    if (job->pe_task.length > 0) {
        return 4;
    }
    if (identity_is_firm(job)) {
        return 0;
    }
    return is_known(job->submit_time) ? 1 : run_stamp(job) < -1 ? 2 : 3;
}

static int compare_parts(const void *first, const void *second)
{
    const Job *a = &((const Run *)first)->job;
    const Job *b = &((const Run *)second)->job;
    int order = compare_numbers(vagueness(a), vagueness(b));
    order = order != 0 ? order : compare_numbers(run_stamp(a), run_stamp(b));
    order = order != 0 ? order : compare_texts(a->schedd, b->schedd);
    return order != 0 ? order : compare_texts(a->pe_task, b->pe_task);
}

static void place_record(GArray *runs, const Run *part)
{
    Run *match = NULL;
    for (guint i = 0; i < runs->len && !identity_is_firm(&part->job); i++) {
        Run *run = &g_array_index(runs, Run, i);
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
        const Job *job = &g_array_index(runs, Run, i).job;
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
    job->cpu_ms = add_known(job->cpu_ms, task->cpu_ms);
    job->io_bytes = add_known(job->io_bytes, task->io_bytes);
    if (is_known(task->mem_peak_bytes)) {
        PeakBasis basis = is_known(job->mem_peak_bytes) ? job->peak_basis : task->peak_basis;
        job->peak_basis = MIN(MIN(basis, task->peak_basis), PEAK_UPPER_BOUND);
        job->mem_peak_bytes = add_known(job->mem_peak_bytes, task->mem_peak_bytes);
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
static Run stand_in(const Run *task)
{
    Run run = *task;
    Job *job = &run.job;
    job->pe_task = (Text){"", 0};
    job->state = JOB_STATE_UNKNOWN;
    job->exit_code = job->wall_s = job->cpu_ms = job->mem_peak_bytes = job->io_bytes = UNKNOWN;
    job->peak_basis = PEAK_UNKNOWN;
    return run;
}

static bool has_key(const GArray *runs, const Job *job)
{
    for (guint i = 0; i < runs->len; i++) {
        if (identity_same_key(&g_array_index(runs, Run, i).job, job)) {
            return true;
        }
    }
    return false;
}

static void add_tasks(GArray *runs, const Run *tasks, guint task_count, GStringChunk *texts)
{
    guint masters = runs->len;
    g_autofree guint *master_of = g_new(guint, task_count);
    for (guint t = 0; t < task_count; t++) {
        master_of[t] = find_master(runs, masters, &tasks[t].job);
        if (master_of[t] == masters && runs->len == masters) {
            Run run = stand_in(&tasks[t]);
            g_array_append_vals(runs, &run, has_key(runs, &run.job) ? 0 : 1);
        }
    }
    for (guint i = 0; i < masters; i++) {
        Job *job = &g_array_index(runs, Run, i).job;
        g_autoptr(GArray) hosts = g_array_new(false, false, sizeof(Text));
        for (guint t = 0; t < task_count; t++) {
            if (master_of[t] == i) {
                add_usage(job, &tasks[t].job);
                g_array_append_vals(hosts, &tasks[t].job.hosts, 1);
            }
        }
        if (hosts->len > 0) {
            add_hosts(job, hosts, texts);
        }
    }
}

GArray *fold_parts(GArray *parts, GStringChunk *texts)
{
    g_array_sort(parts, compare_parts);
    GArray *runs = g_array_new(false, false, sizeof(Run));
    for (guint i = 0; i < parts->len; i++) {
        const Run *part = &g_array_index(parts, Run, i);
        if (part->job.pe_task.length > 0) {
            add_tasks(runs, part, parts->len - i, texts);
            break;
        }
        place_record(runs, part);
    }
    for (guint i = 0; i < runs->len; i++) {
        g_array_index(runs, Run, i).job.flags |= JOB_FOLDED;
        g_array_index(runs, Run, i).id = 0;
    }
    return runs;
}
