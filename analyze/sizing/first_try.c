#include "analyze/sizing/first_try.h"

#define FEWEST_TASKS 2
#define LEAST_MARGIN 1.06 /* even like tasks drift in the course of a run */
#define LEVEL_DOUBT 0.5
#define SPREAD_DOUBT 8
#define RETRY_MARGIN 1.15
#define LEAST_FIRST_TRY_BYTES (256.0 * MIB)
#define LEAST_GROWTH 1.25 /* a retry with less would likely fail again */
#define STEPS_PER_OCTAVE 32
#define PLANNED_RETRY_PCT 3

/* The most that a first try may be, of what is asked for now. A process's comes with the rest of
 * its pipeline's file; other work has a script to change. */
#define PROCESS_SHARE 0.95
#define SCRIPT_SHARE 0.7

/* The more the peaks are spread, and the fewer there are, the further the next may pass them. */
static double amount_to_cover(const TaskPool *tasks)
{
    double level = (double)tasks->level;
    double doubt = LEVEL_DOUBT * level + SPREAD_DOUBT * (level - (double)tasks->median);
    return fmax(LEAST_MARGIN * level + doubt / (double)MAX(tasks->measured_tasks, 1),
                LEAST_FIRST_TRY_BYTES);
}

/* Up by at most 3%, or 32 MiB: a first try is pasted, not typed, and every task holds it. */
static int64_t round_finely(double bytes)
{
    double step = fmax(exp2(floor(log2(bytes))) / STEPS_PER_OCTAVE, 32.0 * MIB);
    return (int64_t)fmin(ceil(bytes / step) * step, (double)(INT64_MAX / 4));
}

static bool is_within_plan(int64_t kills, const TaskPool *tasks)
{
    return kills * 100 <= PLANNED_RETRY_PCT * (tasks->runs - tasks->retried_tasks);
}

static double retry_amount(const TaskPool *tasks, int64_t first_try)
{
    double amount = (double)tasks->highest_request;
    if (amount < LEAST_GROWTH * (double)first_try) {
        amount = (double)need_round_up(NEED_MEMORY, GROWTH_AFTER_KILL * (double)first_try);
    }
    double known_need = fmax(RETRY_MARGIN * (double)tasks->highest,
                             GROWTH_AFTER_KILL * (double)tasks->stranded_bound);
    return known_need > amount ? (double)need_round_up(NEED_MEMORY, known_need) : amount;
}

/* Kills are too frequent to leave to retries, or the retries are not happening. */
static bool asks_too_little(const SizingEvidence *evidence)
{
    const TaskPool *tasks = &evidence->tasks;
    if (!tasks->has_recent_kills) {
        return false;
    }
    return !is_within_plan(tasks->retried_tasks + tasks->stranded_tasks, tasks)
           || (tasks->stranded_tasks > 0
               && mishaps_are_frequent(evidence->needs[NEED_MEMORY].recent_kills, evidence));
}

static int64_t first_amount(const TaskPool *tasks)
{
    double amount = amount_to_cover(tasks);
    if (!is_within_plan(tasks->stranded_tasks, tasks)) {
        amount = fmax(amount, GROWTH_AFTER_KILL * (double)tasks->stranded_bound);
    }
    bool one_request_sufficed = were_all_retried(tasks) && tasks->highest < tasks->highest_request;
    return MIN(round_finely(amount), one_request_sufficed ? tasks->highest_request : INT64_MAX);
}

static bool saves_enough(const SizingEvidence *evidence, int64_t first_try)
{
    double share = evidence->is_process ? PROCESS_SHARE : SCRIPT_SHARE;
    return evidence->tasks.measured_tasks >= FEWEST_TASKS
           && (double)first_try <= share * evidence->tasks.mean_request
           && first_try < evidence->needs[NEED_MEMORY].request;
}

/* Later runs of the name would fail that try, so these runs no longer show what the work needs. */
static bool has_outgrown(const SizingEvidence *evidence, const Size *memory, int64_t first_try)
{
    int64_t later_bytes = evidence->needs[NEED_MEMORY].later.used;
    return memory->grounds.kind == GROUNDS_LATER
           || (later_bytes > evidence->tasks.highest && later_bytes >= first_try);
}

void first_try_advise(const SizingMethod *method, const SizingEvidence *evidence, Sizes *sizes)
{
    const TaskPool *tasks = &evidence->tasks;
    int64_t request = evidence->needs[NEED_MEMORY].request;
    if (!evidence->can_retry || request == 0) {
        return;
    }
    sizes->retries_as_planned =
        were_all_retried(tasks) && is_within_plan(tasks->retried_tasks, tasks);
    if (sizes->retries_as_planned && sizes->needs[NEED_MEMORY].change == SIZE_LARGER) {
        sizes->needs[NEED_MEMORY] = (Size){.change = SIZE_KEEP};
    }
    int64_t ceiling = method_ceiling(method, NEED_MEMORY, 1);
    int64_t first_try = first_amount(tasks);
    if (has_outgrown(evidence, &sizes->needs[NEED_MEMORY], first_try)) {
        return;
    }
    int64_t retry = (int64_t)fmin(retry_amount(tasks, first_try), (double)ceiling);
    if (!(saves_enough(evidence, first_try) || asks_too_little(evidence)) || retry <= first_try
        || retry < request) {
        return;
    }
    sizes->first_try = (Grounds){
        .kind = GROUNDS_FIRST_TRY,
        .runs = tasks->measured_tasks,
        .kills = tasks->retried_tasks + tasks->stranded_tasks,
        .used = tasks->measured_tasks > 0 ? tasks->level : tasks->stranded_bound,
        .advised = first_try,
        .retry = retry,
        .notes = (tasks->level < tasks->highest ? NOTE_OUTLIERS : 0)
                 | (evidence->is_process ? NOTE_PROCESS : 0),
    };
    sizes->last_try_mem_bytes =
        retry <= ceiling / GROWTH_AFTER_KILL ? GROWTH_AFTER_KILL * retry : ceiling;
}
