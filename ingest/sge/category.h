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
    int64_t wall_s;
    int64_t wall_limit_s; /* the lowest likewise: s_rt ends a job that does not catch its signal */
    int64_t gpus;         /* 0 if nothing suggests one */
    bool exclusive;
    bool interactive;
} SgeRequest;

SgeRequest sge_category_parse(Text category, int64_t slots, const SgeSite *site);

/* Reads "1.5G", "500m", "1e9" or "0x40000000": lower case is powers of 1000, upper case of 1024.
 * UNKNOWN for anything else, and for "infinity". */
int64_t sge_parse_bytes(Text text);

/* Reads "27000", "7:30:00" or "1::". UNKNOWN likewise. */
int64_t sge_parse_seconds(Text text);
