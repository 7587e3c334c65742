#include "core/measure.h"

#define THREADS_PER_CORE 2

/* A job that is quiet for less may only be waiting for a download or a licence. */
#define SHORTEST_STALL_S (30 * MINUTE_S)

/* A load this many times both the grant and that of every like run is a fault of the accounts. */
#define IMPLAUSIBLE_RATIO 4

/* With fewer runs than this, none of a workload's loads is called an outlier. With more, one run
 * in OUTLIER_RARITY may be, and at least one. */
#define OUTLIER_MIN_RUNS 4
#define OUTLIER_RARITY 50

/* Up to this many times its request, an overrun is likelier than pages counted twice. */
#define CREDIBLE_OVERRUN_RATIO 2

#define NEGLIGIBLE_CORE_LOAD 0.05
#define NEGLIGIBLE_JOB_LOAD 0.5
#define NEGLIGIBLE_GPU_USE 0.01

static unsigned doubt_if(bool holds, Doubt doubt)
{
    return holds ? doubt : 0;
}

static double granted_cores(const RunFacts *run)
{
    if (run->flags & JOB_NO_SLOT) {
        return 0;
    }
    return isnan(run->cores) ? run->cores_req : run->cores;
}

static double load_of(const RunFacts *run)
{
    return run->wall_s > 0 ? run->cpu_s / run->wall_s : NAN;
}

/* Asking for less would free nothing. */
static bool has_whole_nodes(const RunFacts *run)
{
    return (run->flags & JOB_EXCLUSIVE) || run->cores > run->cores_req * THREADS_PER_CORE;
}

/* Ranks on other nodes that the scheduler did not start are missing from its accounts. */
static bool may_hide_ranks(const RunFacts *run, const RunSetting *setting)
{
    if (run->flags & (JOB_NODES_MEASURED | JOB_RANKS_COUNTED)) {
        return false;
    }
    if (isnan(run->nodes)) {
        return setting->pe_spans_nodes;
    }
    return run->nodes > 1 && !(load_of(run) > granted_cores(run) / run->nodes * LOAD_SLACK);
}

static double granted_gpus(const RunFacts *run, const RunSetting *setting)
{
    bool may_be_uncounted = (run->flags & (JOB_GPU_SHARED | JOB_GPUS_ASKED))
                            || (setting->in_gpu_queue && !setting->counts_gpus);
    return run->gpus == 0 && may_be_uncounted ? NAN : run->gpus;
}

static bool may_use_gpus(const RunFacts *run, const RunSetting *setting)
{
    double gpus = granted_gpus(run, setting);
    return gpus > 0 || (run->flags & (JOB_GPU_SHARED | JOB_GPUS_ASKED))
           || (isnan(gpus) && setting->in_gpu_queue);
}

/* Those that bear on every resource alike. */
static unsigned doubts_of_run(const RunFacts *run, const RunSetting *setting)
{
    return doubt_if(setting->is_on_bad_node, DOUBT_BAD_NODE)
           | doubt_if(run->state != JOB_COMPLETED && run->state != JOB_STATE_UNKNOWN,
                      DOUBT_UNFINISHED)
           | doubt_if(run->state == JOB_STATE_UNKNOWN, DOUBT_END_UNKNOWN)
           | doubt_if(setting->is_session || (run->flags & (JOB_INTERACTIVE | JOB_NO_SLOT)),
                      DOUBT_SESSION);
}

static unsigned doubts_of_samples(const RunFacts *run, const RunSetting *setting)
{
    return doubts_of_run(run, setting)
           | doubt_if(!(run->wall_s > 0 && run->wall_s >= setting->sampled_s), DOUBT_TOO_SHORT);
}

static Use unmeasured(Use use, Doubt doubt)
{
    use.used = use.least = use.most = NAN;
    use.doubts |= doubt;
    return use;
}

double measure_peer_load(const double *loads, size_t count)
{
    return count >= OUTLIER_MIN_RUNS ? loads[count - 1 - MAX(count / OUTLIER_RARITY, 1)] : 0;
}

Use measure_cores(const RunFacts *run, const RunSetting *setting)
{
    double load = load_of(run);
    Use use = {
        .granted = granted_cores(run),
        .used = load,
        .least = load,
        .most = load,
        .doubts = doubts_of_samples(run, setting)
                  | doubt_if(run->flags & JOB_WALL_DERIVED, DOUBT_WALL_DERIVED)
                  | doubt_if(may_hide_ranks(run, setting), DOUBT_HIDDEN_RANKS)
                  | doubt_if(has_whole_nodes(run), DOUBT_WHOLE_NODE)
                  | doubt_if(may_use_gpus(run, setting), DOUBT_GPU_JOB),
    };
    if (!(load >= 0)) {
        return unmeasured(use, DOUBT_NOT_RECORDED);
    }
    if (setting->peer_load > 0 && load > IMPLAUSIBLE_RATIO * setting->peer_load
        && load > IMPLAUSIBLE_RATIO * use.granted) {
        return unmeasured(use, DOUBT_IMPLAUSIBLE);
    }
    return use;
}

