/* An INSERT of several runs at once. It names only the columns that some run has had a value for,
 * so that a field which a site's records lack costs no time. */
#pragma once

#include "ingest/jobs/run_columns.h"

/* With SQLite's 999 parameters, this leaves room for 62 columns. */
#define RUN_INSERT_MOST_ROWS 16

/* Begin with the first three set and all else zero. */
typedef struct {
    Store *store;
    bool is_part; /* into `run_parts` */
    int row_count;

    Statement *statement;
    int named[RUN_COLUMN_COUNT];
    int named_count;
    int left_out[RUN_COLUMN_COUNT];
    int left_out_count;
    RunCell bound[RUN_INSERT_MOST_ROWS * RUN_COLUMN_COUNT]; /* by parameter */
} RunInsert;

/* Inserts `row_count` rows. */
bool run_insert_send(RunInsert *insert, const RunColumns *rows, GError **error);

void run_insert_clear(RunInsert *insert);
