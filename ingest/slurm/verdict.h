/* Why a job waits or ended, as far as its own row says. */
#pragma once

#include "ingest/slurm/values.h"

typedef struct {
    Text state;  /* as written: several of Slurm's states share one JobState */
    Text reason; /* the last cause of waiting, which Slurm keeps after the job has run */
    Text failed_node;
    Text cancelled_by;
    int64_t worst_step_exit; /* DerivedExitCode */
    bool subtracts_128;      /* the record may give the exit code 139 as 11 */
} SlurmVerdict;

/* Sets `cause`, `reason` and `ended_by`, and corrects the state and the exit code. The job's times
 * and flags must be filled in already. */
void verdict_describe(const SlurmVerdict *verdict, bool never_ran, Job *job);

/* Adds what the exit code of one step that srun launched says of the job. */
void verdict_add_step(int64_t step_exit, Job *job);