/* Under cgroups a peak includes page cache, which cannot be more than what the job read and wrote.
 * Address space, and peaks that need not have coincided, prove nothing. */
static double least_memory_bytes(const RunFacts *run)
{
    if ((run->peak_basis != PEAK_TOTAL && run->peak_basis != PEAK_LOWER_BOUND)
        || (run->flags & JOB_SIZES_ROUNDED)) {
        return 0;
    }
    bool may_hold_cache =
        run->io_bytes > 0 && scheduler_traits(run->scheduler)->peak_holds_page_cache;
    return may_hold_cache ? MAX(run->mem_peak_bytes - run->io_bytes, 0) : run->mem_peak_bytes;
}

/* A peak adds up processes, and so counts the pages that they share once for each: 16 workers
 * forked from one of 19 GiB read as 300 GiB. A job that outlived its limit cannot have held that.
 */
static Use allow_for_shared_pages(Use use, const RunFacts *run, const RunSetting *setting)
{
    double processes = fmax(granted_cores(run), floor(load_of(run)));
    double unshared_bytes = use.least / processes;
    if (!(use.used > use.granted && processes > 1) || unshared_bytes > use.granted) {
        return use;
    }
    if (setting->kills_for_memory || use.was_killed) {
        use.used = use.most = use.granted;
        use.least = unshared_bytes;
    } else if (use.least > CREDIBLE_OVERRUN_RATIO * use.granted) {
        use.least = unshared_bytes;
        use.doubts |= DOUBT_SHARED_PAGES;
    }
    return use;
}

Use measure_memory(const RunFacts *run, const RunSetting *setting)
{
    Use use = {
        .granted = run->flags & JOB_NO_SLOT ? 0 : run->mem_req_bytes,
        .used = run->mem_peak_bytes,
        .least = least_memory_bytes(run),
        .most = run->mem_peak_bytes,
        .was_killed = run->state == JOB_OUT_OF_MEMORY || (run->flags & JOB_HIT_MEM_LIMIT),
        .doubts = doubts_of_samples(run, setting)
                  | doubt_if(may_hide_ranks(run, setting), DOUBT_HIDDEN_RANKS)
                  | doubt_if(has_whole_nodes(run), DOUBT_WHOLE_NODE)
                  | doubt_if(run->caps_address_space && run->peak_basis != PEAK_VIRTUAL,
                             DOUBT_RESIDENT_ONLY),
    };
    if (!(run->mem_peak_bytes > 0) || run->peak_basis == PEAK_UNKNOWN) {
        return unmeasured(use, DOUBT_NOT_RECORDED);
    }
    if (run->peak_basis == PEAK_LOWER_BOUND) {
        /* Each core may have run a task as large as the largest. */
        use.most *= granted_cores(run);
        use.doubts |= DOUBT_ONE_TASK;
    }
    if (use.granted > 0) {
        use = allow_for_shared_pages(use, run, setting);
    }
    if (use.doubts & DOUBT_ONE_TASK) {
        use.used = NAN;
    }
    /* Samples miss the spike that a job is killed for. */
    if (use.was_killed && use.granted > 0) {
        use.used = fmax(use.used, use.granted);
        use.most = fmax(use.most, use.granted);
        use.doubts &= ~DOUBTS_OF_RECORD;
    }
    return use;
}

Use measure_time(const RunFacts *run, const RunSetting *setting)
{
    Use use = {
        .granted = run->wall_req_s,
        .used = run->wall_s,
        .least = run->flags & JOB_WALL_DERIVED ? 0 : run->wall_s,
        .most = run->wall_s,
        .was_killed = run->state == JOB_TIMEOUT || (run->flags & JOB_HIT_TIME_LIMIT),
        .doubts = doubts_of_run(run, setting),
    };
    return run->wall_s >= 0 ? use : unmeasured(use, DOUBT_NOT_RECORDED);
}

/* A scheduler that cannot read a GPU records 0. Jobstats and the snapshots record nothing. */
static bool zero_means_idle(const RunFacts *run, const RunSetting *setting)
{
    return setting->gpu_type_is_read || run->gpu_use_basis >= GPU_USE_SAMPLED;
}

