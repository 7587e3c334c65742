#include "analyze/rules/process_request.h"

/* What some workloads say of one size. */
typedef struct {
    int64_t advised; /* the largest advice */
    int64_t kept;    /* the largest request of those that have none */
    int64_t usual;   /* the first one's request */
    bool is_lacking; /* one is advised more than it asks for */
} Extremes;

static void take(Extremes *extremes, int64_t advised, int64_t present)
{
    extremes->usual = extremes->usual > 0 ? extremes->usual : present;
    if (advised > 0) {
        extremes->advised = MAX(extremes->advised, advised);
        extremes->is_lacking |= advised >= present;
    } else {
        extremes->kept = MAX(extremes->kept, present);
    }
}

/* The one size for all the workloads, or 0 for no change. If first attempts ask for 4 GiB, and
 * retries could go from 16 to 8, then 8 is not advised: it would raise every first attempt. */
static int64_t common_advice(Extremes extremes)
{
    bool is_needed = extremes.is_lacking || extremes.advised <= extremes.usual;
    return extremes.advised >= extremes.kept && is_needed ? extremes.advised : 0;
}

Fix process_request_merge(const Fix *fixes, size_t count)
{
    Extremes cores = {0};
    Extremes memory = {0};
    Extremes time = {0};
    Extremes tries[FIX_TRIES] = {0};
    for (const Fix *fix = fixes; fix < fixes + count; fix++) {
        const FixSizes *present = &fix->present.sizes;
        take(&cores, fix->advised.cores, present->cores);
        take(&memory, fix->advised.mem_bytes, present->mem_bytes);
        take(&time, fix->advised.wall_s, present->wall_s);
        for (size_t i = 0; i < FIX_TRIES; i++) {
            bool has_tries = fix->try_mem_bytes[0] > 0;
            take(&tries[i], fix->try_mem_bytes[i],
                 MAX(has_tries ? 0 : fix->advised.mem_bytes, present->mem_bytes));
        }
    }
    Fix merged = fixes[0];
    merged.advised = (FixSizes){common_advice(cores), common_advice(memory), common_advice(time)};
    for (size_t i = 0; i < FIX_TRIES; i++) {
        merged.try_mem_bytes[i] = common_advice(tries[0]) > 0 ? tries[i].advised : 0;
    }
    return merged;
}
