/* What some jobs were granted and used. sql/statements/analysis.sql explains the figures. */
#pragma once

#include "analyze/summary/row_writer.h"
#include "analyze/summary/runs.h"

typedef struct {
    double jobs;
    double completed_jobs;
    double failed_jobs; /* or killed for time or memory */
    double core_hours;
    double measured_core_hours;
    double cpu_hours;
    double idle_core_hours;
    double mem_reserved_gib_hours;
    double mem_used_gib_hours;
    double gpu_hours;
    double io_bytes;
    double mem_idle_gib_hours;
    double killed_core_hours;
} Usage;

#define USAGE_NONE ((Usage){0, 0, 0, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, 0})

/* The fields of a struct's member `usage`, but for failed_jobs. */
#define USAGE_FIELD(Type, name) FIELD_AT(Type, #name, usage.name)
#define USAGE_FIELDS(Type)                                                                     \
    USAGE_FIELD(Type, jobs), USAGE_FIELD(Type, completed_jobs), USAGE_FIELD(Type, core_hours), \
        USAGE_FIELD(Type, measured_core_hours), USAGE_FIELD(Type, cpu_hours),                  \
        USAGE_FIELD(Type, idle_core_hours), USAGE_FIELD(Type, mem_reserved_gib_hours),         \
        USAGE_FIELD(Type, mem_used_gib_hours), USAGE_FIELD(Type, gpu_hours),                   \
        USAGE_FIELD(Type, io_bytes), USAGE_FIELD(Type, mem_idle_gib_hours),                    \
        USAGE_FIELD(Type, killed_core_hours)

Usage usage_of_run(const Run *run, const Measure *measure);

/* A sum is unknown only while all its parts are. */
void usage_add(Usage *sum, const Usage *part);
