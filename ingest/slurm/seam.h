/* Finds the header of a dump that was appended to one cut short, and so begins within a line. */
#pragma once

#include "ingest/slurm/cutter.h"

/* `text` holds whole lines, and its first `length` bytes were taken for one record or one bad line.
 * True if a header ends them; `offset` is then where it begins. Spoils the cutter's pieces. */
bool seam_find(Cutter *cutter, Text text, size_t length, size_t *offset);
