/* A growing list of numbers, for quantiles and sweeps over time. Zero-initialise it. */
#pragma once

#include <glib.h>
#include <math.h>

typedef struct {
    double *values;
    size_t count;
    size_t capacity;
} Series;

void series_clear(Series *series);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Series, series_clear)

/* Ignores NAN. */
static inline void series_add(Series *series, double value)
{
    if (isnan(value)) {
        return;
    }
    if (series->count == series->capacity) {
        series->capacity = MAX(64, 2 * series->capacity);
        series->values = g_renew(double, series->values, series->capacity);
    }
    series->values[series->count++] = value;
}

void series_sort(Series *series);

/* Of a sorted series, by nearest rank: 0 gives the least value and 1 the greatest. NAN if empty. */
double series_quantile(const Series *series, double share);

/* Spans of time. */
typedef struct {
    Series starts;
    Series ends;
} Spans;

typedef struct {
    double count;
    double time; /* when it was first reached */
} SpansPeak;

void spans_clear(Spans *spans);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spans, spans_clear)

/* Ignores a span that is empty or has an unknown end. */
static inline void spans_add(Spans *spans, double start, double end)
{
    if (start < end) {
        series_add(&spans->starts, start);
        series_add(&spans->ends, end);
    }
}

/* The most that overlap; NAN if there are none. */
SpansPeak spans_peak(Spans *spans);
