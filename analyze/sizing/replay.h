/* What advice would have saved and killed: each month's is tried on the jobs of the next. */
#pragma once

#include "analyze/sizing/tally.h"
#include "core/selection.h"

typedef enum {
    ADVISER_JOBAUDIT,
    ADVISER_LAST_JOB,   /* the workload's last completed run, and 20% */
    ADVISER_PERCENTILE, /* the 90th percentile of its completed runs of the month, and 15% */
    ADVISER_COUNT,
} Adviser;

/* Only advice to ask for less is tried. Amounts are byte-seconds or core-seconds. */
typedef struct {
    int64_t advised_jobs;
    int64_t killed_jobs;
    double freed; /* a killed job frees nothing */
} ReplayOutcome;

typedef struct {
    int64_t jobs; /* whose request and use are both known */
    double unused;
    ReplayOutcome outcomes[ADVISER_COUNT];
} ReplayScore;

/* Scores the selected jobs, one ReplayScore for each Need. Jobs of a first month have no advice,
 * and count all the same. */
bool replay_run(Store *store, const Config *config, const Selection *selection, ReplayScore *scores,
                GError **error);
