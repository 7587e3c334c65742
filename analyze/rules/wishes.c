#include "analyze/rules/wishes.h"

void wish_clear(Wish *wish)
{
    if (wish->kinds != NULL) {
        g_string_free(wish->kinds, TRUE);
    }
}

unsigned sizes_known(const FixSizes *sizes)
{
    return (sizes->cores > 0 ? ADVISES_CORES : 0) | (sizes->mem_bytes > 0 ? ADVISES_MEMORY : 0)
           | (sizes->wall_s > 0 ? ADVISES_TIME : 0);
}

bool wish_has_cores(const Wish *wish)
{
    return ((wish->parts | sizes_known(&wish->fix.advised)) & ADVISES_CORES) != 0;
}

static void grow(int64_t *value, int64_t other)
{
    *value = MAX(*value, other);
}

/* The attempts of a process may each have one, and the one that needs most holds. */
static void add_gpu_share(FixGpuShare *share, const FixGpuShare *other)
{
    if (share->each.cores <= 0) {
        *share = *other;
    } else if (other->each.cores > 0) {
        FixSizes *needed = &share->needed;
        needed->cores = MIN(needed->cores, other->needed.cores) > 0
                            ? MAX(needed->cores, other->needed.cores)
                            : 0;
        needed->mem_bytes = MIN(needed->mem_bytes, other->needed.mem_bytes) > 0
                                ? MAX(needed->mem_bytes, other->needed.mem_bytes)
                                : 0;
    }
}

static void add_fix(Wish *wish, const char *kind, const Fix *other)
{
    Fix *fix = &wish->fix;
    wish->kinds = wish->kinds != NULL ? wish->kinds : g_string_new(NULL);
    /* A bundle is of the short jobs; a throttle counts all that were queued. */
    bool has_bundle = fix_kinds_include(wish->kinds->str, "bundle");
    bool adds_bundle = fix_kinds_include(kind, "bundle");
    if (has_bundle == adds_bundle) {
        grow(&fix->items, other->items);
    } else if (adds_bundle) {
        fix->items = other->items;
    }
    g_string_append_printf(wish->kinds, "%s ", kind);
    grow(&fix->advised.cores, other->advised.cores);
    grow(&fix->advised.mem_bytes, other->advised.mem_bytes);
    grow(&fix->advised.wall_s, other->advised.wall_s);
    grow(&fix->bundle_items, other->bundle_items);
    grow(&fix->bundle_wall_s, other->bundle_wall_s);
    grow(&fix->max_running, other->max_running);
    grow(&fix->gpus.count, other->gpus.count);
    add_gpu_share(&fix->gpu_share, &other->gpu_share);
    fix->gpus.are_dropped |= other->gpus.are_dropped;
    fix->gpus.type = fix->gpus.type != NULL ? fix->gpus.type : other->gpus.type;
    fix->site.queue = fix->site.queue != NULL ? fix->site.queue : other->site.queue;
}

void wish_add_finding(Wish *wish, const Finding *finding)
{
    add_fix(wish, finding->fix.kind, &finding->fix);
    wish->parts |= finding->rule->advises & ~sizes_known(&finding->fix.advised);
}

void wish_add(Wish *wish, const Wish *other)
{
    add_fix(wish, other->kinds->str, &other->fix);
}

static void cut_to_share(int64_t *advised, int64_t present, int64_t share, int64_t needed)
{
    int64_t size = *advised > 0 ? *advised : present;
    if (share > 0 && needed > 0 && size <= present && size > MAX(share, needed)) {
        *advised = MAX(share, needed);
    }
}

void wish_keep_to_gpu_share(Wish *wish, const FixRequest *present)
{
    Fix *fix = &wish->fix;
    fix->present = *present;
    FixSizes share = fix_gpu_share(fix);
    const FixSizes *needed = &fix->gpu_share.needed;
    cut_to_share(&fix->advised.cores, MAX(present->sizes.cores, present->least_cores), share.cores,
                 needed->cores);
    cut_to_share(&fix->advised.mem_bytes, present->sizes.mem_bytes, share.mem_bytes,
                 needed->mem_bytes);
}

void wish_take_advice(Wish *wish, unsigned parts, const Fix *advice)
{
    Fix *fix = &wish->fix;
    if (parts & ADVISES_CORES) {
        grow(&fix->advised.cores, advice->advised.cores);
    }
    if (parts & ADVISES_TIME) {
        grow(&fix->advised.wall_s, advice->advised.wall_s);
    }
    if (parts & ADVISES_MEMORY) {
        grow(&fix->advised.mem_bytes, advice->advised.mem_bytes);
        for (int i = 0; i < FIX_TRIES; i++) {
            grow(&fix->try_mem_bytes[i], advice->try_mem_bytes[i]);
        }
    }
}
