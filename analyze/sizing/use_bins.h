/* A histogram of what runs used. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Runs whose use is within 9% of each other, and rounds up to the same amount. */
typedef struct {
    int64_t high;
    int64_t runs;
} UseBin;

/* The least `high` that at most `allowed` runs passed: of 5 runs at 10 and 2 at 30, it is 30 for 0
 * or 1, and 10 for 2 to 6. With no more runs than `allowed`, it is 0. Reorders the bins. */
int64_t use_bins_select(UseBin *bins, size_t count, int64_t allowed);
