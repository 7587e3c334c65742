#include "analyze/summary/standard_counts.h"

/* A job that fills this much of a request of this size took its cores for their memory. */
#define FILLED_SHARE 0.7
#define FILLED_CORE_BYTES (1.5 * GIB)

static bool is_overloaded(const Thresholds *thresholds, const Run *run, Use cores)
{
    return use_is_sampled(cores) && cores.granted > 0 && !(run->flags & JOB_EXCLUSIVE)
           && cores.least > cores.granted * thresholds->overload_ratio
           && cores.least > cores.granted + thresholds->overload_margin_cores;
}

static bool exceeds_memory(const Thresholds *thresholds, const Run *run, Use memory)
{
    return use_is_sampled(memory) && !memory.was_killed && memory.granted > 0
           && !(run->flags & (JOB_MEM_DEFAULT | JOB_EXCLUSIVE))
           && memory.least > memory.granted * thresholds->mem_exceeded_ratio;
}

void standard_counts_add(StandardCounts *counts, Series *overloads, const Thresholds *thresholds,
                         const Run *run, const Measure *measure)
{
    if (is_overloaded(thresholds, run, measure->cores)) {
        series_add(overloads, measure->cores.least);
        counts->excess_core_hours += (measure->cores.least - run->cores) * run_hours(run);
    }
    if (exceeds_memory(thresholds, run, measure->memory)) {
        counts->mem_exceeded_jobs++;
        counts->mem_exceeded_gib_hours +=
            (run->mem_peak_bytes - measure->memory.granted) / GIB * run_hours(run);
    }
    if (run->state == JOB_COMPLETED && run->wall_s < thresholds->short_s) {
        counts->short_jobs++;
        counts->very_short_jobs += run->wall_s < thresholds->very_short_s;
        counts->short_wall_s += run->wall_s;
    }
    if (gpus_are_judged(run, measure->gpus) && run->gpu_use_pct <= thresholds->gpu_idle_pct) {
        counts->gpu_idle_jobs++;
        counts->gpu_idle_hours += measure->gpus.granted * run_hours(run);
    }
}

static bool took_cores_for_memory(const Workload *workload, double peak_bytes)
{
    const Thresholds *thresholds = &workload->queue->thresholds;
    double core_bytes = peak_bytes / workload->cores_req;
    return core_bytes >= thresholds->mem_per_core_bytes * thresholds->underload_ratio
           || (core_bytes >= FILLED_CORE_BYTES
               && peak_bytes >= FILLED_SHARE * workload->mem_req_bytes);
}

static bool is_underloaded(const Workload *workload, const Evidence *evidence, double high_load)
{
    const Queue *queue = workload->queue;
    return workload->cores_req >= queue->thresholds.underload_min_cores
           && !(workload->cores_req <= queue->fewest_cores)
           && high_load * LOAD_SLACK < workload->cores_req * queue->thresholds.underload_ratio
           && !took_cores_for_memory(workload, evidence->mem_resident_max_bytes);
}

static void count_underloaded(StandardCounts *counts, const Workload *workload, double high_load)
{
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        RunFacts facts = run_facts(workload, run);
        RunSetting setting = run_setting(workload, run);
        Use cores = measure_cores(&facts, &setting);
        if (use_is_judged(cores) && cores.most <= high_load) {
            counts->underloaded_jobs++;
            counts->underloaded_load += cores.most;
            counts->underloaded_core_hours += (workload->cores_req - cores.most) * run_hours(run);
        }
    }
}

static double mean(double sum, double count)
{
    return count > 0 ? sum / count : NAN;
}

void standard_counts_finish(StandardCounts *counts, Series *overloads, const Workload *workload,
                            const Evidence *evidence, double high_load)
{
    if (is_underloaded(workload, evidence, high_load)) {
        count_underloaded(counts, workload, high_load);
    }
    series_sort(overloads);
    counts->overloaded_jobs = (double)overloads->count;
    counts->overloaded_load = series_quantile(overloads, 0.5);
    counts->underloaded_load = mean(counts->underloaded_load, counts->underloaded_jobs);
    counts->short_wall_s = mean(counts->short_wall_s, counts->short_jobs);
}
