/* The selected runs of some workloads, in memory. */
#pragma once

#include "analyze/summary/census.h"

typedef struct {
    int64_t id;
    const char *group; /* by the selection's `group_by` */
    const char *account;
    const char *qos;
    const char *pe;
    const char *resources;
    const char *mem_resource;
} Context;

/* A million of these are held at once: hence the narrow types. */
struct Run {
    int64_t id;
    int64_t number;
    const Context *context;
    double submit_time;
    double start_time;
    double end_time;
    double mem_peak_bytes;
    double io_bytes;
    float held_s;
    float wall_s;
    float cpu_s;
    float lost_wall_s;
    float cores; /* those asked for, if the grant is not known; 0 on the access point */
    float nodes;
    float tasks;
    float gpu_use_pct;
    uint32_t flags;
    uint32_t task;
    uint32_t workdir;
    uint16_t day; /* for run_reader_day_time */
    uint16_t origin;
    uint8_t state;
    uint8_t peak_basis;
};

typedef struct RunReader RunReader;

/* The arguments are borrowed. */
RunReader *run_reader_new(Store *store, Census *census, const Selection *selection, GTimeZone *zone,
                          GError **error);

void run_reader_free(RunReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunReader, run_reader_free)

/* Gives these workloads their `runs`, which last until the next call. */
bool run_reader_load(RunReader *reader, Workload *const *workloads, size_t count, GError **error);

/* The midnight that began the day on which a run ended; NAN if it is undated. */
double run_reader_day_time(const RunReader *reader, uint16_t day);

static inline double run_core_hours(const Run *run)
{
    return fmax((double)run->cores * run->wall_s / HOUR_S, 0);
}

static inline double run_load(const Run *run)
{
    return run->wall_s > 0 ? (double)run->cpu_s / run->wall_s : NAN;
}

/* When holds, dependencies and throttles let it go. */
static inline double run_ready_time(const Run *run)
{
    return run->submit_time + run->held_s;
}
