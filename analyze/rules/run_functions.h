/* SQL functions for rules that read measured_runs. docs/site-rules.md lists them. */
#pragma once

#include "core/store.h"

#include <stdint.h>

/* What these_runs() gives is an array of these. */
typedef struct {
    uint32_t run; /* its place in the census's runs, unless the rule made it up */
    float weight;
} WeighedRun;

bool run_functions_add(Store *store, GError **error);
