/* A run as it is stored, and the merging of two records of one run. */
#pragma once

#include "ingest/jobs/fields.h"

/* Raise it in a release whose readers correct what earlier ones gave. */
#define READERS_VERSION 2

typedef struct {
    Job job; /* its cluster is always set */

    /* For each field that has a slot: how far the job had got when the value was recorded, and
     * whether it is exact. Each is held as its difference from what the job's own state and flags
     * imply, so all are 0 unless unlike records were merged. */
    uint8_t provenance[JOB_FIELD_COUNT];

    int readers_version; /* the oldest that had a part in it */
    int64_t id;          /* of its row; 0 if it has none */
} StoredRun;

/* Drops what cannot be known yet, such as the exit code of a running job. */
void run_fill(StoredRun *run, const Job *job);

/* The best of both, as core/job_fields.h says for each field. It borrows their texts and has no
 * id. Order and grouping make no difference, except that of two reasons why a job still waits the
 * one in `b` is taken as the newer. */
StoredRun run_merge(const StoredRun *a, const StoredRun *b);

/* The same for a run that older readers gave and a record of it read afresh, which wins wherever
 * it is no worse: "1,024" cores read as 1 are put right, and so is a value that was too high. */
StoredRun run_correct(const StoredRun *old, const StoredRun *fresh);

/* Ids and versions are not compared. */
bool run_equal(const StoredRun *a, const StoredRun *b);
