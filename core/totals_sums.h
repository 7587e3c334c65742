/* Adds up runs in memory, by the day of their end and by whose they are. */
#pragma once

#include "core/job.h"
#include "core/measure.h"
#include "core/period.h"
#include "core/statement.h"

/* Totals of another version are made again. Raise the addend when a figure changes. */
#define TOTALS_VERSION (100 * MEASURE_VERSION + 1)

/* Each run adds whole numbers, so that taking it away again leaves nothing behind. The counts of
 * runs for which a figure is known tell a sum of 0 from an unknown one. */
typedef enum {
    SUM_JOBS,
    SUM_FAILED_JOBS, /* or killed for time or memory */
    SUM_MEMORY_KILLS,
    SUM_CORE_JOBS,
    SUM_CORE_S,
    SUM_MEASURED_CORE_S, /* of the runs whose CPU time is known */
    SUM_CPU_MS,
    SUM_GPU_JOBS,
    SUM_GPU_S,
    SUM_BILLING_JOBS,
    SUM_BILLING_S,
    SUM_MIB_S,
    SUM_MEASURED_MIB_S, /* of the runs whose peak is known */
    SUM_USED_MIB_S,
    SUM_SHARED_MIB_S, /* of that, pages counted twice if the cluster kills for memory */
    SUM_COUNT,
} TotalsFigure;

typedef struct {
    double figures[SUM_COUNT];
} RunFigures;

void run_figures_of(const Job *job, RunFigures *amounts);

typedef struct TotalsSums TotalsSums;

/* `zone` must outlive it. */
TotalsSums *totals_sums_new(GTimeZone *zone);
void totals_sums_free(TotalsSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TotalsSums, totals_sums_free)

void totals_sums_clear(TotalsSums *sums);

/* `sign` is 1, or -1 to take the run away. Its texts are valid UTF-8. One with no end is put under
 * a day that starts at UNKNOWN. */
void totals_sums_add(TotalsSums *sums, const Job *job, const RunFigures *amounts, int sign);

/* A day that has sums, and by how many runs it has grown. False if there is none. */
bool totals_sums_peek(const TotalsSums *sums, Period *day, int64_t *jobs);

/* Takes that day away, running `add` ("totals/add") for each of its rows unless that is NULL. */
bool totals_sums_pop(TotalsSums *sums, Statement *add, GError **error);

/* The day of `zone` that holds `time`. */
Period totals_day_of(GTimeZone *zone, int64_t time);
