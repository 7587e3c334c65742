#include "analyze/sizing/replay.h"

#include "analyze/sizing/brake.h"
#include "analyze/sizing/sizing.h"

#define LAST_JOB_MARGIN 1.2
#define PERCENTILE 0.9
#define PERCENTILE_MARGIN 1.15
#define WAIT_WEEKS 4 /* that a job may take from its submission to its end */

typedef struct {
    int64_t end_time;
    int64_t use;
} PastUse;

/* What each adviser said of a workload for one week; 0 for nothing. */
typedef struct {
    Period week;
    double amounts[NEED_COUNT][ADVISER_COUNT];
    double retry_mem_bytes;
} WeekAdvice;

typedef struct {
    double freed[NEED_COUNT][ADVISER_COUNT];
} UserSavings;

typedef struct {
    const SizedWorkload *workload;
    int64_t last_end_time;
    GArray *uses[NEED_COUNT]; /* PastUse of its latest completed runs, as they ended */
    GArray *advice;           /* WeekAdvice, the latest last */
    UserSavings *savings;
} Replayed;

typedef struct {
    Period scored;
    GHashTable *workloads; /* SizedWorkload -> Replayed */
    GHashTable *users;     /* interned name -> UserSavings */
    GPtrArray *active;     /* those that ran lately */
    ReplayResult *result;
} Replay;

static void replayed_free(gpointer data)
{
    Replayed *replayed = data;
    for (Need need = 0; need < NEED_COUNT; need++) {
        g_array_unref(replayed->uses[need]);
    }
    g_array_unref(replayed->advice);
    g_free(replayed);
}

static UserSavings *savings_of(Replay *replay, const char *user)
{
    UserSavings *savings = g_hash_table_lookup(replay->users, user);
    if (savings == NULL) {
        savings = g_new0(UserSavings, 1);
        g_hash_table_insert(replay->users, (gpointer)user, savings);
    }
    return savings;
}

static Replayed *find_or_add(Replay *replay, const SizedWorkload *workload)
{
    Replayed *replayed = g_hash_table_lookup(replay->workloads, workload);
    if (replayed == NULL) {
        replayed = g_new(Replayed, 1);
        *replayed = (Replayed){.workload = workload,
                               .last_end_time = UNKNOWN,
                               .savings = savings_of(replay, workload->user),
                               .advice = g_array_new(FALSE, FALSE, sizeof(WeekAdvice))};
        for (Need need = 0; need < NEED_COUNT; need++) {
            replayed->uses[need] = g_array_new(FALSE, FALSE, sizeof(PastUse));
        }
        g_hash_table_insert(replay->workloads, (gpointer)workload, replayed);
    }
    return replayed;
}

static const WeekAdvice *advice_at(const Replayed *replayed, int64_t time)
{
    for (guint i = replayed->advice->len; i > 0; i--) {
        const WeekAdvice *advice = &g_array_index(replayed->advice, WeekAdvice, i - 1);
        if (advice->week.start <= time) {
            return time < advice->week.end ? advice : NULL;
        }
    }
    return NULL;
}

static void score_need(ReplayScore *score, Replayed *replayed, const SizedRun *run, Need need)
{
    const RunNeed *shown = &run->needs[need];
    double request = (double)run->workload->requests[need];
    if (request <= 0 || !shown->is_whole) {
        return;
    }
    double use = (double)shown->use;
    double weight = need == NEED_MEMORY ? run->wall_s : MAX(run->cores, 1);
    score->jobs++;
    score->retriable_jobs += need == NEED_MEMORY && run->can_retry;
    score->unused += fmax(request - use, 0) * weight;
    const WeekAdvice *advice = advice_at(replayed, run->submit_time);
    for (Adviser adviser = 0; advice != NULL && adviser < ADVISER_COUNT; adviser++) {
        double amount = advice->amounts[need][adviser];
        if (!(amount > 0 && amount < request)) {
            continue;
        }
        ReplayOutcome *outcome = &score->outcomes[adviser];
        double held = amount;
        outcome->advised_jobs++;
        if (use > amount) {
            outcome->killed_jobs++;
            outcome->lost_core_s += run->cores * (need == NEED_TIME ? amount : run->wall_s);
            held = adviser == ADVISER_FIRST_TRY ? amount + advice->retry_mem_bytes : request;
        }
        outcome->freed += (request - held) * weight;
        replayed->savings->freed[need][adviser] += (request - held) * weight;
    }
}

static void take_run(void *state, const SizedRun *run)
{
    Replay *replay = state;
    Replayed *replayed = find_or_add(replay, run->workload);
    if (!is_known(replayed->last_end_time)) {
        g_ptr_array_add(replay->active, replayed);
    }
    replayed->last_end_time = run->end_time;
    bool is_scored = run->is_selected && run->end_time >= replay->scored.start
                     && run->end_time < replay->scored.end;
    replay->result->core_s += is_scored ? run->cores * run->wall_s : 0;
    for (Need need = 0; need < NEED_COUNT; need++) {
        if (is_scored) {
            score_need(&replay->result->needs[need], replayed, run, need);
        }
        if (run->needs[NEED_TIME].is_trusted && run->needs[need].is_whole) {
            g_array_append_vals(replayed->uses[need],
                                &(PastUse){run->end_time, run->needs[need].use}, 1);
        }
    }
}

static int ascending(const void *a, const void *b)
{
    const int64_t *left = a;
    const int64_t *right = b;
    return (*left > *right) - (*left < *right);
}

