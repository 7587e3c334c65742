/* Turns the values of one row into a job or a step. */
#pragma once

#include "ingest/slurm/allocation.h"
#include "ingest/slurm/dates.h"
#include "ingest/slurm/layout.h"
#include "ingest/slurm/steps.h"

typedef struct {
    const Layout *layout;
    const Fields *fields;
    DateReader *dates;
    AllocationTexts *texts;
    Column bad_column;        /* the first with a value not of its kind, or COLUMN_UNUSED */
    DateVerdict date_verdict; /* if that is a date */
} Row;

static inline Text row_text(const Row *row, Column column)
{
    return row->fields->values[row->layout->places[column]];
}

/* These set `bad_column` and return false if a value is wrong. The job borrows the row's texts. */
bool row_read_id(Row *row, SlurmId *id);
bool row_read_job(Row *row, const SlurmId *id, Job *job);
bool row_read_step(Row *row, const SlurmId *id, SlurmStep *step);

/* Names the bad value. Free with g_free. */
char *row_problem(const Row *row);
