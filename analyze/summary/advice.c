#include "analyze/summary/advice.h"

/* A load of 8.03 is eight threads and a shell. */
#define LOAD_NOISE 0.05

/* Below this the work probably escaped the scheduler's accounts. */
#define LEAST_CREDIBLE_LOAD 0.02
#define SERIAL_LOAD_MIN 0.85
#define FEWER_CORES_MIN_RUNS 3

/* With fewer cores a job may run longer, so it needs room under its limit. */
#define FEWER_CORES_MAX_TIME_SHARE 0.8

/* Every task gets the same number of cores. */
static double cores_for(const WorkloadSummary *summary, double load)
{
    double tasks = fmax(summary->tasks, 1);
    return fmax(ceil((load - LOAD_NOISE) / tasks), 1) * tasks;
}

static bool has_known_layout(const WorkloadSummary *summary)
{
    return !(summary->nodes > 1) || summary->tasks >= summary->nodes;
}

/* Only for a steady load: most runs must be over their cores, and use half of the new number. */
static double more_cores(const WorkloadSummary *summary)
{
    double cores = cores_for(summary, summary->load_p90);
    bool is_steady = 2 * summary->counts.overloaded_jobs > summary->evidence.sampled_jobs
                     && 2 * summary->load_p20 >= summary->load_p90;
    return is_steady && cores > summary->workload.cores_req ? cores : NAN;
}

static double fewer_cores(const WorkloadSummary *summary)
{
    double cores = cores_for(summary, summary->load_high);
    bool is_serial = cores == 1 && summary->load_p50 >= SERIAL_LOAD_MIN;
    bool is_safe =
        summary->evidence.cpu_judged_jobs >= FEWER_CORES_MIN_RUNS
        && summary->load_p50 >= LEAST_CREDIBLE_LOAD && !(summary->nodes > 1)
        && !(summary->wall_max_s > FEWER_CORES_MAX_TIME_SHARE * summary->workload.wall_req_s);
    return (is_serial || is_safe) && cores < summary->workload.cores_req ? cores : NAN;
}

static void advise_cores(const WorkloadSummary *summary, Advice *advice)
{
    double cap = floor(summary->workload.queue->thresholds.max_cores);
    if (!summary->is_batch || !has_known_layout(summary)) {
        return;
    }
    advice->fewer_cores = summary->has_overloaded_namesake ? NAN : fewer_cores(summary);
    if (summary->counts.overloaded_jobs > 0) {
        advice->cores = more_cores(summary);
        advice->cores_reason = "load";
        double most_cores = summary->workload.queue->node_cores * fmax(summary->least_nodes, 1);
        if (advice->cores > most_cores) {
            advice->cores = most_cores > summary->workload.cores_req ? most_cores : NAN;
            advice->cores_reason = "node";
        }
    } else if (summary->counts.underloaded_jobs > 0) {
        advice->cores = advice->fewer_cores;
        advice->cores_reason = "fewer";
    }
    double cores = isnan(advice->cores) ? summary->workload.cores_req : advice->cores;
    if (cap > 0 && cores > cap) {
        advice->cores = cap != summary->workload.cores_req ? cap : NAN;
        advice->cores_reason = "cap";
    }
}

static double size_of(const SizeAdvice *size)
{
    return size->change != SIZE_KEEP ? (double)size->value : NAN;
}

/* The floor under a limit that the user chose; NAN if the limit is not below it. */
static double least_limit_s(const WorkloadSummary *summary)
{
    double least_s = summary->workload.queue->thresholds.min_limit_s;
    double asked_s = summary->workload.wall_req_s;
    bool applies =
        summary->is_batch && !summary->time_is_default && strcmp(summary->queue_kind, "test") != 0;
    return applies && asked_s > 0 && asked_s < least_s ? least_s : NAN;
}

bool advice_for(const WorkloadSummary *summary, Sizing *sizing, Advice *advice, GError **error)
{
    const Workload *workload = &summary->workload;
    advice->cores = NAN;
    advice->fewer_cores = NAN;
    advice->cores_reason = NULL;
    if (!sizing_advise(sizing, workload->id, &advice->sizes, error)) {
        return false;
    }
    advise_cores(summary, advice);
    /* A session, a chain of checkpointing jobs or a job that hangs would run to any limit. */
    bool stalls = 2 * summary->evidence.stalled_jobs > summary->timeout_jobs;
    if ((summary->is_session || summary->is_chain || stalls)
        && advice->sizes.time.change == SIZE_LARGER) {
        advice->sizes.time = (SizeAdvice){.change = SIZE_KEEP};
    }
    if (advice->cores < workload->cores_req && advice->sizes.time.change == SIZE_SMALLER) {
        advice->sizes.time = (SizeAdvice){.change = SIZE_KEEP};
    }
    if (advice->sizes.time.change == SIZE_SMALLER) {
        advice->fewer_cores = NAN;
    }
    advice->mem_bytes = size_of(&advice->sizes.memory);
    advice->wall_s = fmax(size_of(&advice->sizes.time), least_limit_s(summary));
    return true;
}
