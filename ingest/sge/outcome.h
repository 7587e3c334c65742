/* How a Grid Engine job ended, from `failed` and `exit_status`. */
#pragma once

#include "ingest/sge/category.h"
#include "ingest/sge/record.h"

/* Sets the state, its cause, the exit code and, where the record's figures are valid, the usage.
 * The job's times and request must be filled in already. */
void sge_outcome_apply(const SgeRecord *record, const SgeRequest *request, const SgeSite *site,
                       Job *job);
