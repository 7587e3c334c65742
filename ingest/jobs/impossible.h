/* Records that no job can have left. One of them would move the report to 2038, or give one user
 * the whole cluster. sql/schema/002-jobs.sql applies the same tests to what was stored before. */
#pragma once

#include "core/job.h"

#define LONGEST_LIFE_S (3650 * DAY_S)

/* Why the record cannot be true at the time `now`, or NULL. Free with g_free. */
char *impossible_reason(const Job *job, int64_t now);
