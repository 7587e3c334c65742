#include "analyze/sizing/method.h"

#include "analyze/sizing/first_try.h"

/* The margin shrinks towards this as days of evidence add up. */
#define LEAST_MARGIN 1.15
#define FEWEST_MARGIN_DAYS 3

#define STEADY_SPREAD 2     /* a steady workload's highest use, over its median */
#define RELATIVE_REACH 4    /* a run of the same name that needed more than this is other work */
#define RUNS_PER_MISHAP 100 /* rarer kills do not justify a larger request for every job */
#define HALVED_USE_RATIO 4  /* a request this many times its highest use can be halved */
#define LONG_PROOF_RATIO 3  /* times the days that the cluster asks for */
#define UNSTEADY_TIME_MARGIN 1.5
#define IDLE_RUNS_PER_BUSY 10 /* work is idle in spite of fewer busy runs */
#define LARGEST_CEILING 1e18

static const struct {
    double worthwhile_share; /* of the request: a smaller cut is not worth its risk */
    int64_t least_cut;       /* likewise: short limits are for tests, whose times vary most */
    double doubt;            /* divided by the days of evidence, it adds to the margin */
} cautions[NEED_COUNT] = {
    [NEED_MEMORY] = {0.9, 0, 1.5},
    [NEED_TIME] = {2.0 / 3, 30 * MINUTE_S, 3},
};

static int64_t read_ceiling(const Config *config, const char *section, const char *key,
                            int64_t unit)
{
    double ceiling = config_number(config, section, key) * (double)unit;
    return ceiling >= 1 ? llround(fmin(ceiling, LARGEST_CEILING)) : UNKNOWN;
}

SizingMethod method_of_cluster(const Config *config, const char *cluster)
{
    g_autofree char *section = config_cluster_section(cluster);
    return (SizingMethod){
        .min_runs = config_integer(config, section, "sizing_min_runs"),
        .min_days = config_integer(config, section, "sizing_min_days"),
        .ceilings[NEED_MEMORY] = read_ceiling(config, section, "sizing_max_gib", GIB),
        .ceilings[NEED_TIME] = read_ceiling(config, section, "sizing_max_hours", HOUR_S),
        .node_mem_bytes = UNKNOWN,
    };
}

int64_t method_ceiling(const SizingMethod *method, Need need, int64_t nodes)
{
    int64_t ceiling = known_or(method->ceilings[need], INT64_MAX);
    if (need == NEED_MEMORY && is_known(method->node_mem_bytes)) {
        double all_nodes = (double)method->node_mem_bytes * (double)MAX(nodes, 1);
        ceiling = MIN(ceiling, (int64_t)fmin(all_nodes, LARGEST_CEILING));
    }
    return ceiling;
}

bool mishaps_are_frequent(int64_t mishaps, const SizingEvidence *evidence)
{
    return mishaps > 0 && mishaps * RUNS_PER_MISHAP >= evidence->recent_runs;
}

static int64_t note_if(bool holds, GroundsNote note)
{
    return holds ? note : 0;
}

static double with_margin(Need need, int64_t use, int64_t days)
{
    double doubt = cautions[need].doubt / (double)MAX(days, FEWEST_MARGIN_DAYS);
    return (double)use * (LEAST_MARGIN + doubt);
}

static bool is_proven(const SizingMethod *method, const Pool *pool)
{
    return pool->trusted_runs >= MAX(method->min_runs, 1) && pool->days >= method->min_days;
}

/* What it takes where the work itself gives no assurance. */
static bool is_long_proven(const SizingMethod *method, const Pool *pool)
{
    return pool->days / LONG_PROOF_RATIO >= method->min_days;
}

/* Only a name, and a record that bears it out, show that the next run will be like the last. */
static bool is_steady(const SizingMethod *method, const SizingEvidence *evidence, Need need)
{
    const NeedEvidence *of_need = &evidence->needs[need];
    const Pool *own = evidence->is_process ? &of_need->peers : &of_need->own;
    return evidence->has_name && is_proven(method, own)
           && own->highest / STEADY_SPREAD <= own->median;
}

/* Such work may be told to take fewer cores, and then runs longer. */
static bool leaves_cores_idle(const SizingEvidence *evidence)
{
    return evidence->recent_idle_runs > evidence->recent_busy_runs * IDLE_RUNS_PER_BUSY;
}

