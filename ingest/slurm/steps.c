#include "ingest/slurm/steps.h"

#include "ingest/slurm/step_nodes.h"
#include "ingest/slurm/verdict.h"

#include <stdlib.h>

/* A sum of peaks is as good as exact if one of them makes up this much of it. */
#define DOMINANT_SHARE 0.9
/* Steps with less CPU time than this may rightly have fallen between two samples. */
#define SAMPLED_CPU_MS (MINUTE_S * 1000)
#define SAMPLE_ROUNDING_MS 1000

typedef struct {
    int64_t bytes;
    PeakBasis basis;
    bool rounded;
} StepPeak;

/* Times are whole seconds, so a step that ends in the second in which another starts is taken to
 * come before it. */
typedef enum {
    EDGE_END,
    EDGE_INSTANT,
    EDGE_START,
} EdgeKind;

typedef struct {
    int64_t time;
    EdgeKind kind;
    double bytes;
} Edge;

static bool spans_job(const SlurmStep *step)
{
    return is_known(step->id) && step->id < 0;
}

static StepPeak step_peak(const SlurmStep *step)
{
    int64_t tasks = step->tasks > 0                      ? step->tasks
                    : spans_job(step) || step->cpus == 1 ? 1
                                                         : UNKNOWN;
    SlurmSize largest = step->largest_task_memory;
    SlurmSize size = step->total_memory;
    if (size.bytes <= 0 && tasks != 1) {
        size = step->mean_task_memory;
        size.bytes = slurm_product(size.bytes, tasks);
    }
    if (size.bytes <= 0) {
        size = largest.bytes > 0 ? largest : step->mean_task_memory;
        size.bytes = slurm_product(size.bytes, known_or(tasks, 1));
        if (!is_known(tasks) && size.bytes > 0) {
            return (StepPeak){size.bytes, PEAK_LOWER_BOUND, size.rounded};
        }
    }
    if (size.bytes <= 0) {
        return (StepPeak){0, PEAK_UNKNOWN, false};
    }
    bool exact = !size.rounded
                 && (tasks == 1 || (double)largest.bytes >= DOMINANT_SHARE * (double)size.bytes);
    return (StepPeak){MAX(size.bytes, largest.bytes), exact ? PEAK_TOTAL : PEAK_UPPER_BOUND,
                      size.rounded};
}

static int compare_edges(const void *left, const void *right)
{
    const Edge *a = left;
    const Edge *b = right;
    return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                              : (int)a->kind - (int)b->kind;
}

/* The most that the steps that srun launched held together. */
static int64_t concurrent_peak(const SlurmStep *steps, size_t count)
{
    g_autofree Edge *edges = g_new(Edge, 2 * count);
    size_t edge_count = 0;
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        double bytes = (double)step_peak(step).bytes;
        if (spans_job(step) || !is_known(step->start_time)) {
            continue;
        }
        int64_t end_time = known_or(step->end_time, INT64_MAX);
        if (end_time > step->start_time) {
            edges[edge_count++] = (Edge){step->start_time, EDGE_START, bytes};
            edges[edge_count++] = (Edge){end_time, EDGE_END, -bytes};
        } else {
            edges[edge_count++] = (Edge){step->start_time, EDGE_INSTANT, bytes};
        }
    }
    qsort(edges, edge_count, sizeof *edges, compare_edges);
    double held = 0;
    double most = 0;
    for (const Edge *edge = edges; edge < edges + edge_count; edge++) {
        most = MAX(most, held + edge->bytes);
        held += edge->kind != EDGE_INSTANT ? edge->bytes : 0;
    }
    return (int64_t)MIN(most, (double)(INT64_MAX / 4));
}

static void fold_memory(const SlurmStep *steps, size_t count, Job *job)
{
    int64_t spanning = 0;
    int64_t launched = 0;
    int64_t largest = 0;
    size_t launched_count = 0;
    bool timed = true;
    int64_t measured_cpu_ms = UNKNOWN;
    PeakBasis basis = PEAK_TOTAL;
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        StepPeak peak = step_peak(step);
        if (peak.basis == PEAK_UNKNOWN) {
            continue;
        }
        if (spans_job(step)) {
            spanning = slurm_sum(spanning, peak.bytes);
        } else {
            launched = MAX(launched, peak.bytes);
            launched_count++;
            timed &= is_known(step->start_time);
        }
        largest = MAX(largest, peak.bytes);
        measured_cpu_ms = slurm_sum(measured_cpu_ms, step->cpu_ms);
        basis = MIN(basis, peak.basis);
        job->flags |= peak.rounded ? JOB_SIZES_ROUNDED : 0;
    }
    if (largest == 0) {
        return;
    }
    if (launched_count > 1) {
        int64_t together = concurrent_peak(steps, count);
        launched = MAX(launched, together);
    }
    job->mem_peak_bytes = slurm_sum(spanning, launched);
    /* The steps that did most of the work were filtered out of the dump, or never reported. */
    bool partial = is_known(measured_cpu_ms) && job->cpu_ms > 2 * measured_cpu_ms + SAMPLED_CPU_MS;
    if (partial || (launched_count > 1 && !timed) || job->state == JOB_RUNNING) {
        basis = PEAK_LOWER_BOUND;
    } else if ((double)largest < DOMINANT_SHARE * (double)job->mem_peak_bytes) {
        basis = MIN(basis, PEAK_UPPER_BOUND);
    }
    job->peak_basis = basis;
}

