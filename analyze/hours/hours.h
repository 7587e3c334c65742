/* Where each reserved hour went: it was used, is in a finding, is excused, or was not measured. */
#pragma once

#include "analyze/summary/census.h"
#include "core/measure.h"

/* What is reserved by the hour. */
typedef enum {
    HOURS_CPU,
    HOURS_GPU,
    HOURS_MEMORY,
    HOURS_KIND_COUNT
} HoursKind;

/* "cpu", "gpu" or "memory" */
const char *hours_kind_name(HoursKind kind);

static inline const Use *hours_kind_use(HoursKind kind, const Measure *measure)
{
    return kind == HOURS_CPU   ? &measure->cores
           : kind == HOURS_GPU ? &measure->gpus
                               : &measure->memory;
}

/* How much of the Use's own unit is counted as one: memory is in GiB-hours. */
static inline double hours_kind_unit(HoursKind kind)
{
    return kind == HOURS_MEMORY ? (double)GIB : 1;
}

/* What a rule says of some runs' unused hours. Of two claims on a run, the stronger holds. */
typedef enum {
    CLAIM_NONE,
    CLAIM_EXCUSE,
    CLAIM_EXEMPTION,
    CLAIM_NOTE,
    CLAIM_WARNING,
} ClaimStrength;

typedef struct HourClaims HourClaims;

/* The census is borrowed, and must have its runs. */
HourClaims *hour_claims_new(const Census *census);
void hour_claims_free(HourClaims *claims);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HourClaims, hour_claims_free)

/* `runs` are places in the census's, and `kinds` has the bit 1 << HoursKind of each that is meant.
 * `cause` is the rule of a finding, or else the reason. */
void hour_claims_add(HourClaims *claims, const uint32_t *runs, size_t count, unsigned kinds,
                     ClaimStrength strength, const char *cause);

/* Fills the TEMP tables reserved_hours and hour_causes. */
bool hours_write(const HourClaims *claims, Store *store, GError **error);
