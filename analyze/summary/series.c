#include "analyze/summary/series.h"

#include <string.h>

#define INSERTION_SORT_MAX 16

void series_clear(Series *series)
{
    g_free(series->values);
}

static void insertion_sort(double *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t j = i;
        for (; j > 0 && values[j - 1] > value; j--) {
            values[j] = values[j - 1];
        }
        values[j] = value;
    }
}

/* Sorting is a tenth of an analysis, and qsort takes half as long again: this compares inline. */
static void merge_sort(double *values, size_t count, double *spare)
{
    if (count <= INSERTION_SORT_MAX) {
        insertion_sort(values, count);
        return;
    }
    size_t half = count / 2;
    merge_sort(values, half, spare);
    merge_sort(values + half, count - half, spare);
    if (values[half - 1] <= values[half]) {
        return;
    }
    memcpy(spare, values, half * sizeof *values);
    size_t left = 0;
    size_t right = half;
    while (left < half && right < count) {
        size_t takes_right = values[right] < spare[left];
        *(values + left + right - half) = MIN(values[right], spare[left]);
        right += takes_right;
        left += 1 - takes_right;
    }
    memcpy(values + left + right - half, spare + left, (half - left) * sizeof *values);
}

void series_sort(Series *series)
{
    g_autofree double *spare = g_new(double, series->count / 2);
    merge_sort(series->values, series->count, spare);
}

double series_quantile(const Series *series, double share)
{
    size_t rank = (size_t)ceil(share * (double)series->count);
    return series->count > 0 ? series->values[MAX(rank, 1) - 1] : NAN;
}

void spans_clear(Spans *spans)
{
    series_clear(&spans->starts);
    series_clear(&spans->ends);
}

SpansPeak spans_peak(Spans *spans)
{
    series_sort(&spans->starts);
    series_sort(&spans->ends);
    SpansPeak peak = {NAN, NAN};
    size_t ended = 0;
    for (size_t i = 0; i < spans->starts.count; i++) {
        while (spans->ends.values[ended] <= spans->starts.values[i]) {
            ended++;
        }
        double open = (double)(i + 1 - ended);
        if (!(open <= peak.count)) {
            peak = (SpansPeak){open, spans->starts.values[i]};
        }
    }
    return peak;
}
