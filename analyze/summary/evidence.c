#include "analyze/summary/evidence.h"

#include "analyze/rules/rulebook.h"

/* Sampling loses a little CPU time: one thread on each pair of hyperthreads reads just under half.
 */
#define LOAD_SLACK 1.1
#define THREADS_PER_CORE 2

/* A job that fills this much of a request of this size took its cores for their memory. */
#define FILLED_SHARE 0.7
#define FILLED_CORE_BYTES (1.5 * GIB)

/* How long after a kill a chain's next job may be submitted, and how far their times may overlap.
 */
#define CHAIN_GAP_S (10.0 * MINUTE_S)
#define CHAIN_OVERLAP_S 60

static bool is_overloaded(const Thresholds *thresholds, const Run *run)
{
    double load = run_load(run);
    return load > run->cores * thresholds->overload_ratio
           && load > run->cores + thresholds->overload_margin_cores && run->cores > 0
           && !(run->flags & JOB_EXCLUSIVE);
}

/* Asking for less would free nothing. */
static bool has_whole_nodes(const Workload *workload, const Run *run)
{
    return (run->flags & JOB_EXCLUSIVE) || run->cores > workload->cores_req * THREADS_PER_CORE;
}

/* Ranks on other nodes that the scheduler did not start are missing from its accounts. */
static bool may_hide_ranks(const Workload *workload, const Run *run)
{
    if (isnan(run->nodes)) {
        return run->context->pe != NULL
               && name_is_listed(workload->queue->thresholds.distributed_pes, run->context->pe);
    }
    return run->nodes > 1 && !(run_load(run) > run->cores / run->nodes * LOAD_SLACK);
}

static bool may_use_gpus(const Workload *workload)
{
    return workload->gpus > 0
           || (isnan(workload->gpus) && strcmp(workload->queue->kind, "gpu") == 0);
}

static bool low_load_counts(const Workload *workload, const Run *run)
{
    return run->state == JOB_COMPLETED && !(run->flags & JOB_WALL_DERIVED)
           && !has_whole_nodes(workload, run) && !may_use_gpus(workload)
           && !may_hide_ranks(workload, run);
}

static bool took_cores_for_memory(const Workload *workload, double peak_bytes)
{
    const Thresholds *thresholds = &workload->queue->thresholds;
    double core_bytes = peak_bytes / workload->cores_req;
    return core_bytes >= thresholds->mem_per_core_bytes * thresholds->underload_ratio
           || (core_bytes >= FILLED_CORE_BYTES
               && peak_bytes >= FILLED_SHARE * workload->mem_req_bytes);
}

static bool is_underloaded(const Workload *workload, const Series *loads)
{
    const Queue *queue = workload->queue;
    double peak_bytes = 0;
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        if (run->peak_basis != PEAK_VIRTUAL && run->mem_peak_bytes > peak_bytes) {
            peak_bytes = run->mem_peak_bytes;
        }
    }
    return workload->cores_req >= queue->thresholds.underload_min_cores
           && !(workload->cores_req <= queue->fewest_cores)
           && high_load(loads) * LOAD_SLACK
                  < workload->cores_req * queue->thresholds.underload_ratio
           && !took_cores_for_memory(workload, peak_bytes);
}

static void weigh_load(Evidence *evidence, const Workload *workload, const Series *loads)
{
    g_auto(Series) overloads = {0};
    bool underloaded = is_underloaded(workload, loads);
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        double load = run_load(run);
        double hours = (double)run->wall_s / HOUR_S;
        if (!run_is_sampled(workload, run) || isnan(load)) {
            continue;
        }
        evidence->sampled_jobs++;
        evidence->sampled_core_hours += run_core_hours(run);
        if (is_overloaded(&workload->queue->thresholds, run)) {
            series_add(&overloads, load);
            evidence->excess_core_hours += (load - run->cores) * hours;
        }
        if (low_load_counts(workload, run)) {
            evidence->cpu_judged_core_hours += run_core_hours(run);
            if (underloaded && load <= high_load(loads)) {
                evidence->underloaded_jobs++;
                evidence->underloaded_load += load;
                evidence->underloaded_core_hours += (workload->cores_req - load) * hours;
            }
        }
    }
    series_sort(&overloads);
    evidence->overloaded_jobs = (double)overloads.count;
    evidence->overloaded_load = series_quantile(&overloads, 0.5);
    evidence->underloaded_load = evidence->underloaded_jobs > 0
                                     ? evidence->underloaded_load / evidence->underloaded_jobs
                                     : NAN;
}

/* What it certainly held. Under cgroups a peak includes page cache, which cannot be more than what
 * the job read and wrote. */
static double least_peak_bytes(const Workload *workload, const Run *run)
{
    if ((run->peak_basis != PEAK_TOTAL && run->peak_basis != PEAK_LOWER_BOUND)
        || (run->flags & (JOB_SIZES_ROUNDED | JOB_MEM_DEFAULT | JOB_EXCLUSIVE))) {
        return NAN;
    }
    bool may_hold_cache = run->io_bytes > 0 && strcmp(workload->scheduler, "sge") != 0;
    return run->mem_peak_bytes - (may_hold_cache ? run->io_bytes : 0);
}

