/* Which workloads an analysis puts in the view workload_advice. A site may have 200,000 of them,
 * so a command asks only for what it shows. */
#pragma once

#include "core/text.h"

typedef enum {
    ADVICE_OF_TASKS, /* the sizes of Nextflow's and Snakemake's workloads */
    ADVICE_SIZES,    /* the sizes of all */
    ADVICE_IN_FULL,  /* also their fixes, and none of their findings is added up with others */
} AdviceDepth;

typedef struct {
    AdviceDepth depth;
    const char *workloads; /* only those whose public ids are in this text; NULL for all */
} AdviceScope;

static inline bool advice_is_in_full(const AdviceScope *scope, const char *workload)
{
    return scope->depth == ADVICE_IN_FULL && workload != NULL
           && (scope->workloads == NULL || strstr(scope->workloads, workload) != NULL);
}
