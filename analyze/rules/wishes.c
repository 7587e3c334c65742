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
