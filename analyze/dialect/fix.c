#include "analyze/dialect/fix.h"

#include "analyze/dialect/syntax.h"

/* The last group may have a single job, which must also cover Snakemake's own start. */
#define SNAKEMAKE_START_S (2 * MINUTE_S)

#define DEFAULT_SESSION_S (2 * HOUR_S)
#define FEWEST_BUNDLE_ITEMS 2
#define LATER_MARGIN 1.25

bool fix_kinds_include(const char *kinds, const char *kind)
{
    return word_is_one_of(text_of(kind), kinds);
}

bool fix_has_own_text(const Fix *fix)
{
    const FixOwnText *own = &fix->own;
    return own->whole != NULL || own->instructions != NULL || own->script != NULL
           || own->command != NULL;
}

bool fix_moves(const Fix *fix)
{
    return fix_has_kind(fix, "queue") || fix_has_kind(fix, "requeue")
           || fix_has_kind(fix, "gpu-queue");
}

bool fix_cuts_gpus(const Fix *fix)
{
    return (fix->gpus.count > 0 && fix->gpus.count < fix->present.gpus) || fix->gpus.type != NULL;
}

FixSizes fix_gpu_share(const Fix *fix)
{
    const FixSizes *each = &fix->gpu_share.each;
    int64_t gpus = fix->gpus.count > 0 ? fix->gpus.count : MAX(fix->present.gpus, 0);
    return (FixSizes){.cores = MAX(each->cores, 0) * gpus,
                      .mem_bytes = MAX(each->mem_bytes, 0) * gpus / GIB * GIB};
}

/* HTCondor's parallel jobs tell their slots and not their nodes, so each task may have a node. */
static int64_t most_nodes(const Fix *fix)
{
    const FixRequest *present = &fix->present;
    if (fix_has_kind(fix, "whole-node")) {
        return 1;
    }
    return present->nodes > 0 ? present->nodes : MAX(present->tasks, 1);
}

int64_t fix_mem_limit_bytes(const Fix *fix)
{
    const FixNode *node = &fix->site.node;
    if (node->is_estimate || node->mem_bytes <= 0) {
        return 0;
    }
    /* A line may give the memory for each core in whole MiB, which must not round up past it. */
    int64_t limit = node->mem_bytes * most_nodes(fix);
    int64_t cores = fix->advised.cores > 0 ? fix->advised.cores : fix->present.sizes.cores;
    return limit - limit % (CLAMP(cores, 1, limit / MIB + 1) * MIB);
}

int64_t fix_core_limit(const Fix *fix)
{
    const FixNode *node = &fix->site.node;
    return node->is_estimate || node->cores <= 0 ? 0 : node->cores * most_nodes(fix);
}

int64_t fix_retry_limit_bytes(const Fix *fix)
{
    int64_t node_bytes = fix_mem_limit_bytes(fix);
    int64_t queue_bytes = fix->site.retry_limit_bytes;
    return queue_bytes > 0 && (node_bytes == 0 || queue_bytes < node_bytes) ? queue_bytes
                                                                            : node_bytes;
}

void fix_limit_tries(Fix *fix)
{
    int64_t limit = fix_retry_limit_bytes(fix);
    int64_t bytes = 0;
    for (int i = 0; i < FIX_TRIES && fix->try_mem_bytes[0] > 0; i++) {
        bytes = MAX(bytes, fix->try_mem_bytes[i]);
        fix->try_mem_bytes[i] = limit > 0 ? MIN(bytes, limit) : bytes;
    }
}

/* The advice, cut to `limit` (0 for none); 0 if that changes nothing. Advice for more never turns
 * into less: with 64 now, 96 advised and a limit of 48, the request stays. */
static int64_t change_within(int64_t advised, int64_t present, int64_t limit)
{
    if (limit > 0 && advised > limit) {
        advised = advised > present && limit < present ? present : limit;
    }
    return advised > 0 && advised != present ? advised : 0;
}

int64_t fix_session_s(const Fix *fix)
{
    int64_t advised_s = fix->advised.wall_s;
    int64_t present_s = fix->present.sizes.wall_s;
    if (present_s > 0) {
        return advised_s > 0 ? MIN(advised_s, present_s) : present_s;
    }
    return advised_s > 0 ? advised_s : DEFAULT_SESSION_S;
}

/* A Snakemake group's limit is the sum of its jobs', so the rule gets one job's share. */
static int64_t group_share_s(const Fix *fix)
{
    return divide_up(fix->bundle_wall_s, fix->bundle_items * MINUTE_S) * MINUTE_S
           + SNAKEMAKE_START_S;
}

