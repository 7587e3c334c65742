#include "analyze/advise/process_request.h"

/* The largest advice of some workloads, and the largest request of those that have none. */
typedef struct {
    int64_t advised;
    int64_t kept;
} Extremes;

static void take(Extremes *extremes, int64_t advised, int64_t present)
{
    if (advised > 0) {
        extremes->advised = MAX(extremes->advised, advised);
    } else {
        extremes->kept = MAX(extremes->kept, present);
    }
}

static int64_t common_advice(Extremes extremes)
{
    return extremes.advised >= extremes.kept ? extremes.advised : 0;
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
            take(&tries[i], fix->try_mem_bytes[i], MAX(fix->advised.mem_bytes, present->mem_bytes));
        }
    }
    Fix merged = fixes[0];
    merged.advised = (FixSizes){common_advice(cores), common_advice(memory), common_advice(time)};
    for (size_t i = 0; i < FIX_TRIES; i++) {
        merged.try_mem_bytes[i] = common_advice(tries[0]) > 0 ? tries[i].advised : 0;
    }
    return merged;
}
