/* Slurm measures steps, not jobs. This folds a job's steps into its record. */
#pragma once

#include "ingest/slurm/values.h"

typedef struct {
    int64_t id; /* as SlurmId.step */
    JobState state;
    int64_t exit_code;
    int64_t start_time;
    int64_t end_time;
    int64_t tasks;
    int64_t cpus;
    int64_t nodes;
    int64_t cpu_ms;
    int64_t sampled_cpu_ms; /* from the TRES usage, in whole seconds */
    SlurmSize largest_task_memory;
    SlurmSize mean_task_memory;
    SlurmSize total_memory;
    int64_t io_bytes;
    int64_t gpu_use_pct;
    int64_t gpu_mem_bytes;
} SlurmStep;

/* Sets the job's use of CPU, memory, I/O, GPUs and nodes, and what the steps tell of its end.
 * `cpu_ms` may hold the job row's total already. `hosts` is as `step_nodes_note` made it. Reorders
 * `steps`; one that is repeated counts once. */
void steps_fold(SlurmStep *steps, size_t count, Text hosts, Job *job);
