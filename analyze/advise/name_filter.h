/* The --name of `advise`. */
#pragma once

#include <stdbool.h>

/* Whether `wanted`, in which * and ? are wildcards, is a part of `name`. Case is ignored, a colon
 * is the _ that Nextflow makes of it, and a stem's # stands for any digits. NULL wants every name.
 */
bool name_is_wanted(const char *wanted, const char *name);