/* The rules of thumb that jobaudit is compared with. Forgets the runs before `since`. */
static void advise_simply(GArray *uses, int64_t since, double *amounts)
{
    guint old = 0;
    while (old < uses->len && g_array_index(uses, PastUse, old).end_time < since) {
        old++;
    }
    if (old > 0) {
        g_array_remove_range(uses, 0, old);
    }
    if (uses->len == 0) {
        return;
    }
    g_autofree int64_t *sorted = g_new(int64_t, uses->len);
    for (guint i = 0; i < uses->len; i++) {
        sorted[i] = g_array_index(uses, PastUse, i).use;
    }
    amounts[ADVISER_LAST_JOB] = (double)sorted[uses->len - 1] * LAST_JOB_MARGIN;
    qsort(sorted, uses->len, sizeof *sorted, ascending);
    guint rank = (guint)ceil(PERCENTILE * uses->len);
    amounts[ADVISER_PERCENTILE] = (double)sorted[rank - 1] * PERCENTILE_MARGIN;
}

static bool advise_workload(Sizing *sizing, Replayed *replayed, Period week, int64_t since,
                            GError **error)
{
    WorkloadSizes sizes;
    if (!sizing_advise(sizing, replayed->workload->id, &sizes, error)) {
        return false;
    }
    WeekAdvice advice = {.week = week,
                         .retry_mem_bytes = (double)known_or(sizes.retry_mem_bytes, 0)};
    advice.amounts[NEED_MEMORY][ADVISER_JOBAUDIT] = (double)known_or(sizes.memory.value, 0);
    advice.amounts[NEED_MEMORY][ADVISER_FIRST_TRY] = (double)known_or(sizes.first_try_mem_bytes, 0);
    advice.amounts[NEED_TIME][ADVISER_JOBAUDIT] = (double)known_or(sizes.time.value, 0);
    for (Need need = 0; need < NEED_COUNT; need++) {
        advise_simply(replayed->uses[need], since, advice.amounts[need]);
    }
    g_array_append_val(replayed->advice, advice);
    return true;
}

static int by_user(gconstpointer a, gconstpointer b)
{
    const SizedWorkload *left = (*(const Replayed *const *)a)->workload;
    const SizedWorkload *right = (*(const Replayed *const *)b)->workload;
    return left->user != right->user ? strcmp(left->user, right->user)
                                     : strcmp(left->cluster, right->cluster);
}

static bool advise_week(Replay *replay, Sizing *sizing, const Config *config, Period week,
                        GError **error)
{
    Period lately = brake_advice_period(config, week);
    for (guint i = replay->active->len; i > 0; i--) {
        Replayed *replayed = g_ptr_array_index(replay->active, i - 1);
        if (replayed->last_end_time < lately.start) {
            replayed->last_end_time = UNKNOWN;
            g_ptr_array_remove_index_fast(replay->active, i - 1);
        }
    }
    g_ptr_array_sort(replay->active, by_user);
    bool advised = replay->active->len == 0 || sizing_move(sizing, lately, error);
    for (guint i = 0; advised && i < replay->active->len; i++) {
        advised = advise_workload(sizing, replay->active->pdata[i], week, lately.start, error);
    }
    return advised;
}

static void find_top_users(const Replay *replay)
{
    GHashTableIter users;
    g_hash_table_iter_init(&users, replay->users);
    for (gpointer value; g_hash_table_iter_next(&users, NULL, &value);) {
        const UserSavings *savings = value;
        for (Need need = 0; need < NEED_COUNT; need++) {
            for (Adviser adviser = 0; adviser < ADVISER_COUNT; adviser++) {
                double *top = &replay->result->needs[need].outcomes[adviser].top_user_freed;
                *top = fmax(*top, savings->freed[need][adviser]);
            }
        }
    }
}

/* From the weeks that advise the period's first job to its last job. Empty if it has none. */
static bool find_extent(Store *store, const Config *config, const Selection *selection,
                        Period *extent, GError **error)
{
    g_autoptr(Statement) ends = statement_new(store, "sizing/replay_extent", error);
    if (ends == NULL) {
        return false;
    }
    selection_bind(selection, ends);
    Step step = statement_step(ends, error);
    *extent = (Period){0, 0};
    if (step == STEP_ROW && is_known(row_integer(ends, "first_end"))) {
        Period first_week = history_week(config, row_integer(ends, "first_end"), -WAIT_WEEKS);
        *extent = (Period){brake_advice_period(config, first_week).start,
                           row_integer(ends, "last_end") + 1};
    }
    return step != STEP_FAILED;
}

bool replay_run(Store *store, const Config *config, const Selection *selection,
                ReplayResult *result, GError **error)
{
    *result = (ReplayResult){0};
    Selection step = *selection;
    step.period = (Period){0, 1};
    g_autoptr(Sizing) sizing = sizing_new(store, config, &step, error);
    g_autoptr(SizedRuns) runs = sizing != NULL ? sized_runs_new(store, config, error) : NULL;
    Period extent;
    if (runs == NULL || !find_extent(store, config, selection, &extent, error)) {
        return false;
    }
    g_autoptr(GHashTable) workloads = g_hash_table_new_full(NULL, NULL, NULL, replayed_free);
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    g_autoptr(GHashTable) users = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Replay replay = {selection->period, workloads, users, active, result};
    for (int64_t time = extent.start; time < extent.end; time = step.period.end) {
        step.period = history_week(config, time, 0);
        if (step.period.end <= time) {
            break; /* the calendar ends */
        }
        if (!advise_week(&replay, sizing, config, step.period, error)
            || !sized_runs_visit(runs, &step, WHOLE_WORK, take_run, &replay, error)) {
            return false;
        }
    }
    find_top_users(&replay);
    return true;
}
