/* What the names of a workload's jobs have in common. */
#pragma once

#include "core/text.h"

/* Drops Nextflow's "_(tag)", turns UUIDs, hex tokens of 8 or more characters and runs of digits
 * into "#", and collapses repeats: "align_12_7.sh" gives "align_#.sh". The result lives in
 * `buffer`. */
Text stem_of(Text name, GString *buffer);
