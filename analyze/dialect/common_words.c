#include "analyze/dialect/common_words.h"

#define MAX_ARRAY_TASKS 1000 /* Slurm's default limit, and the lowest */
#define DEFAULT_BUNDLE_ITEMS 50
#define DEFAULT_MAX_RUNNING 100
#define DEFAULT_SCRATCH "\"${TMPDIR:-/tmp}\""
#define DEFAULT_SESSION_MEM_BYTES (4 * GIB)
/* A run is tight if it would pass its limit by taking this many times as long. */
#define TIGHT_TIME_RATIO 2

static void set_duration(json_t *words, const char *name, const Syntax *syntax, int64_t seconds)
{
    words_set(words, name, seconds > 0 ? syntax->duration(seconds).text : NULL);
}

/* The first attempt's memory takes the place of the advice that is safe without a retry. */
static void plan_tries(const Syntax *syntax, Fix *change)
{
    if (syntax->can_retry && change->try_mem_bytes[0] > 0) {
        fix_limit_tries(change);
        change->advised.mem_bytes = change->try_mem_bytes[0];
    } else {
        memset(change->try_mem_bytes, 0, sizeof change->try_mem_bytes);
    }
}

static void set_sizes(json_t *words, const Syntax *syntax, const Fix *change)
{
    const FixSizes *present = &change->present.sizes;
    words_set_count(words, "cores", change->advised.cores);
    words_set_count(words, "process_cores", change->process_cores);
    words_set_count(words, "mem_bytes", change->advised.mem_bytes);
    words_set_count(words, "wall_s", change->advised.wall_s);
    words_set_flag(words, "changes_memory", change->advised.mem_bytes > 0);
    bool had_nodes = fix_has_kind(change, "whole-node");
    words_set_count(words, "present_cores",
                    had_nodes ? MAX(change->present.least_cores, present->cores) : present->cores);
    words_set_count(words, "present_mem_bytes", present->mem_bytes);
    words_set_count(words, "present_wall_s", present->wall_s);
    set_duration(words, "time", syntax, change->advised.wall_s);
    words_set_count(words, "retry_mem_bytes", change->try_mem_bytes[1]);
    words_set_flag(words, "retries", change->try_mem_bytes[0] > 0);
    words_set_count(words, "gpus", change->gpus.count);
    words_set_count(words, "present_gpus", change->present.gpus);
    words_set_plain(words, "gpu_type", change->gpus.type);

    /* For a dialect to set, where its line gives the memory for each core, node or slot. */
    words_set_nulls(words, "share share_bytes");
}

/* Tells the prose where the advice is more than a node has, or than any job was seen to get. */
static void set_limits(json_t *words, const Fix *fix, const FixSizes *changes)
{
    const FixNode *node = &fix->site.node;
    int64_t mem_limit = fix_mem_limit_bytes(fix);
    int64_t core_limit = fix_core_limit(fix);
    int64_t node_mem_bytes = changes->mem_bytes / MAX(fix->present.nodes, 1);
    int64_t node_cores = changes->cores / MAX(fix->present.nodes, 1);
    bool is_unproven = (changes->mem_bytes > fix->present.sizes.mem_bytes && node->mem_bytes > 0
                        && node_mem_bytes > node->mem_bytes)
                       || (changes->cores > fix->present.sizes.cores && node->cores > 0
                           && node_cores > node->cores);
    words_set_count(words, "node_mem_bytes",
                    mem_limit > 0 && fix->advised.mem_bytes > mem_limit ? node->mem_bytes : 0);
    words_set_count(words, "node_cores",
                    core_limit > 0 && fix->advised.cores > core_limit ? node->cores : 0);
    words_set_flag(words, "is_unproven", node->is_estimate && is_unproven);
}

/* Likewise for the queue's time, and for runs that a change may push past their limit. */
static void set_time_limits(json_t *words, const Fix *fix, const FixSizes *changes)
{
    const FixTimeLimit *time = &fix->site.time;
    int64_t present_s = fix->present.sizes.wall_s;
    int64_t wall_s = changes->wall_s > 0 ? changes->wall_s : present_s;
    bool is_capped = time->ceiling_s > 0 && fix->advised.wall_s > MAX(wall_s, present_s);
    int64_t seen_s = time->ceiling_s > 0 ? time->ceiling_s : time->longest_s;
    bool is_unseen = !is_capped && seen_s > 0 && changes->wall_s > MAX(seen_s, present_s);
    bool is_tight = wall_s > 0 && MAX(fix->present.longest_run_s, 0) * TIGHT_TIME_RATIO > wall_s;
    words_set_count(words, "queue_wall_s", is_capped ? MAX(time->ceiling_s, present_s) : 0);
    words_set_count(words, "seen_wall_s", is_unseen ? seen_s : 0);
    words_set_flag(words, "cuts_gpus", fix_cuts_gpus(fix));
    words_set_count(words, "tight_run_s", is_tight ? fix->present.longest_run_s : 0);
    words_set_count(words, "tight_wall_s", is_tight ? wall_s : 0);
}