/* What it can have held: each of an unknown number of tasks may be as large as the largest. */
static double most_peak_bytes(const Run *run)
{
    return run->mem_peak_bytes * (run->peak_basis == PEAK_LOWER_BOUND ? run->cores : 1);
}

static double lost_core_hours(const Run *run, JobState killed)
{
    double earlier = fmax((double)run->cores * run->lost_wall_s / HOUR_S, 0);
    return earlier + (run->state == killed ? run_core_hours(run) : 0);
}

static void weigh_memory(Evidence *evidence, const Workload *workload, const Run *run)
{
    double asked_bytes = workload->mem_req_bytes;
    double hours = (double)run->wall_s / HOUR_S;
    evidence->mem_needed_bytes = fmax(evidence->mem_needed_bytes, most_peak_bytes(run));
    if (run->state == JOB_OUT_OF_MEMORY || (run->flags & JOB_HIT_MEM_LIMIT)) {
        evidence->mem_killed_jobs++;
        evidence->mem_killed_core_hours += lost_core_hours(run, JOB_OUT_OF_MEMORY);
        evidence->mem_needed_bytes = fmax(evidence->mem_needed_bytes, asked_bytes);
        return;
    }
    if (!run_is_sampled(workload, run) || !(asked_bytes > 0)) {
        return;
    }
    if (least_peak_bytes(workload, run)
        > asked_bytes * workload->queue->thresholds.mem_exceeded_ratio) {
        evidence->mem_exceeded_jobs++;
        evidence->mem_exceeded_gib_hours += (run->mem_peak_bytes - asked_bytes) / GIB * hours;
    }
    bool may_hide_memory = !(run->nodes <= 1) && may_hide_ranks(workload, run);
    if (run->state == JOB_COMPLETED && most_peak_bytes(run) > 0 && !has_whole_nodes(workload, run)
        && !may_hide_memory) {
        evidence->mem_judged_jobs++;
        evidence->mem_judged_gib_hours += asked_bytes / GIB * hours;
    }
}

static void weigh_time(Evidence *evidence, const Thresholds *thresholds, const Run *run)
{
    if (run->state == JOB_TIMEOUT || (run->flags & JOB_HIT_TIME_LIMIT)) {
        evidence->time_killed_jobs++;
        evidence->time_killed_core_hours += lost_core_hours(run, JOB_TIMEOUT);
    }
    if (run->state == JOB_FAILED) {
        evidence->failed_core_hours += run_core_hours(run);
    }
    if (run->state == JOB_COMPLETED) {
        evidence->completed_core_hours += run_core_hours(run);
        if (run->wall_s < thresholds->short_s) {
            evidence->short_jobs++;
            evidence->very_short_jobs += run->wall_s < thresholds->very_short_s;
            evidence->short_wall_s += run->wall_s;
        }
    }
}

static void weigh_gpus(Evidence *evidence, const Workload *workload, const Run *run)
{
    if (workload->gpus > 0 && run->gpu_use_pct >= 0 && run_is_sampled(workload, run)
        && (run->state == JOB_COMPLETED || run->state == JOB_TIMEOUT)
        && !(run->flags & JOB_EXCLUSIVE)) {
        double gpu_hours = workload->gpus * run->wall_s / HOUR_S;
        evidence->gpu_judged_hours += gpu_hours;
        if (run->gpu_use_pct <= workload->queue->thresholds.gpu_idle_pct) {
            evidence->gpu_idle_jobs++;
            evidence->gpu_idle_hours += gpu_hours;
        }
    }
}

static int by_workdir_and_start(gconstpointer left, gconstpointer right)
{
    const Run *a = *(const Run *const *)left;
    const Run *b = *(const Run *const *)right;
    if (a->workdir != b->workdir) {
        return a->workdir < b->workdir ? -1 : 1;
    }
    return (a->start_time > b->start_time) - (a->start_time < b->start_time);
}

static bool takes_over(const Run *next, const Run *killed)
{
    bool is_other_task = next->number == killed->number && next->task != killed->task;
    return next->workdir == killed->workdir && !is_other_task
           && next->start_time >= killed->end_time - CHAIN_OVERLAP_S
           && fmin(next->submit_time, next->start_time) <= killed->end_time + CHAIN_GAP_S;
}

static double count_chained(const Workload *workload)
{
    g_autoptr(GPtrArray) started = g_ptr_array_new();
    for (Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        if (!isnan(run->start_time)) {
            g_ptr_array_add(started, run);
        }
    }
    g_ptr_array_sort(started, by_workdir_and_start);
    double chained = 0;
    for (unsigned i = 1; i < started->len; i++) {
        const Run *before = g_ptr_array_index(started, i - 1);
        chained += before->state == JOB_TIMEOUT && takes_over(started->pdata[i], before);
    }
    return chained;
}

Evidence evidence_gather(const Workload *workload, const Series *loads)
{
    Evidence evidence = {.mem_needed_bytes = NAN};
    weigh_load(&evidence, workload, loads);
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        weigh_memory(&evidence, workload, run);
        weigh_time(&evidence, &workload->queue->thresholds, run);
        weigh_gpus(&evidence, workload, run);
    }
    evidence.short_wall_s =
        evidence.short_jobs > 0 ? evidence.short_wall_s / evidence.short_jobs : NAN;
    evidence.chained_jobs = evidence.time_killed_jobs > 0 ? count_chained(workload) : 0;
    return evidence;
}
