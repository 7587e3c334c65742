/* Slurm measures steps, not jobs. This folds a job's steps into its record. */
#pragma once

#include "ingest/slurm/values.h"

typedef struct {
    int64_t id; /* as SlurmId.step */
    JobState state;
    int64_t start_time;
    int64_t end_time;
    int64_t tasks;
    int64_t cpus;
    int64_t cpu_ms;
    SlurmSize largest_task_memory;
    SlurmSize mean_task_memory;
    SlurmSize total_memory;
    int64_t io_bytes;
    int64_t gpu_use_pct;
} SlurmStep;

/* Sets the job's use of CPU, memory, I/O and GPUs, and tells a death for want of memory from other
 * failures. `cpu_ms` may hold the job row's total already. Reorders `steps`; one that is repeated
 * counts once. */
void steps_fold(SlurmStep *steps, size_t count, Job *job);
