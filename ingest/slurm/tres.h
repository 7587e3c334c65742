/* Slurm's lists of trackable resources (TRES). */
#pragma once

#include "ingest/slurm/values.h"

/* What jobaudit uses of a list such as "cpu=2,mem=4G,gres/gpu:a100=1". */
typedef struct {
    int64_t cpus;
    int64_t nodes;
    int64_t gpus; /* 0 if the list names other things only */
    int64_t gpu_use_pct;
    int64_t disk_bytes;
    SlurmSize memory;
} Tres;

#define NO_TRES ((Tres){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, NO_SIZE})

/* False if it is not such a list. An empty text gives NO_TRES. */
bool slurm_parse_tres(Text text, Tres *tres);

/* The GPUs in a list such as "gpu:2" or "gpu:a100:2,mic:1", which Slurm printed before 20.11. */
int64_t slurm_gres_gpus(Text text);
