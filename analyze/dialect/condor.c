#include "analyze/dialect/syntax.h"

#define USUAL_TIME_ATTRIBUTE "AllowedExecuteDuration"

/* HTCondor holds a job for memory with code 34, and its stock policy with subcode 102. */
#define RELEASE_ONCE "NumHolds == 1 && (HoldReasonCode == 34 || HoldReasonSubCode == 102)"

/* The attribute that limits the jobs now; a site's own would go on killing them beside ours.
 * Runs of schema 1 have its name in `resources`. */
static const char *time_attribute(const FixRequest *present)
{
    const char *name = present->time_resource != NULL ? present->time_resource : present->resources;
    return word_is_identifier(text_of(name)) ? name : USUAL_TIME_ATTRIBUTE;
}

static char *submit_key(const char *attribute)
{
    if (g_ascii_strcasecmp(attribute, USUAL_TIME_ATTRIBUTE) == 0) {
        return g_strdup("allowed_execute_duration");
    }
    return g_ascii_strcasecmp(attribute, "AllowedJobDuration") == 0
               ? g_strdup("allowed_job_duration")
               : g_strconcat("+", attribute, NULL);
}

static void set_amount(json_t *words, GString *edits, const char *attribute, int64_t value)
{
    words_set_count(words, attribute, value);
    if (value > 0) {
        list_append(edits, " ", "%s %" G_GINT64_FORMAT, attribute, value);
    }
}

static void size_time(const Fix *fix, GString *edits, json_t *words)
{
    const char *attribute = time_attribute(&fix->present);
    int64_t limit = divide_up(fix->advised.wall_s, time_attribute_unit_s(text_of(attribute)));
    g_autofree char *key = submit_key(attribute);
    words_set(words, "time_key", key);
    words_set_count(words, "time", limit);
    words_set_count(words, "wall_s", limit * time_attribute_unit_s(text_of(attribute)));
    if (limit > 0) {
        list_append(edits, " ", "%s %" G_GINT64_FORMAT, attribute, limit);
    }
}

/* A first try below the present request needs its retry, so that is written in terms that every
 * version knows. A larger one stands by itself. */
static void size_memory(const Fix *fix, int64_t slots, GString *edits, json_t *words)
{
    int64_t mib = divide_up(fix->advised.mem_bytes, slots * MIB);
    int64_t retry_mib = divide_up(fix->try_mem_bytes[1], slots * MIB);
    bool asks_low = retry_mib > 0 && fix->advised.mem_bytes < fix->present.sizes.mem_bytes;
    g_autofree char *growing =
        g_strdup_printf("ifThenElse(NumHolds =?= undefined || NumHolds == 0, %s, %s)",
                        count_label(mib).text, count_label(retry_mib).text);
    syntax_share_memory(words, fix, "slot", mib > 0 ? slots : 1);
    words_set(words, "memory", size_label(mib * MIB).text);
    words_set(words, "retry_memory", asks_low ? NULL : size_label(retry_mib * MIB).text);
    words_set_flag(words, "retries", asks_low);
    words_set(words, "growing_memory", growing);
    words_set(words, "release", RELEASE_ONCE);
    if (asks_low) {
        list_append(edits, " ", "RequestMemory '%s' PeriodicRelease '" RELEASE_ONCE "'", growing);
    } else {
        set_amount(words, edits, "RequestMemory", mib);
    }
}

/* A parallel job asks for each of its slots, which the records count as tasks. */
static void condor_describe(const Fix *fix, json_t *words)
{
    const FixSizes *advised = &fix->advised;
    int64_t slots = MAX(fix->present.tasks, 1);
    int64_t slot_cores = divide_up(advised->cores, slots);
    bool keeps_cores =
        slot_cores * slots == fix->present.sizes.cores && !fix_has_kind(fix, "whole-node");
    words_set_count(words, "cores", slot_cores * slots);
    syntax_withhold_cores(words, fix, keeps_cores);

    g_autoptr(GString) edits = g_string_new(NULL);
    set_amount(words, edits, "RequestCpus", keeps_cores ? 0 : slot_cores);
    size_memory(fix, slots, edits, words);
    set_amount(words, edits, "RequestGPUs", divide_up(fix->gpus.count, slots));
    size_time(fix, edits, words);
    if (fix_leaves_whole_nodes(fix) && (fix->present.flags & JOB_EXCLUSIVE) != 0) {
        list_append(edits, " ", "RequiresWholeMachine false");
    }
    words_set(words, "edits", edits->str);
    words_set_flag(words, "replaces_queue",
                   fix_has_kind(fix, "bundle") || fix_has_kind(fix, "pause"));
    words_set_flag(words, "has_lines", edits->len > 0 || words_have(words, "array_tasks"));
    words_set_flag(words, "may_be_held",
                   advised->mem_bytes > MAX(fix->present.sizes.mem_bytes, 0)
                       || advised->wall_s > MAX(fix->present.sizes.wall_s, 0));
}

const Syntax condor_syntax = {
    .scheduler = SCHEDULER_CONDOR,
    .wording = "condor.txt",
    .comment = "#",
    .whole_node_option = "+RequiresWholeMachine",
    .can_retry = true,
    .duration = count_label,
    .describe = condor_describe,
};
