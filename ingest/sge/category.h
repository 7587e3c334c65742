/* A job's requests, from the `category` of its record, such as
 * "-q all.q -l h_data=1G,h_rt=600 -soft -l h_data=9G -pe shared 2". */
#pragma once

#include "ingest/sge/site.h"

/* Quantities are for the whole job, and UNKNOWN where nothing finite was asked. */
typedef struct {
    Text resources; /* the hard -l list */
    Text mem_resource;
    int64_t mem_bytes;
    bool mem_per_slot;
    int64_t mem_limit_bytes; /* the lowest request that Grid Engine enforces */
    Text time_resource;
    int64_t wall_s;
    int64_t wall_limit_s; /* the lowest likewise: s_rt ends a job that does not catch its signal */
    int64_t gpus;         /* 0 if nothing suggests one */
    Text gpu_type;
    bool exclusive;
    bool interactive;
} SgeRequest;

SgeRequest sge_category_parse(Text category, int64_t slots, const SgeSite *site);
