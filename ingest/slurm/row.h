/* Turns the values of one row into a job or a step. */
#pragma once

#include "ingest/slurm/allocation.h"
#include "ingest/slurm/dates.h"
#include "ingest/slurm/layout.h"
#include "ingest/slurm/steps.h"

typedef struct {
    const SacctLayout *layout;
    const SacctFields *fields;
    DateReader *dates;
    AllocationTexts *texts;
    SacctColumn bad_column;   /* the first with a value not of its kind, or COLUMN_UNUSED */
    DateVerdict date_verdict; /* if that is a date */
} SacctRow;

static inline Text row_text(const SacctRow *row, SacctColumn column)
{
    return row->fields->values[row->layout->places[column]];
}

/* These set `bad_column` and return false if a value is wrong. The job borrows the row's texts. */
bool row_read_id(SacctRow *row, SlurmId *id);
bool row_read_job(SacctRow *row, const SlurmId *id, Job *job);
bool row_read_step(SacctRow *row, const SlurmId *id, SlurmStep *step);

/* Names the bad value. Free with g_free. */
char *row_problem(const SacctRow *row);