/* The most that the work itself, and the runs most like it, are known to need. */
static int64_t near_level(const SizingEvidence *evidence, Need need)
{
    const NeedEvidence *of_need = &evidence->needs[need];
    int64_t own_level = evidence->is_process ? 0 : of_need->own.level;
    int64_t namesakes = MAX(of_need->same_program.kill_bound, of_need->later.used);
    return MAX(MAX(own_level, of_need->peers.level), namesakes);
}

/* Memory is granted node by node, and the records do not say how it was spread. */
static double shares_of(const SizingEvidence *evidence, Need need)
{
    return need == NEED_MEMORY ? (double)MAX(evidence->nodes, 1) : 1;
}

/* The highest use with a margin; INT64_MAX if that is not to be trusted. */
static int64_t close_fit(const SizingMethod *method, const SizingEvidence *evidence, Need need,
                         int64_t level)
{
    /* Runs that were cut short for one thing never showed all they need of the other. */
    const NeedEvidence *other = &evidence->needs[need == NEED_MEMORY ? NEED_TIME : NEED_MEMORY];
    bool ran_again =
        need == NEED_TIME && evidence->is_process && were_all_retried(&evidence->tasks);
    if (mishaps_are_frequent(other->recent_kills, evidence) && !ran_again) {
        return INT64_MAX;
    }
    int64_t days = evidence->needs[need].peers.days;
    double amount = with_margin(need, level, days) * shares_of(evidence, need);
    if (need == NEED_TIME && !is_steady(method, evidence, need)) {
        if (!is_long_proven(method, &evidence->needs[need].peers)) {
            return INT64_MAX;
        }
        amount *= UNSTEADY_TIME_MARGIN;
    }
    return need_round_up(need, amount);
}

/* Half the memory, if no like run came near that; else INT64_MAX. Times vary too much for it. */
static int64_t loose_fit(const SizingMethod *method, const SizingEvidence *evidence, Need need)
{
    double request = (double)evidence->needs[need].request;
    double use = (double)near_level(evidence, need) * shares_of(evidence, need);
    return need == NEED_MEMORY && use * HALVED_USE_RATIO <= request
                   && is_long_proven(method, &evidence->needs[need].peers)
               ? need_round_up(need, request / 2)
               : INT64_MAX;
}

static bool is_worthwhile(Need need, int64_t size, int64_t request)
{
    return (double)size <= cautions[need].worthwhile_share * (double)request
           && request - size >= cautions[need].least_cut;
}

static Size smaller_size(const SizingMethod *method, const SizingEvidence *evidence, Need need)
{
    const NeedEvidence *of_need = &evidence->needs[need];
    const Pool *peers = &of_need->peers;
    if (of_need->ever_fell_short || of_need->own.trusted_runs == 0 || !is_proven(method, peers)
        || (need == NEED_TIME && leaves_cores_idle(evidence))) {
        return (Size){.change = SIZE_KEEP};
    }
    int64_t level = near_level(evidence, need);
    if (!evidence->is_process && !is_steady(method, evidence, need)) {
        level = MAX(level, of_need->user.level);
    }
    int64_t close = close_fit(method, evidence, need, level);
    int64_t loose = loose_fit(method, evidence, need);
    Grounds grounds = {
        .kind = loose < close ? GROUNDS_HALF : GROUNDS_SMALLER,
        .runs = peers->trusted_runs,
        .days = peers->days,
        .asked = of_need->request,
        .used = peers->level,
        .advised = MIN(close, loose),
        .notes = note_if(peers->level < peers->highest, NOTE_OUTLIERS)
                 | note_if(level > peers->level, NOTE_OTHER_WORK)
                 | note_if(shares_of(evidence, need) > 1, NOTE_NODES)
                 | note_if(evidence->is_process, NOTE_PROCESS),
    };
    return is_worthwhile(need, grounds.advised, of_need->request) ? (Size){SIZE_SMALLER, grounds}
                                                                  : (Size){.change = SIZE_KEEP};
}

static double amount_to_cover(const SizingEvidence *evidence, Need need, const Pool *pool)
{
    /* The retries of the tasks that were killed show how much those take. */
    if (need == NEED_MEMORY && were_all_retried(&evidence->tasks)) {
        return LEAST_MARGIN * (double)pool->highest;
    }
    double after_kill = GROWTH_AFTER_KILL * (double)pool->kill_bound;
    return pool->highest > pool->kill_bound
               ? fmax(after_kill, with_margin(need, pool->highest, pool->days))
               : after_kill;
}

