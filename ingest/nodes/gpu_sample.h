/* What one GPU snapshot says of the jobs on its host, and how such snapshots are stored. */
#pragma once

#include "ingest/fact_writer.h"

typedef struct {
    int64_t index;
    int64_t use_pct;
    int64_t mem_bytes; /* may be UNKNOWN */
} GpuReading;

typedef struct {
    char *scheduler;
    int64_t number;
    int64_t task; /* -1 if there is none */
    char *schedd;
    char *start;      /* any text that differs between two starts */
    GArray *readings; /* of GpuReading: the job used no other GPU of the host */
} GpuJob;

typedef struct {
    const char *host;
    int64_t time;
    GPtrArray *jobs; /* of GpuJob */
} GpuSample;

/* Takes a GpuSample, and adds it to its jobs' sums. */
extern const FactWriter gpu_sample_writer;

/* Gives finished runs the means of their samples, unless they have Jobstats' own. Call it in a
 * transaction after each load, since either may come first. `all` is for runs that were reread. */
bool gpu_samples_apply(Store *store, bool all, GError **error);