static int compare_steps(const void *left, const void *right)
{
    const SlurmStep *a = left;
    const SlurmStep *b = right;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->end_time < b->end_time) - (a->end_time > b->end_time);
}

/* Of two records of a step it keeps the one that has ended. Returns the steps left. */
static size_t drop_repeats(SlurmStep *steps, size_t count)
{
    size_t ordered = 1;
    while (ordered < count && steps[ordered - 1].id < steps[ordered].id) {
        ordered++;
    }
    if (ordered >= count) {
        return count;
    }
    qsort(steps, count, sizeof *steps, compare_steps);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (!is_known(steps[i].id) || steps[i].id != steps[kept - 1].id) {
            steps[kept++] = steps[i];
        }
    }
    return kept;
}

/* Slurm 25.05 can leave a step's TotalCPU at 0, and then the job's lacks it too. */
static void fold_cpu(SlurmStep *steps, size_t count, Job *job)
{
    int64_t cpu_ms = UNKNOWN;
    bool corrected = false;
    for (SlurmStep *step = steps; step < steps + count; step++) {
        if (step->sampled_cpu_ms > 2 * MAX(step->cpu_ms, 0) + SAMPLE_ROUNDING_MS) {
            step->cpu_ms = step->sampled_cpu_ms;
            corrected = true;
        }
        cpu_ms = slurm_sum(cpu_ms, step->cpu_ms);
    }
    if (corrected || job->cpu_ms <= 0) {
        job->cpu_ms = MAX(job->cpu_ms, cpu_ms);
    }
}

/* Slurm reads 0 for any MIG slice. */
static void fold_gpus(const SlurmStep *steps, size_t count, Job *job)
{
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        job->gpu_use_pct = MAX(job->gpu_use_pct, step->gpu_use_pct);
        job->gpu_mem_peak_bytes = MAX(job->gpu_mem_peak_bytes, step->gpu_mem_bytes);
    }
    if ((job->flags & JOB_GPU_SLICE) != 0) {
        job->gpu_use_pct = job->gpu_mem_peak_bytes = UNKNOWN;
    } else if (job->gpus == 0 && job->gpu_mem_peak_bytes == 0) {
        job->gpu_mem_peak_bytes = UNKNOWN;
    }
    job->gpu_use_basis = is_known(job->gpu_use_pct) ? GPU_USE_PEAK : GPU_USE_UNKNOWN;
}

/* Without cgroups, OverMemoryKill cancels the step, and says no more. The extern step can be marked
 * OUT_OF_MEMORY with nothing killed, so it counts only in a job that failed. */
static bool was_killed_for_memory(const SlurmStep *step, const Job *job)
{
    if (step->state == JOB_OUT_OF_MEMORY) {
        return step->id != STEP_EXTERN || job->state == JOB_FAILED;
    }
    bool may_be_cause = job->state == JOB_FAILED
                        || (job->state == JOB_COMPLETED && step->exit_code == EXIT_SIGKILL
                            && step_peak(step).bytes > job->mem_req_bytes);
    return step->state == JOB_CANCELLED && may_be_cause && is_known(job->mem_req_bytes)
           && job->mem_peak_bytes > job->mem_req_bytes;
}

static void fold_outcome(const SlurmStep *steps, size_t count, Job *job)
{
    bool killed = false;
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        killed |= was_killed_for_memory(step, job);
        if (!spans_job(step) && is_known(step->exit_code)) {
            verdict_add_step(step->exit_code, job);
        }
    }
    if (killed && job->state == JOB_FAILED) {
        job->state = JOB_OUT_OF_MEMORY;
        job->cause = CAUSE_UNKNOWN;
    } else if (killed && job->state != JOB_OUT_OF_MEMORY) {
        job->flags |= JOB_HIT_MEM_LIMIT;
        job->cause = job->state == JOB_COMPLETED ? CAUSE_STEP_OUT_OF_MEMORY : job->cause;
    }
}

void steps_fold(SlurmStep *steps, size_t count, Text hosts, Job *job)
{
    count = drop_repeats(steps, count);
    for (const SlurmStep *step = steps; step < steps + count; step++) {
        job->io_bytes = slurm_sum(job->io_bytes, step->io_bytes);
        job->tasks = step->tasks > 0 ? MAX(job->tasks, step->tasks) : job->tasks;
        job->flags |= step->id == STEP_INTERACTIVE ? JOB_INTERACTIVE : 0;
    }
    fold_cpu(steps, count, job);
    fold_memory(steps, count, job);
    fold_gpus(steps, count, job);
    fold_outcome(steps, count, job);
    if (job->nodes > 1 && job_state_is_final(job->state)) {
        step_nodes_fold(steps, count, hosts, job);
    }

    /* Zero is also what -X prints, and a site that gathers nothing. A running job's total leaves
     * out the steps that have not ended. */
    if ((job->cpu_ms == 0 && !is_known(job->mem_peak_bytes)) || job->state == JOB_RUNNING) {
        job->cpu_ms = UNKNOWN;
    }
}
