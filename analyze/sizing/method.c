#include "analyze/sizing/method.h"

#include "analyze/dialect/wording.h"

#include <math.h>

#define WORDING "analyze/sizing/reasons.txt"

/* The margin shrinks towards this as days of evidence add up. */
#define LEAST_MARGIN 1.15
#define FEWEST_MARGIN_DAYS 3

#define STEADY_SPREAD 2 /* a steady workload's highest use, over its median */
#define GROWTH_AFTER_KILL 2
#define RELATIVE_REACH 4    /* a run of the same name that needed more than this is other work */
#define RUNS_PER_MISHAP 100 /* rarer kills do not justify a larger request for every job */
#define LARGEST_ADVICE 1e18

typedef struct {
    int64_t up_to;
    int64_t step;
} Rung;

typedef struct {
    const char *name;
    double worthwhile_share; /* of the request: a smaller cut is not worth its risk */
    double doubt;            /* divided by the days of evidence, it adds to the margin */
    Rung ladder[6];          /* the values that people type */
    Label (*label)(double value);
} NeedKind;

static const NeedKind kinds[NEED_COUNT] = {
    [NEED_MEMORY] = {"memory",
                     0.85,
                     1.5,
                     {{1000 * MIB, 100 * MIB},
                      {4 * GIB, 256 * MIB},
                      {32 * GIB, GIB},
                      {256 * GIB, 4 * GIB},
                      {INT64_MAX, 16 * GIB}},
                     human_bytes},
    [NEED_TIME] = {"time",
                   2.0 / 3,
                   3,
                   {{10 * MINUTE_S, 10 * MINUTE_S},
                    {20 * MINUTE_S, 5 * MINUTE_S},
                    {HOUR_S, 10 * MINUTE_S},
                    {4 * HOUR_S, 30 * MINUTE_S},
                    {2 * DAY_S, HOUR_S},
                    {INT64_MAX, 12 * HOUR_S}},
                   human_duration},
};

static int64_t read_ceiling(const Config *config, const char *section, const char *key,
                            int64_t unit)
{
    double ceiling = config_number(config, section, key) * (double)unit;
    return ceiling >= 1 ? llround(fmin(ceiling, LARGEST_ADVICE)) : UNKNOWN;
}

Method method_of_cluster(const Config *config, const char *cluster)
{
    g_autofree char *section = g_strconcat("cluster ", cluster, NULL);
    return (Method){
        .min_runs = config_integer(config, section, "sizing_min_runs"),
        .min_days = config_integer(config, section, "sizing_min_days"),
        .ceilings[NEED_MEMORY] = read_ceiling(config, section, "sizing_max_gib", GIB),
        .ceilings[NEED_TIME] = read_ceiling(config, section, "sizing_max_hours", HOUR_S),
    };
}

static int64_t round_up(Need need, double amount)
{
    int64_t value = llround(ceil(fmin(fmax(amount, 1), LARGEST_ADVICE)));
    const Rung *rung = kinds[need].ladder;
    while (value > rung->up_to) {
        rung++;
    }
    return (value + rung->step - 1) / rung->step * rung->step;
}

static double with_margin(Need need, int64_t use, int64_t days)
{
    return (double)use * (LEAST_MARGIN + kinds[need].doubt / (double)MAX(days, FEWEST_MARGIN_DAYS));
}

/* Sets the advice, with the sentence of the section "[NEED CASE]" filled from `values`. */
static void give(Need need, const char *wording_case, Values *values, SizeAdvice *advice)
{
    values_set(values, "advised", "%s", kinds[need].label((double)advice->value).text);
    g_autofree char *section = g_strconcat(kinds[need].name, " ", wording_case, NULL);
    g_autoptr(GString) sentence = g_string_new(NULL);
    wording_expand(wording_section(WORDING, section), values, sentence);
    g_snprintf(advice->reason, sizeof advice->reason, "%s.",
               g_strchomp(g_strdelimit(sentence->str, "\n", ' ')));
}

static void set_count(Values *values, const char *name, const char *singular_name, int64_t count)
{
    values_set(values, count == 1 ? singular_name : name, "%s", human_number((double)count).text);
}

static bool is_proven(const Method *method, const Pool *pool)
{
    return pool->trusted_runs >= MAX(method->min_runs, 1) && pool->days >= method->min_days;
}

