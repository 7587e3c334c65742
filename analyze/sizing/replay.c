#include "analyze/sizing/replay.h"

#include "analyze/sizing/sizing.h"

#include <math.h>

#define LAST_JOB_MARGIN 1.2
#define PERCENTILE 0.9
#define PERCENTILE_MARGIN 1.15

typedef enum {
    COLUMN_WORKLOAD,
    COLUMN_IS_SELECTED,
    COLUMN_IS_NEW,
    COLUMN_STATE,
    COLUMN_CORES,
    COLUMN_WALL_S,
    COLUMN_WALL_REQ_S,
    COLUMN_PEAK_BYTES,
    COLUMN_MEM_REQ_BYTES,
} Column;

/* A workload in one month. */
typedef struct {
    int64_t id;
    GArray *uses[NEED_COUNT];                 /* of its completed runs, as they ended */
    double advice[NEED_COUNT][ADVISER_COUNT]; /* at the month's end; 0 for none */
} Workload;

typedef struct {
    const Selection *selection;
    Statement *runs;
    Sizing *sizing;
    GHashTable *advised; /* the workloads of the month before */
    ReplayScore *scores;
} Replay;

/* One run's side of one need. */
typedef struct {
    int64_t request;
    int64_t use;
    int64_t weight; /* what the reservation is multiplied by: seconds, or cores */
    bool was_killed;
} Trial;

static void workload_free(gpointer data)
{
    Workload *workload = data;
    for (Need need = 0; need < NEED_COUNT; need++) {
        g_array_unref(workload->uses[need]);
    }
    g_free(workload);
}

static GHashTable *workloads_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, workload_free, NULL);
}

static Workload *find_or_add(GHashTable *workloads, int64_t id)
{
    Workload *workload = g_hash_table_lookup(workloads, &id);
    if (workload == NULL) {
        workload = g_new0(Workload, 1);
        workload->id = id;
        for (Need need = 0; need < NEED_COUNT; need++) {
            workload->uses[need] = g_array_new(FALSE, FALSE, sizeof(double));
        }
        g_hash_table_add(workloads, workload);
    }
    return workload;
}

static void score_trial(ReplayScore *score, Trial trial, const double *advice)
{
    if (trial.request <= 0 || !is_known(trial.use)) {
        return;
    }
    double request = (double)trial.request;
    double use = trial.was_killed ? fmax(request, (double)trial.use) : (double)trial.use;
    score->jobs++;
    score->unused += fmax(request - use, 0) * (double)trial.weight;
    for (Adviser adviser = 0; advice != NULL && adviser < ADVISER_COUNT; adviser++) {
        ReplayOutcome *outcome = &score->outcomes[adviser];
        if (advice[adviser] > 0 && advice[adviser] < request) {
            bool is_killed = use > advice[adviser];
            outcome->advised_jobs++;
            outcome->killed_jobs += is_killed;
            outcome->freed += is_killed ? 0 : (request - advice[adviser]) * (double)trial.weight;
        }
    }
}

static void take_run(Replay *replay, GHashTable *workloads)
{
    Statement *row = replay->runs;
    int64_t id = statement_integer(row, COLUMN_WORKLOAD);
    int64_t state = statement_integer(row, COLUMN_STATE);
    int64_t wall_s = statement_integer(row, COLUMN_WALL_S);
    const Trial trials[NEED_COUNT] = {
        [NEED_MEMORY] = {statement_integer(row, COLUMN_MEM_REQ_BYTES),
                         statement_integer(row, COLUMN_PEAK_BYTES), known_or(wall_s, 0),
                         state == JOB_OUT_OF_MEMORY},
        [NEED_TIME] = {statement_integer(row, COLUMN_WALL_REQ_S), wall_s,
                       known_or(statement_integer(row, COLUMN_CORES), 1), state == JOB_TIMEOUT},
    };
    const Workload *before = statement_integer(row, COLUMN_IS_NEW) == 1
                                 ? g_hash_table_lookup(replay->advised, &id)
                                 : NULL;
    Workload *workload = find_or_add(workloads, id);
    for (Need need = 0; need < NEED_COUNT; need++) {
        if (statement_integer(row, COLUMN_IS_SELECTED) == 1) {
            score_trial(&replay->scores[need], trials[need],
                        before != NULL ? before->advice[need] : NULL);
        }
        if ((state == JOB_COMPLETED || state == JOB_STATE_UNKNOWN) && is_known(trials[need].use)) {
            double use = (double)trials[need].use;
            g_array_append_val(workload->uses[need], use);
        }
    }
}

