/* Slurm's lists of trackable resources (TRES). */
#pragma once

#include "ingest/slurm/values.h"

#define MOST_GPU_TYPES 3

/* What jobaudit uses of a list such as "cpu=2,mem=4G,gres/gpu:a100=1". Texts are borrowed. */
typedef struct {
    int64_t cpus;
    int64_t cpu_ms; /* in a list of usage */
    int64_t nodes;
    int64_t billing;
    int64_t disk_bytes;
    SlurmSize memory;

    int64_t gpus;       /* 0 if the list names other things only */
    int64_t typed_gpus; /* fewer than `gpus` where the site accounts only some types */
    int64_t gpu_use_pct;
    int64_t gpu_mem_bytes;
    bool shares_gpu; /* by shards or MPS */
    size_t gpu_type_count;
    Text gpu_types[MOST_GPU_TYPES];
} Tres;

void tres_clear(Tres *tres);

/* Notes a generic resource such as "gpu", "gpu:a100", "gpumem" or "shard". */
void tres_add_generic(Tres *tres, Text name, int64_t amount);

/* False if it is not such a list. An empty text leaves everything unknown. */
bool slurm_parse_tres(Text text, Tres *tres);

/* Adds a list such as "gpu:2" or "gpu:a100:2,mic:1", which Slurm printed before 20.11. */
void tres_add_gres_list(Tres *tres, Text text);
