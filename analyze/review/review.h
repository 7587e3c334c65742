/* One job or array, with the findings and the advice of its workloads. */
#pragma once

#include "core/selection.h"

typedef struct {
    int64_t number;
    char task[24]; /* as in "_4"; empty for the whole job */
} JobId;

/* Reads "12", "12_4", "12.4" or "12+0"; a Slurm step such as "12.batch" or "12_4.extern" stands for
 * its job. Fails as wrong usage. */
bool job_id_parse(const char *text, JobId *id, GError **error);

/* Fills the TEMP tables of sql/statements/review.sql, once for a store. The cluster and user of
 * `selection` narrow the search. With `use_period` the findings are those of its period. Without,
 * they come from the kept analysis that covers the job, if no load has overtaken it (its period
 * is analyzed again where it lacks the workload's request); else from the
 * selection's period if the job ended in it, or from the job's month. */
bool review_job(Store *store, const Config *config, const Selection *selection, bool use_period,
                const JobId *id, bool *is_found, GError **error);
