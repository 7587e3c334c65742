/* What advice would have saved and killed. Each Monday's advice, from the four weeks before it, is
 * tried on the jobs that were submitted in the week that follows. */
#pragma once

#include "analyze/sizing/need.h"
#include "core/selection.h"

typedef enum {
    ADVISER_JOBAUDIT,
    ADVISER_LAST_JOB,   /* the workload's last completed run, and 20% */
    ADVISER_PERCENTILE, /* the 90th percentile of its completed runs of those weeks, and 15% */
    ADVISER_FIRST_TRY,  /* jobaudit's, for memory, where a job that it kills is retried */
    ADVISER_COUNT,
} Adviser;

/* Only advice to ask for less is tried. Amounts are byte-seconds or core-seconds. */
typedef struct {
    int64_t advised_jobs;
    int64_t killed_jobs;
    double freed; /* a killed job frees nothing, and a failed first try is charged in full */
    double top_user_freed; /* by the user who frees most */

    /* What killed jobs had run: up to the advised limit, or for memory their whole length. */
    double lost_core_s;
} ReplayOutcome;

typedef struct {
    int64_t jobs; /* whose request and use are both known */
    int64_t retriable_jobs;
    double unused;
    ReplayOutcome outcomes[ADVISER_COUNT];
} ReplayScore;

typedef struct {
    double core_s; /* of all the selected jobs */
    ReplayScore needs[NEED_COUNT];
} ReplayResult;

/* Scores the selected jobs. Those of a first week have no advice, and count all the same. */
bool replay_run(Store *store, const Config *config, const Selection *selection,
                ReplayResult *result, GError **error);
