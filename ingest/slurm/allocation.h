/* What every form of dump says of a job itself, and how that becomes a neutral record. */
#pragma once

#include "ingest/slurm/submit_line.h"
#include "ingest/slurm/tres.h"
#include "ingest/slurm/verdict.h"

typedef struct {
    Tres requested;
    Tres allocated;
    SlurmSize memory; /* ReqMem */
    int64_t suspended_s;
    bool no_start; /* the record says that it has none, rather than lacking the column */
    SlurmSubmission submission;
    SlurmVerdict verdict;
} Allocation;

/* Room for the texts of a job that stand nowhere in its record. */
typedef struct {
    WordList resources;
    WordList gpu_type;
} AllocationTexts;

/* Completes a job that holds the record's plain values: settles what was asked and granted, and
 * clears what Slurm prints for jobs that have not started or ended. */
void allocation_describe(const Allocation *allocation, AllocationTexts *texts, Job *job);
