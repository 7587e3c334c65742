/* Which process of a Nextflow pipeline, or rule of a Snakemake workflow, a job is a task of. */
#pragma once

#include "core/job.h"

/* What all tasks of the process have in their names, whatever their input and attempt:
 * "nf-MAP_PASS1" of "nf-MAP_PASS1_(sample7)", and "snakejob.align" of "snakejob.align.12.sh". Empty
 * if the job is no engine's task, or its names do not tell. It is a part of `name` or of `stem`. */
Text process_of_task(uint64_t flags, Text name, Text stem);

/* How tallies store a name: above 0, or 0 for an empty one. Another `seed` gives another hash. */
int64_t name_hash(Text text, uint64_t seed);
