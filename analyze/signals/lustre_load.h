/* The load that Lustre's job_stats show, job by job. */
#pragma once

#include "analyze/signals/attribution.h"

/* The job's number in a Lustre job id such as "123", "123.node7" or "SLURM_JOB123:0:node7". UNKNOWN
 * for any other, such as "cp.1000", which is a program and a uid. */
int64_t lustre_job_number(Text id);

/* Books the load of every sample that bears on `period`. Texts are interned in `texts`. */
bool lustre_load_fill(Store *store, Period period, const Occupancy *occupancy, GStringChunk *texts,
                      Attribution *attribution, GError **error);
