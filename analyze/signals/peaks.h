/* The moments at which a series of loads stood out. */
#pragma once

#include <stddef.h>

#define PEAK_LIMIT 3

typedef struct {
    double usual; /* the median */
    size_t count;
    size_t bins[PEAK_LIMIT]; /* highest first */
} Peaks;

/* The highest bin is a peak unless it is 0; a lower one must be twice the usual. The slopes of a
 * peak are not further peaks: 1 9 8 3 1 7 1 has two, at 9 and 7. NAN is a bin with no samples. */
Peaks peaks_find(const double *rates, size_t count);
