/* Dumps made with sacct -n, whose layout has to be found from their rows. */
#pragma once

#include "ingest/slurm/cutter.h"

/* Gives the cutter the layout of `columns` (as layout_from_list takes them) with the delimiter that
 * makes the most of the first lines of `text` fit. False if none makes any fit. */
bool headerless_find_layout(Cutter *cutter, const SacctLayout *columns, Text text);

/* True if the first lines have the look of sacct's rows, whatever their columns. */
bool headerless_is_likely(Text text);