static void set_gpu_share(json_t *words, const Fix *change)
{
    FixSizes share = fix_gpu_share(change);
    bool has_more_cores = share.cores > 0 && fix_total_cores(change) > share.cores;
    bool has_more_memory = share.mem_bytes > 0 && fix_total_mem_bytes(change) > share.mem_bytes;
    words_set_flag(words, "passes_gpu_share", has_more_cores || has_more_memory);
}

static void set_arrays(json_t *words, const Fix *fix)
{
    int64_t per_task = fix->bundle_items > 0 ? fix->bundle_items : DEFAULT_BUNDLE_ITEMS;
    int64_t items = fix->items > 0 ? fix->items : MAX_ARRAY_TASKS;
    bool is_bundle = fix_has_kind(fix, "bundle");
    bool is_throttle = fix_has_kind(fix, "throttle");
    int64_t tasks = MIN(is_bundle ? divide_up(items, per_task) : items, MAX_ARRAY_TASKS);
    int64_t max_running = fix->max_running > 0 ? fix->max_running : DEFAULT_MAX_RUNNING;
    words_set_count(words, "per_task", per_task);
    words_set_count(words, "bundled_items",
                    tasks < MAX_ARRAY_TASKS ? items : MIN(items, tasks * per_task));
    words_set_count(words, "array_tasks",
                    is_bundle || is_throttle || fix_has_kind(fix, "pause") ? tasks : 0);
    words_set_count(words, "max_running", is_throttle ? max_running : 0);
    words_set_flag(words, "bundle_time_unknown", is_bundle && fix->bundle_wall_s <= 0);
}

/* An interactive session keeps the sizes that the advice leaves alone. Its time never grows. */
static void set_session(json_t *words, const Syntax *syntax, const Fix *fix, const Fix *change)
{
    int64_t cores = fix_total_cores(change);
    int64_t mem_bytes = fix_total_mem_bytes(change);
    int64_t gpus = fix->gpus.count > 0 ? fix->gpus.count : fix->present.gpus;
    mem_bytes = mem_bytes > 0 ? mem_bytes : DEFAULT_SESSION_MEM_BYTES;
    int64_t wall_s = fix_session_s(fix);

    json_t *session = json_object();
    words_set_count(session, "cores", cores);
    words_set_flag(session, "is_parallel", cores > 1);
    words_set_count(session, "mem_bytes", mem_bytes);
    words_set(session, "memory", size_label(mem_bytes).text);
    words_set(session, "core_memory", size_label(divide_up(mem_bytes, cores)).text);
    words_set_count(session, "wall_s", wall_s);
    set_duration(session, "time", syntax, wall_s);
    words_set_count(session, "gpus", fix->gpus.are_dropped ? 0 : gpus);
    words_set_flag(session, "drops_gpus", fix->gpus.are_dropped);
    words_set_flag(session, "is_ondemand", (fix->present.flags & JOB_ONDEMAND) != 0);
    json_object_set_new(words, "session", session);
}

static void set_places(json_t *words, const Fix *fix)
{
    words_set_plain(words, "queue", fix->site.queue);
    words_set_plain(words, "new_queue", fix_moves(fix) ? fix->site.queue : NULL);
    words_set_quoted(words, "path", fix->path != NULL && fix->path[0] == '/' ? fix->path : NULL);
    words_set_expanding(words, "scratch", fix->site.scratch);
    if (!words_have(words, "scratch")) {
        words_set(words, "scratch", DEFAULT_SCRATCH);
    }
}

Fix common_words_set(json_t *words, const Syntax *syntax, const Fix *fix)
{
    Fix change = *fix;
    change.advised = fix_changes(fix);
    change.gpus.count = fix->gpus.count != fix->present.gpus ? MAX(fix->gpus.count, 0) : 0;
    change.gpus.type = word_is_plain(fix->gpus.type) ? fix->gpus.type : NULL;
    set_limits(words, fix, &change.advised);
    set_time_limits(words, fix, &change.advised);
    words_set_count(words, "mem_without_retry_bytes", change.advised.mem_bytes);
    plan_tries(syntax, &change);
    set_sizes(words, syntax, &change);
    set_gpu_share(words, &change);
    set_arrays(words, fix);
    set_session(words, syntax, fix, &change);
    set_places(words, fix);
    g_autofree char *remark = text_printable(text_of(fix->remark));
    words_set(words, "remark", remark);
    return change;
}