static Size larger_size(const SizingMethod *method, const SizingEvidence *evidence, Need need)
{
    const NeedEvidence *of_need = &evidence->needs[need];
    const Pool *pool = &of_need->own;
    bool was_killed = of_need->recent_kills > 0;
    /* Runs that were submitted again with a larger request show how much it takes. */
    if (evidence->is_process
        || (was_killed && evidence->has_name
            && of_need->same_program.highest / RELATIVE_REACH <= pool->highest)) {
        pool = &of_need->same_program;
    }
    int64_t wanted =
        need_round_up(need, fmax(amount_to_cover(evidence, need, pool), (double)of_need->request));
    bool has_grown = of_need->later.enough > wanted;
    wanted = MAX(wanted, of_need->later.enough);
    int64_t ceiling = method_ceiling(method, need, evidence->nodes);
    Grounds grounds = {
        .kind = has_grown    ? GROUNDS_LATER
                : was_killed ? GROUNDS_KILLED
                             : GROUNDS_OVERRUN,
        .used = MAX(pool->highest, of_need->later.used),
        .advised = MIN(wanted, ceiling),
        .notes =
            note_if(MAX(pool->highest, of_need->later.used) <= pool->kill_bound, NOTE_BOUND_ONLY)
            | note_if(need == NEED_MEMORY && evidence->nodes > 1, NOTE_NODES)
            | note_if(ceiling < wanted, NOTE_CAPPED),
    };
    if (pool->highest == 0) {
        return (Size){.change = SIZE_KEEP};
    }
    if (grounds.advised <= grounds.used || grounds.advised < of_need->request) {
        grounds.kind = GROUNDS_AT_CEILING;
        return (Size){SIZE_KEEP, grounds};
    }
    return (Size){SIZE_LARGER, grounds};
}

static Size size_need(const SizingMethod *method, const SizingEvidence *evidence, Need need)
{
    const NeedEvidence *of_need = &evidence->needs[need];
    int64_t mishaps = of_need->recent_kills + of_need->recent_overruns;
    if (need == NEED_MEMORY && method->kills_for_memory) {
        mishaps -= evidence->recent_shared_page_overruns;
    }
    return mishaps_are_frequent(mishaps, evidence) ? larger_size(method, evidence, need)
                                                   : smaller_size(method, evidence, need);
}

static Size safer_size(Size a, Size b)
{
    static const int safety[] = {[SIZE_SMALLER] = 0, [SIZE_KEEP] = 1, [SIZE_LARGER] = 2};
    if (a.change != b.change) {
        return safety[a.change] > safety[b.change] ? a : b;
    }
    return a.grounds.advised >= b.grounds.advised ? a : b;
}

static void make_safe_for_both(Sizes *sizes, const Sizes *other)
{
    for (Need need = 0; need < NEED_COUNT; need++) {
        sizes->needs[need] = safer_size(sizes->needs[need], other->needs[need]);
        sizes->later_use[need] = MAX(sizes->later_use[need], other->later_use[need]);
    }
    sizes->retries_as_planned &= other->retries_as_planned;
    if (sizes->first_try.kind == GROUNDS_NONE || other->first_try.kind == GROUNDS_NONE) {
        sizes->first_try = (Grounds){.kind = GROUNDS_NONE};
        return;
    }
    int64_t retry = MAX(sizes->first_try.retry, other->first_try.retry);
    if (other->first_try.advised > sizes->first_try.advised) {
        sizes->first_try = other->first_try;
    }
    sizes->first_try.retry = retry;
    sizes->last_try_mem_bytes = MAX(sizes->last_try_mem_bytes, other->last_try_mem_bytes);
}

Sizes method_advise(const SizingMethod *method, const GArray *evidence)
{
    Sizes all = {0};
    for (guint i = 0; i < evidence->len; i++) {
        const SizingEvidence *process = &g_array_index(evidence, SizingEvidence, i);
        Sizes sizes = {0};
        for (Need need = 0; need < NEED_COUNT; need++) {
            sizes.needs[need] = size_need(method, process, need);
            const NeedEvidence *of_need = &process->needs[need];
            sizes.later_use[need] =
                process->is_process ? of_need->peers.level : of_need->later.used;
        }
        first_try_advise(method, process, &sizes);
        if (i > 0) {
            make_safe_for_both(&sizes, &all);
        }
        all = sizes;
    }
    return all;
}
