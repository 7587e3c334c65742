/* One user's history, pooled in the four ways that the method looks at it. */
#pragma once

#include "analyze/sizing/history.h"

typedef struct {
    int64_t trusted_runs;
    int64_t days; /* on which a trusted run ended */
    int64_t kill_bound;
    int64_t highest;
    int64_t median; /* half as many runs as are trusted used this much or more */

    /* `highest`, or with a long record of times what all but one run in 100 stayed under. */
    int64_t level;
} Pool;

typedef struct {
    int64_t request; /* 0 if unknown */
    int64_t nodes;
    bool ever_fell_short; /* a run was killed or overran */

    /* In the months that overlap the period. */
    int64_t recent_runs;
    int64_t recent_kills;
    int64_t recent_overruns;

    const Pool *own;
    const Pool *same_request; /* all the user's jobs that asked for this much */
    const Pool *same_program; /* with this name stem and cores; NULL if the jobs have no name */
    const Pool *user;
} Evidence;

typedef struct UserEvidence UserEvidence;

UserEvidence *user_evidence_read(History *history, const char *owner, GError **error);

void user_evidence_free(UserEvidence *user);

/* One for each Need; NULL if the workload has no run in the months that overlap the period. */
const Evidence *user_evidence_find(const UserEvidence *user, int64_t workload);
