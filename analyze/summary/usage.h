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

/* The fields of the Usage that is a struct's `member`, but for failed_jobs. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define USAGE_FIELD(Type, member, name) FIELD_AT(Type, #name, member.name)
#define USAGE_FIELDS(Type, member)                                                             \
    USAGE_FIELD(Type, member, jobs), USAGE_FIELD(Type, member, completed_jobs),                \
        USAGE_FIELD(Type, member, core_hours), USAGE_FIELD(Type, member, measured_core_hours), \
        USAGE_FIELD(Type, member, cpu_hours), USAGE_FIELD(Type, member, idle_core_hours),      \
        USAGE_FIELD(Type, member, mem_reserved_gib_hours),                                     \
        USAGE_FIELD(Type, member, mem_used_gib_hours),                                         \
        USAGE_FIELD(Type, member, mem_idle_gib_hours), USAGE_FIELD(Type, member, gpu_hours),   \
        USAGE_FIELD(Type, member, io_bytes), USAGE_FIELD(Type, member, killed_core_hours)

/* Work that `runs_to_limit` on purpose loses nothing when its time is up. */
Usage usage_of_run(const Run *run, const Measure *measure, bool runs_to_limit);

/* A sum is unknown only while all its parts are. */
void usage_add(Usage *sum, const Usage *part);
