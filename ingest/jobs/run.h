/* A run as it is stored, and the merging of two records of one run. */
#pragma once

#include "core/job.h"

typedef struct {
    Job job; /* its cluster is always set */

    /* For each field that records may disagree on, three bits: how far the job had got when the
     * value was recorded, and whether it is exact. They are held as the difference from what the
     * job's own state and flags imply, so all are 0 unless unlike records were merged. */
    uint64_t provenance;

    int64_t id; /* of its row; 0 if it has none */
} Run;

/* Drops what cannot be known yet, such as the exit code of a running job. */
Run run_of(const Job *job);

/* The best of both, whatever their order or grouping; it borrows their texts and has no id. A
 * later state beats an earlier one, known beats unknown, exact beats cut or rounded, and CPU and
 * wall time move as a pair. */
Run run_merge(const Run *a, const Run *b);

/* Ids are not compared. */
bool run_equal(const Run *a, const Run *b);
