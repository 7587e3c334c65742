/* Shares out the pieces of a row that has more delimiters than its header: sacct escapes nothing.
 */
#pragma once

#include "ingest/slurm/layout.h"

#define MOST_PIECES 4096

typedef enum {
    FIT_FOUND,
    FIT_NONE,      /* no way of reading it gives each column a value of its kind */
    FIT_AMBIGUOUS, /* two ways do, and they differ in more than free text */
} Fit;

/* `pieces` are the parts of one text between its delimiters, at least one for each column. */
Fit align_pieces(const SacctLayout *layout, const Text *pieces, size_t piece_count,
                 SacctFields *fields);
