/* From the measure of a run to what it shows of its needs. */
#include "analyze/sizing/sized_runs.h"

/* Use this far past the request is more than a sampler's or a killer's delay. */
#define OVERRUN_RATIO 1.1

/* Schedulers sample twice a minute, so a run this long has been seen at work. */
#define ROUGH_PEAK_S 60

#define LARGEST_USE 1e18

static int64_t amount_of(double use)
{
    return use >= 0 ? (int64_t)MIN(MAX(use, 1), LARGEST_USE) : 0;
}

static bool is_well_past(double use, double request)
{
    return request > 0 && use > OVERRUN_RATIO * request;
}

static RunNeed need_of(Use use)
{
    bool is_whole = !isnan(use.used);
    RunNeed need = {
        .use = amount_of(is_whole ? use.used : use.least),
        .is_whole = is_whole,
        .is_trusted = use_is_trusted(use),
        .was_killed = use.was_killed,
    };
    if (use.was_killed && use.granted > 0) {
        need.use = amount_of(is_well_past(use.least, use.granted) ? use.least : use.granted);
        need.is_whole = true;
    }
    return need;
}

static void measure_peak(SizedRun *run, const RunFacts *facts, const RunSetting *setting)
{
    RunNeed *need = &run->needs[NEED_MEMORY];
    Use use = measure_memory(facts, setting);
    if (is_well_past(use.used, use.granted) && !use.was_killed) {
        /* Whether the cluster kills for memory is asked only when advice comes to depend on it. */
        RunSetting strict = *setting;
        strict.kills_for_memory = true;
        Use if_strict = measure_memory(facts, &strict);
        run->may_share_pages = if_strict.used < use.used;
        if (use.doubts & DOUBT_SHARED_PAGES) {
            use.used = if_strict.used;
        }
    }
    *need = need_of(use);
    need->overran = !use.was_killed && is_well_past(use.least, use.granted);
    run->has_rough_peak = use.doubts == DOUBT_TOO_SHORT && need->is_whole && !use.was_killed
                          && facts->wall_s >= ROUGH_PEAK_S;
}

void sized_run_measure(SizedRun *run, const RunFacts *facts, const RunSetting *setting)
{
    /* Where one record covers several starts, its request is that of the last, which sufficed. */
    bool restarts = scheduler_traits(facts->scheduler)->restarts_in_place;
    uint64_t earlier_kills = restarts ? facts->flags & (JOB_HIT_MEM_LIMIT | JOB_HIT_TIME_LIMIT) : 0;
    RunFacts last_start = *facts;
    last_start.flags &= ~earlier_kills;

    measure_peak(run, &last_start, setting);
    run->needs[NEED_TIME] = need_of(measure_time(&last_start, setting));
    if (earlier_kills & JOB_HIT_MEM_LIMIT) {
        run->needs[NEED_MEMORY].overran = true;
        run->may_share_pages = false;
    }
    run->needs[NEED_TIME].overran = (earlier_kills & JOB_HIT_TIME_LIMIT) != 0;

    Use cores = measure_cores(facts, setting);
    run->keeps_cores_busy =
        2 * cores.least >= facts->cores_req && !(cores.doubts & DOUBT_TOO_SHORT);
    run->leaves_cores_idle =
        use_is_judged(cores) && facts->cores_req > 1 && 2 * cores.most < facts->cores_req;
    run->can_retry = (restarts || (facts->flags & (JOB_NEXTFLOW | JOB_SNAKEMAKE)))
                     && !(facts->nodes > 1) && !setting->pe_spans_nodes;
    run->wall_s = facts->wall_s > 0 ? facts->wall_s : 0;
    run->cores = cores.granted > 0 ? cores.granted : 0;
    run->nodes = facts->nodes > 0 ? facts->nodes : 0;
}
