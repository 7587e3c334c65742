#include "analyze/sizing/use_bins.h"

/* Moves the bins above `bound` to the front, and returns how many they are. It has no branch to
 * mispredict. */
static size_t gather_above(UseBin *bins, size_t count, int64_t bound, int64_t *runs)
{
    size_t above = 0;
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        UseBin bin = bins[i];
        int64_t is_above = bin.high > bound;
        bins[i] = bins[above];
        bins[above] = bin;
        above += (size_t)is_above;
        total += is_above * bin.runs;
    }
    *runs = total;
    return above;
}

/* Hoare's selection. Sorting the bins would make a year's first analysis take twice as long. */
int64_t use_bins_select(UseBin *bins, size_t count, int64_t allowed)
{
    while (count > 0) {
        int64_t pivot = bins[count / 2].high;
        int64_t higher_runs = 0;
        size_t higher = gather_above(bins, count, pivot, &higher_runs);
        if (higher_runs > allowed) {
            count = higher;
            continue;
        }
        int64_t equal_runs = 0;
        size_t equal = gather_above(bins + higher, count - higher, pivot - 1, &equal_runs);
        allowed -= higher_runs + equal_runs;
        if (allowed < 0) {
            return pivot;
        }
        bins += higher + equal;
        count -= higher + equal;
    }
    return 0;
}