int64_t fix_time_limit_s(const Fix *fix)
{
    const FixTimeLimit *time = &fix->site.time;
    int64_t limit_s = time->is_configured ? time->longest_s : time->ceiling_s;
    return limit_s > 0 ? MAX(limit_s, fix->present.sizes.wall_s) / MINUTE_S * MINUTE_S : 0;
}

void fix_fit_bundles(Fix *fix)
{
    int64_t limit_s = fix_time_limit_s(fix);
    if (!fix_has_kind(fix, "bundle") || limit_s <= 0 || fix->bundle_items <= 0
        || fix->bundle_wall_s <= 0) {
        return;
    }
    bool is_group = (fix->present.flags & JOB_SNAKEMAKE) != 0;
    int64_t item_s =
        is_group ? group_share_s(fix) : divide_up(fix->bundle_wall_s, fix->bundle_items);
    int64_t whole_s = is_group ? item_s * fix->bundle_items : fix->bundle_wall_s;
    if (whole_s > limit_s && limit_s / item_s >= FEWEST_BUNDLE_ITEMS) {
        fix->bundle_items = limit_s / item_s;
        fix->bundle_wall_s = is_group ? (item_s - SNAKEMAKE_START_S) * fix->bundle_items : limit_s;
    }
}

/* A limit that fits one job would kill a bundle of them. */
static int64_t time_for_bundles(const Fix *fix, int64_t advised_s)
{
    int64_t present_s = fix->present.sizes.wall_s;
    if (fix->bundle_wall_s <= 0) {
        return advised_s > present_s ? advised_s : 0;
    }
    if ((fix->present.flags & JOB_SNAKEMAKE) && fix->bundle_items > 0) {
        return MAX(group_share_s(fix), advised_s > present_s ? advised_s : 0);
    }
    return advised_s > 0 || fix->bundle_wall_s > present_s ? MAX(advised_s, fix->bundle_wall_s) : 0;
}

/* With fewer cores or GPUs a job may run longer, so it keeps its time. */
static int64_t time_change(const Fix *fix, int64_t present_cores)
{
    int64_t present_s = fix->present.sizes.wall_s;
    int64_t wall_s = fix->advised.wall_s;
    if (fix_has_kind(fix, "session")) {
        return change_within(fix_session_s(fix), present_s, 0);
    }
    int64_t ceiling_s = fix->site.time.ceiling_s;
    if (ceiling_s > 0 && wall_s > present_s) {
        wall_s = change_within(wall_s, present_s, ceiling_s);
        wall_s = ceiling_s < fix->present.later_wall_s ? 0 : wall_s;
    }
    wall_s = fix_has_kind(fix, "bundle") ? time_for_bundles(fix, wall_s) : wall_s;
    bool may_slow =
        (fix->advised.cores > 0 && fix->advised.cores < present_cores) || fix_cuts_gpus(fix);
    bool is_too_short = may_slow || wall_s < fix->present.later_wall_s;
    return is_too_short && wall_s < present_s ? 0 : change_within(wall_s, present_s, 0);
}

/* Work that used only its first node keeps that node's share, unless less is advised. */
static int64_t advised_or_share(const Fix *fix, int64_t advised, int64_t present)
{
    bool loses_nodes = fix_has_kind(fix, "whole-node") && fix->present.nodes > 1;
    return advised <= 0 && loses_nodes ? MAX(present, 0) / fix->present.nodes : advised;
}

/* A rule sees only the workload's own runs. Its cut never turns into a larger request. */
static int64_t memory_for_later_runs(const FixRequest *present, int64_t bytes)
{
    if (bytes <= 0 || bytes >= present->later_mem_bytes) {
        return bytes;
    }
    int64_t enough =
        divide_up((int64_t)(LATER_MARGIN * (double)present->later_mem_bytes), GIB) * GIB;
    return bytes <= present->sizes.mem_bytes ? MIN(enough, present->sizes.mem_bytes) : enough;
}

FixSizes fix_changes(const Fix *fix)
{
    const FixSizes *present = &fix->present.sizes;
    int64_t granted_cores = MAX(fix->present.least_cores, present->cores);
    int64_t cores = advised_or_share(fix, fix->advised.cores, granted_cores);
    int64_t mem_bytes = memory_for_later_runs(
        &fix->present, advised_or_share(fix, fix->advised.mem_bytes, present->mem_bytes));
    /* A whole node gave the job more cores than it asked for. */
    int64_t present_cores = fix_has_kind(fix, "whole-node") ? granted_cores : present->cores;
    return (FixSizes){
        change_within(cores, present_cores, fix_core_limit(fix)),
        change_within(mem_bytes, present->mem_bytes, fix_mem_limit_bytes(fix)),
        time_change(fix, present_cores),
    };
}
