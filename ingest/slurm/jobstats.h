/* The summary that Jobstats leaves in a job's AdminComment: "JS1:", then base64 of gzip of JSON. */
#pragma once

#include "core/job.h"

/* Sums over the job's nodes and GPUs. One that lacks a node's or a GPU's term is UNKNOWN. */
typedef struct {
    int64_t span_s; /* of the run that it describes */
    int64_t nodes;
    int64_t cpu_ms;
    int64_t mem_peak_bytes;
    int64_t idle_nodes;
    int64_t gpus;
    int64_t gpu_use_pct;
    int64_t gpu_mem_peak_bytes;
    int64_t idle_gpus;
} Jobstats;

/* False if the comment holds no summary, a damaged one, or one that inflates past 1 MiB. */
bool jobstats_parse(Text comment, Jobstats *stats);

/* Puts its figures in the place of those that Slurm measured, which must be there already. */
void jobstats_apply(const Jobstats *stats, Job *job);
