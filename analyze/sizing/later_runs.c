#include "analyze/sizing/later_runs.h"

#define LEAST_MARGIN 1.15
#define WIDEST_MARGIN 1.5

typedef struct {
    int64_t time;
    LaterNeed needs[NEED_COUNT]; /* once closed, of this tally and of all after it */
} LaterStep;

LaterRuns *later_runs_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(LaterStep));
}

/* Runs that peaked at 80 GiB get the 100 that they asked for, but 120 if they asked for 900. Of
 * runs that completed with no peak on record, only the request is known to suffice. */
static LaterNeed need_of_tally(const Tallies *tallies, const SizingTally *tally, Need need)
{
    const NeedTally *part = &tally->needs[need];
    int64_t highest =
        part->bin_count > 0 ? tallies_bins(tallies, part)[part->bin_count - 1].high : 0;
    double enough = WIDEST_MARGIN * (double)highest;
    if (part->request > 0) {
        enough = highest <= part->request ? MIN(enough, (double)part->request)
                                          : LEAST_MARGIN * (double)highest;
    }
    if (part->trusted_runs == 0 && tally->needs[NEED_TIME].trusted_runs > 0) {
        enough = MAX(enough, (double)part->request);
    }
    enough = MAX(enough, GROWTH_AFTER_KILL * (double)part->kill_bound);
    return (LaterNeed){MAX(highest, part->kill_bound),
                       enough > 0 ? need_round_up(need, enough) : 0};
}

void later_runs_add(LaterRuns *runs, const Tallies *tallies, const SizingTally *tally, int64_t time)
{
    LaterStep step = {.time = time};
    for (Need need = 0; need < NEED_COUNT; need++) {
        step.needs[need] = need_of_tally(tallies, tally, need);
    }
    g_array_append_val(runs, step);
}

static int earliest_first(gconstpointer a, gconstpointer b)
{
    int64_t left = ((const LaterStep *)a)->time;
    int64_t right = ((const LaterStep *)b)->time;
    return (left > right) - (left < right);
}

static void cover(LaterNeed *later, LaterNeed other)
{
    later->used = MAX(later->used, other.used);
    later->enough = MAX(later->enough, other.enough);
}

void later_runs_close(LaterRuns *runs)
{
    g_array_sort(runs, earliest_first);
    for (guint i = runs->len; i-- > 1;) {
        LaterStep *step = &g_array_index(runs, LaterStep, i);
        for (Need need = 0; need < NEED_COUNT; need++) {
            cover(&step[-1].needs[need], step->needs[need]);
        }
    }
}

void later_runs_cover(const LaterRuns *runs, int64_t time, Need need, LaterNeed *later)
{
    guint first = 0;
    for (guint end = runs->len; first < end;) {
        guint middle = (first + end) / 2;
        if (g_array_index(runs, LaterStep, middle).time <= time) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    if (first < runs->len) {
        cover(later, g_array_index(runs, LaterStep, first).needs[need]);
    }
}
