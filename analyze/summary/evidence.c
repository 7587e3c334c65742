#include "analyze/summary/evidence.h"

/* How long after a kill a chain's next job may be submitted, and how far their times may overlap.
 */
#define CHAIN_GAP_S (10.0 * MINUTE_S)
#define CHAIN_OVERLAP_S 60

static void weigh_cores(Evidence *evidence, const Run *run, Use cores)
{
    if (use_is_sampled(cores)) {
        evidence->sampled_jobs++;
        evidence->sampled_core_hours += run_core_hours(run);
    }
    if (use_is_judged(cores)) {
        evidence->cpu_judged_jobs++;
        evidence->cpu_judged_core_hours += run_core_hours(run);
    }
}

static void weigh_memory(Evidence *evidence, const Run *run, Use memory)
{
    evidence->mem_needed_bytes = fmax(evidence->mem_needed_bytes, memory.most);
    if (run->peak_basis != PEAK_VIRTUAL) {
        evidence->mem_resident_max_bytes =
            fmax(evidence->mem_resident_max_bytes, run->mem_peak_bytes);
    }
    if (memory.was_killed) {
        evidence->mem_needed_bytes = fmax(evidence->mem_needed_bytes, memory.granted);
        if (!run->is_on_bad_node) {
            evidence->mem_killed_jobs++;
            evidence->mem_killed_core_hours += run_lost_core_hours(run, JOB_OUT_OF_MEMORY);
        }
    } else if (memory.granted > 0 && use_is_judged(memory)) {
        evidence->mem_judged_jobs++;
        evidence->mem_judged_gib_hours += memory.granted / GIB * run_hours(run);
    }
}

static void weigh_ending(Evidence *evidence, const Run *run, Use time)
{
    if (time.was_killed && !run->is_on_bad_node) {
        evidence->time_killed_jobs++;
        evidence->time_killed_core_hours += run_lost_core_hours(run, JOB_TIMEOUT);
    }
    if (run->state == JOB_FAILED && !run->is_on_bad_node) {
        evidence->failed_core_hours += run_core_hours(run);
    }
    if (run->state == JOB_COMPLETED) {
        evidence->completed_core_hours += run_core_hours(run);
    }
}

void evidence_add(Evidence *evidence, const Run *run, const Measure *measure)
{
    weigh_cores(evidence, run, measure->cores);
    weigh_memory(evidence, run, measure->memory);
    weigh_ending(evidence, run, measure->time);
    evidence->stalled_jobs += measure_shows_stall(measure, run->state);
    if (gpus_are_judged(run, measure->gpus)) {
        evidence->gpu_judged_hours += measure->gpus.granted * run_hours(run);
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

double evidence_count_chained(const Workload *workload)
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
