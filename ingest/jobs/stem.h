/* What the names of a workload's jobs have in common. */
#pragma once

#include "core/job.h"
#include "core/units.h"

/* Drops Nextflow's "_(tag)", turns UUIDs, hex tokens of 8 or more characters and runs of digits
 * into "#", and collapses repeats: "align_12_7.sh" gives "align_#.sh". The result lives in
 * `buffer`. */
Text stem_of(Text name, GString *buffer);

/* The number that gives `name` when it replaces the one "#" of `stem`, or UNKNOWN. */
int64_t stem_number(Text stem, Text name);

/* The reverse. The result lives in `buffer`. */
Text stem_with_number(Text stem, int64_t number, GString *buffer);

/* The stem of the job's workload. */
static inline Text stem_of_job(const Job *job, GString *buffer)
{
    return job->stem.length > 0 ? job->stem : stem_of(job->name, buffer);
}
