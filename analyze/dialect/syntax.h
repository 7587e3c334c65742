/* What each scheduler's or workflow tool's file provides, and the arithmetic that they share. */
#pragma once

#include "analyze/dialect/dialect.h"
#include "analyze/dialect/wording.h"

typedef struct {
    const char *wording; /* an embedded file; a kind that it lacks gets the neutral wording */
    const char *comment; /* begins a comment line */
    Label (*duration)(int64_t seconds);
    /* Sets the values of the "request" section. `fix->advised` holds only what changes. */
    void (*size_request)(const Fix *fix, Values *values);
} Syntax;

extern const Syntax slurm_syntax;
extern const Syntax sge_syntax;
extern const Syntax condor_syntax;
extern const Syntax nextflow_syntax;
extern const Syntax snakemake_syntax;

/* Rounds up. `amount` must not be negative. */
static inline int64_t divide_up(int64_t amount, int64_t parts)
{
    return amount / parts + (amount % parts != 0);
}

/* The memory of the whole job after the fix, or 0 if that is not known. */
static inline int64_t fix_total_mem_bytes(const Fix *fix)
{
    return fix->advised.mem_bytes > 0 ? fix->advised.mem_bytes
                                      : MAX(fix->present.sizes.mem_bytes, 0);
}

/* Rounded up to MiB: "2G" or "2341M". */
Label size_label(int64_t bytes);

/* "7:30:00" */
Label clock_label(int64_t seconds);
