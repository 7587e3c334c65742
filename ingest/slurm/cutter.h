/* Cuts the text of one record into its columns' values. */
#pragma once

#include "ingest/slurm/align.h"

typedef enum {
    CUT_DONE,
    CUT_TOO_FEW,
    CUT_TOO_MANY,
    CUT_AMBIGUOUS,
    CUT_MISALIGNED, /* of fixed width */
    CUT_ID_LOST,    /* likewise */
} CutVerdict;

/* Values point into the record or into this, and last until the next call. */
typedef struct {
    SacctLayout layout;
    SacctFields fields;
    bool had_surplus; /* the last record had more delimiters than the header */
    size_t piece_count;
    Text pieces[MOST_PIECES];
    GString *unquoted;
} Cutter;

Cutter *cutter_new(void);
void cutter_free(Cutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cutter, cutter_free)

/* Fills `fields`. The values are not checked unless that is needed to place them. */
CutVerdict cutter_cut(Cutter *cutter, Text record);

/* Whether it can be cut so that each value is of its column's kind. */
bool cutter_fits(Cutter *cutter, Text record);

/* Fills `pieces` with what stands between the delimiters, and returns how many there are. */
size_t cutter_split(Cutter *cutter, Text text);

/* How many of the first `most` pieces of the last split are of their columns' kinds, in a row. */
size_t cutter_valid_pieces(const Cutter *cutter, size_t most);