/* Only the first node's are seen where the scheduler did not start the work on the others. */
static bool may_hide_gpus(const RunFacts *run, const RunSetting *setting, double busy)
{
    if (isnan(run->nodes)) {
        return setting->pe_spans_nodes;
    }
    return run->gpu_use_basis <= GPU_USE_PEAK && (run->flags & JOB_NO_STEPS_LAUNCHED)
           && run->nodes > 1 && busy <= run->gpus / run->nodes;
}

Use measure_gpus(const RunFacts *run, const RunSetting *setting)
{
    double gpus = granted_gpus(run, setting);
    bool is_peak = run->gpu_use_basis <= GPU_USE_PEAK;
    double busy = run->gpu_use_pct / 100 > gpus ? gpus : run->gpu_use_pct / 100;
    Use use = {
        .granted = gpus,
        .used = busy,
        .least = is_peak ? 0 : busy,
        .most = busy,
        .doubts = doubts_of_samples(run, setting)
                  | doubt_if(run->flags & JOB_EXCLUSIVE, DOUBT_WHOLE_NODE)
                  | doubt_if(may_hide_gpus(run, setting, busy), DOUBT_HIDDEN_RANKS)
                  | doubt_if(is_peak && gpus > 1 && !setting->sums_gpus, DOUBT_LAST_GPU),
    };
    if (run->flags & (JOB_GPU_SLICE | JOB_GPU_SHARED)) {
        return unmeasured(use, DOUBT_GPU_SLICE);
    }
    if (!(gpus > 0 && busy >= 0)) {
        return unmeasured(use, DOUBT_NOT_RECORDED);
    }
    return busy > 0 || zero_means_idle(run, setting) ? use : unmeasured(use, DOUBT_GPU_UNREAD);
}

Measure measure_run(const RunFacts *run, const RunSetting *setting)
{
    return (Measure){measure_cores(run, setting), measure_memory(run, setting),
                     measure_time(run, setting), measure_gpus(run, setting)};
}

bool load_is_negligible(double load, double cores)
{
    return load < fmin(NEGLIGIBLE_CORE_LOAD * cores, NEGLIGIBLE_JOB_LOAD);
}

bool measure_shows_stall(const Measure *measure, JobState state)
{
    Use cores = measure->cores;
    if (state != JOB_TIMEOUT || !(measure->time.least >= SHORTEST_STALL_S)
        || (cores.doubts & (DOUBT_TOO_SHORT | DOUBT_WALL_DERIVED))
        || measure->gpus.least > NEGLIGIBLE_GPU_USE) {
        return false;
    }
    /* A small part of one core can keep a GPU busy. */
    bool may_feed_gpu =
        (cores.doubts & DOUBT_GPU_JOB) && !(measure->gpus.most <= NEGLIGIBLE_GPU_USE);
    return load_is_negligible(cores.most, may_feed_gpu ? 1 : cores.granted);
}

RunFacts run_facts_of_job(const Job *job)
{
    return (RunFacts){
        .scheduler = job->scheduler,
        .state = job->state,
        .flags = job->flags,
        .cores_req = figure_of(known_or(job->cores_req, job->cores)),
        .cores = figure_of(job->cores),
        .nodes = figure_of(job->nodes),
        .wall_req_s = figure_of(job->wall_req_s),
        .wall_s = figure_of(job->wall_s),
        .cpu_s = figure_of(job->cpu_ms) / 1000,
        .mem_req_bytes = figure_of(job->mem_req_bytes),
        .mem_peak_bytes = figure_of(job->mem_peak_bytes),
        .peak_basis = job->peak_basis,
        .io_bytes = figure_of(job->io_bytes),
        .gpus = figure_of(job->gpus),
        .gpu_use_pct = figure_of(job->gpu_use_pct),
        .gpu_use_basis = job->gpu_use_basis,
        .caps_address_space = mem_resource_caps_address_space(job->mem_resource),
    };
}

const char *doubt_name(unsigned doubts)
{
    static const char *const names[DOUBT_COUNT] = {
        "not-recorded", "implausible",   "one-task",   "gpu-slice",  "gpu-unread",
        "bad-node",     "too-short",     "session",    "unfinished", "end-unknown",
        "wall-derived", "hidden-ranks",  "whole-node", "gpu-job",    "shared-pages",
        "last-gpu",     "resident-only",
    };
    return doubts != 0 ? names[g_bit_nth_lsf(doubts, -1)] : NULL;
}

bool mem_resource_caps_address_space(Text resource)
{
    return text_is(resource, "h_vmem") || text_is(resource, "s_vmem") || text_is(resource, "h_data")
           || text_is(resource, "s_data");
}
