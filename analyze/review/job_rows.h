/* Adds up the runs of one job id into the rows of temp.reviewed, by the measure. */
#pragma once

#include "analyze/review/review.h"

/* A row for each run, except that a whole array has one for each workload that its tasks are in.
 * The cluster and user of `selection` narrow the search. */
bool job_rows_fill(Store *store, const Config *config, const Selection *selection, const JobId *id,
                   GError **error);