/* Only a name, and a record that bears it out, set a workload apart from its user's other work. */
static bool stands_alone(const Method *method, const Evidence *evidence)
{
    const Pool *own = evidence->own;
    return evidence->same_program != NULL && is_proven(method, own)
           && own->highest / STEADY_SPREAD <= own->median;
}

static void advise_smaller(const Method *method, Need need, const Evidence *evidence,
                           SizeAdvice *advice)
{
    const Pool *peers = evidence->same_request;
    if (evidence->ever_fell_short || evidence->own->trusted_runs == 0
        || !is_proven(method, peers)) {
        return;
    }
    int64_t level = MAX(evidence->own->level, peers->level);
    if (!stands_alone(method, evidence)) {
        level = MAX(level, evidence->user->level);
    }
    if (evidence->same_program != NULL) {
        level = MAX(level, evidence->same_program->kill_bound);
    }
    /* Memory is granted node by node, and the records do not say how it was spread. */
    int64_t nodes = need == NEED_MEMORY ? MAX(evidence->nodes, 1) : 1;
    int64_t value = round_up(need, with_margin(need, level, peers->days) * (double)nodes);
    if ((double)value > kinds[need].worthwhile_share * (double)evidence->request) {
        return;
    }
    *advice = (SizeAdvice){.change = SIZE_SMALLER, .value = value};
    g_autoptr(Values) values = values_new();
    set_count(values, "runs", "one_run", peers->trusted_runs);
    set_count(values, "days", "one_day", peers->days);
    values_set(values, "asked", "%s", kinds[need].label((double)evidence->request).text);
    values_set(values, "used", "%s", kinds[need].label((double)peers->level).text);
    values_set_flag(values, "outliers", peers->level < peers->highest);
    values_set_flag(values, "other_work", level > peers->level);
    values_set_flag(values, "nodes", nodes > 1);
    give(need, "smaller", values, advice);
}

static bool is_frequent(int64_t mishaps, const Evidence *evidence)
{
    return mishaps > 0 && mishaps * RUNS_PER_MISHAP >= evidence->recent_runs;
}

static double amount_to_cover(Need need, const Pool *pool)
{
    double after_kill = GROWTH_AFTER_KILL * (double)pool->kill_bound;
    return pool->highest > pool->kill_bound
               ? fmax(after_kill, with_margin(need, pool->highest, pool->days))
               : after_kill;
}

static void advise_larger(const Method *method, Need need, const Evidence *evidence,
                          SizeAdvice *advice)
{
    /* Retries with a larger request, such as Nextflow's, show how much it takes. */
    const Pool *pool = evidence->own;
    const Pool *retries = evidence->same_program;
    if (evidence->recent_kills > 0 && retries != NULL
        && retries->highest / RELATIVE_REACH <= pool->highest) {
        pool = retries;
    }
    int64_t value = round_up(need, fmax(amount_to_cover(need, pool), (double)evidence->request));
    value = MIN(value, known_or(method->ceilings[need], value));
    if (pool->highest == 0 || value <= pool->highest || value < evidence->request) {
        return;
    }
    *advice = (SizeAdvice){.change = SIZE_LARGER, .value = value};
    bool killed = evidence->recent_kills > 0;
    g_autoptr(Values) values = values_new();
    values_set(values, "used", "%s", kinds[need].label((double)pool->highest).text);
    values_set_flag(values, "bound_only", pool->highest <= pool->kill_bound);
    give(need, killed ? "killed" : "overrun", values, advice);
}

void method_advise(const Method *method, const Evidence *needs, WorkloadSizes *sizes)
{
    SizeAdvice *advices[NEED_COUNT] = {[NEED_MEMORY] = &sizes->memory, [NEED_TIME] = &sizes->time};
    for (Need need = 0; need < NEED_COUNT; need++) {
        const Evidence *evidence = &needs[need];
        /* Runs that were cut short for one thing never showed all they need of the other. */
        const Evidence *other = &needs[need == NEED_MEMORY ? NEED_TIME : NEED_MEMORY];
        if (is_frequent(evidence->recent_kills + evidence->recent_overruns, evidence)) {
            advise_larger(method, need, evidence, advices[need]);
        } else if (!is_frequent(other->recent_kills, other)) {
            advise_smaller(method, need, evidence, advices[need]);
        }
    }
}