static int ascending(gconstpointer a, gconstpointer b)
{
    const double *left = a;
    const double *right = b;
    return (*left > *right) - (*left < *right);
}

static void advise_need(GArray *uses, const SizeAdvice *ours, double *advice)
{
    advice[ADVISER_JOBAUDIT] = ours->change == SIZE_SMALLER ? (double)ours->value : 0;
    if (uses->len > 0) {
        advice[ADVISER_LAST_JOB] = g_array_index(uses, double, uses->len - 1) * LAST_JOB_MARGIN;
        g_array_sort(uses, ascending);
        guint rank = (guint)ceil(PERCENTILE * uses->len);
        advice[ADVISER_PERCENTILE] = g_array_index(uses, double, rank - 1) * PERCENTILE_MARGIN;
    }
}

static bool advise_workloads(Replay *replay, Period month, GError **error)
{
    if (!sizing_move(replay->sizing, month, error)) {
        return false;
    }
    GHashTableIter workloads;
    g_hash_table_iter_init(&workloads, replay->advised);
    for (gpointer key; g_hash_table_iter_next(&workloads, &key, NULL);) {
        Workload *workload = key;
        WorkloadSizes sizes;
        if (!sizing_advise(replay->sizing, workload->id, &sizes, error)) {
            return false;
        }
        advise_need(workload->uses[NEED_MEMORY], &sizes.memory, workload->advice[NEED_MEMORY]);
        advise_need(workload->uses[NEED_TIME], &sizes.time, workload->advice[NEED_TIME]);
    }
    return true;
}

/* Tries the last month's advice on this one's runs, and leaves its workloads in `advised`. */
static bool score_month(Replay *replay, Period month, GError **error)
{
    selection_bind(replay->selection, replay->runs);
    statement_bind_integer(replay->runs, ":month_start", month.start);
    statement_bind_integer(replay->runs, ":month_end", month.end);
    GHashTable *workloads = workloads_new();
    Step step;
    while ((step = statement_step(replay->runs, error)) == STEP_ROW) {
        take_run(replay, workloads);
    }
    g_hash_table_unref(replay->advised);
    replay->advised = workloads;
    return step == STEP_DONE;
}

/* From the month before the period's first job to the period's last job. Empty if it has none. */
static bool find_extent(Store *store, GTimeZone *zone, const Selection *selection, Period *extent,
                        GError **error)
{
    g_autoptr(Statement) ends = statement_new(store, "sizing/replay_extent", error);
    if (ends == NULL) {
        return false;
    }
    selection_bind(selection, ends);
    Step step = statement_step(ends, error);
    *extent = (Period){0, 0};
    if (step == STEP_ROW && is_known(statement_integer(ends, 0))) {
        *extent = (Period){zone_month_start(zone, statement_integer(ends, 0), -1),
                           statement_integer(ends, 1) + 1};
    }
    return step != STEP_FAILED;
}

bool replay_run(Store *store, const Config *config, const Selection *selection, ReplayScore *scores,
                GError **error)
{
    memset(scores, 0, NEED_COUNT * sizeof *scores);
    GTimeZone *zone = config_zone(config);
    Selection before_any_job = *selection;
    before_any_job.period = (Period){0, 1};
    g_autoptr(Sizing) sizing = sizing_new(store, config, &before_any_job, error);
    g_autoptr(Statement) runs =
        sizing != NULL ? statement_new(store, "sizing/replay_runs", error) : NULL;
    Period extent;
    if (runs == NULL || !find_extent(store, zone, selection, &extent, error)) {
        return false;
    }
    Replay replay = {selection, runs, sizing, workloads_new(), scores};
    bool replayed = true;
    for (Period month = {0, extent.start}; replayed && month.end < extent.end;) {
        replayed =
            g_hash_table_size(replay.advised) == 0 || advise_workloads(&replay, month, error);
        month = (Period){month.end, zone_month_start(zone, MAX(month.end, 0), 1)};
        replayed = replayed && score_month(&replay, month, error);
    }
    g_hash_table_unref(replay.advised);
    return replayed;
}
