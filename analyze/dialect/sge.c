#include "analyze/dialect/syntax.h"
#include "core/sge_size.h"

#include <math.h>

#define USUAL_PE "shared"
#define USUAL_MEM_RESOURCE "h_vmem"
#define USUAL_TIME_RESOURCE "h_rt"

/* The hard resource list after the fix. */
typedef struct {
    const char *mem_resource; /* these two are NULL if they stay as they are */
    const char *time_resource;
    int64_t slots;
    bool changes_gpus;
    GString *changed;
    GString *kept;
} SgeResources;

static const char *first_plain(const char *own, const char *otherwise)
{
    return word_is_plain(own) ? own : otherwise;
}

static void add_resource(GString *list, Text name, const char *value)
{
    list_append(list, ",", "%.*s=%s", TEXT_ARGS(name), value);
}

/* Every other memory limit is per slot too. Its total is kept, or grows with the request: shrinking
 * a cap on address space could break the job. */
static bool scale_memory(const Fix *fix, Text name, Text value, SgeResources *list)
{
    const FixSizes *present = &fix->present.sizes;
    double growth = present->mem_bytes > 0 && fix->advised.mem_bytes > present->mem_bytes
                        ? (double)fix->advised.mem_bytes / (double)present->mem_bytes
                        : 1;
    double scale = growth * (double)MAX(present->cores, 1) / (double)list->slots;
    double bytes = (double)known_or(sge_parse_bytes(value), 0) * scale;
    if (!word_is_one_of(name,
                        "h_data s_data h_vmem s_vmem h_rss s_rss mem_free m_mem_free virtual_free")
        || scale == 1 || bytes <= 0 || bytes >= 1e18) {
        return false;
    }
    add_resource(list->changed, name, size_label((int64_t)ceil(bytes)).text);
    return true;
}

/* Another time limit keeps its distance from the one that changes: s_rt warns just before h_rt. */
static bool shift_time(const Fix *fix, Text name, Text value, SgeResources *list)
{
    int64_t seconds = 0;
    if (!word_is_one_of(name, "h_rt s_rt d_rt") || !text_to_integer(value, &seconds)
        || seconds <= 0) {
        return false;
    }
    if (list->time_resource == NULL) {
        add_resource(list->kept, name, clock_label(seconds).text);
        return true;
    }
    int64_t shifted = fix->advised.wall_s + (seconds - MAX(fix->present.sizes.wall_s, 0));
    add_resource(list->changed, name,
                 clock_label(shifted > 0 ? shifted : fix->advised.wall_s).text);
    return true;
}

/* Only where the resource gives the job's whole count is it sure what a new value means. */
static bool change_gpus(const Fix *fix, Text name, Text value, SgeResources *list)
{
    int64_t count = 0;
    if (fix->gpus.count <= 0 || !word_is_identifier(name)
        || !(text_contains(name, "gpu") || text_is(name, "cuda")) || !text_to_integer(value, &count)
        || count != fix->present.gpus) {
        return false;
    }
    add_resource(list->changed, name, count_label(fix->gpus.count).text);
    list->changes_gpus = true;
    return true;
}

static bool share_node(const Fix *fix, Text name, SgeResources *list)
{
    if (!fix_leaves_whole_nodes(fix) || !word_is_one_of(name, "exclusive excl")) {
        return false;
    }
    add_resource(list->changed, name, "false");
    return true;
}

static void carry_over(const Fix *fix, SgeResources *list)
{
    for (Text rest = text_of(fix->present.resources); rest.length > 0;) {
        Text entry = text_cut(&rest, ',');
        Text value = entry;
        Text name = text_cut(&value, '=');
        bool is_replaced = text_equal(name, text_of(list->mem_resource))
                           || text_equal(name, text_of(list->time_resource));
        if (name.length > 0 && !is_replaced && !scale_memory(fix, name, value, list)
            && !shift_time(fix, name, value, list) && !change_gpus(fix, name, value, list)
            && !share_node(fix, name, list)) {
            list_append(list->kept, ",", "%.*s", TEXT_ARGS(entry));
        }
    }
}

static void size_memory(const Fix *fix, SgeResources *list, json_t *words)
{
    const FixRequest *present = &fix->present;
    /* A site can count a memory resource once for the whole job. */
    bool is_per_job = present->mem_resource != NULL && (present->flags & JOB_MEM_PER_CORE) == 0;
    int64_t shares = is_per_job ? 1 : list->slots;
    list->mem_resource =
        first_plain(present->mem_resource, first_plain(fix->site.mem_resource, USUAL_MEM_RESOURCE));
    add_resource(list->changed, text_of(list->mem_resource),
                 size_label(divide_up(fix_total_mem_bytes(fix), shares)).text);
    words_set_count(words, "mem_bytes", fix_total_mem_bytes(fix));
    syntax_share_memory(words, fix, "slot", shares);
}

/* Returns the job's new slots, or 0 where no option is sure to be right: slots on several nodes
 * are mostly ranks, and GPUs may be counted per slot. */
static int64_t size_slots(const Fix *fix, json_t *words)
{
    bool is_spread = fix->present.nodes > 1 && !fix_has_kind(fix, "whole-node");
    bool has_gpus = fix->present.gpus > 0;
    const char *pe = first_plain(fix->present.pe, first_plain(fix->site.pe, NULL));
    syntax_withhold_cores(words, fix, is_spread || has_gpus);
    words_set_flag(words, "has_gpus", has_gpus && !is_spread && fix->advised.cores > 0);
    words_set_flag(words, "is_pe_guessed", pe == NULL);
    words_set(words, "pe", pe != NULL ? pe : USUAL_PE);
    return is_spread || has_gpus ? 0 : fix->advised.cores;
}

/* qalter -l replaces the whole list, so the command repeats what stays. */
static void set_lines(const Fix *fix, int64_t new_slots, const SgeResources *list, json_t *words)
{
    g_autoptr(GString) options = g_string_new(NULL);
    if (words_have(words, "new_queue")) {
        list_append(options, " ", "-q %s", fix->site.queue);
    }
    if (new_slots > 0) {
        list_append(options, " ", "-pe %s %" G_GINT64_FORMAT,
                    json_string_value(json_object_get(words, "pe")), new_slots);
    }
    g_autoptr(GString) whole = g_string_new(list->changed->str);
    if (list->changed->len > 0 && list->kept->len > 0) {
        list_append(whole, ",", "%s", list->kept->str);
    }
    words_set(words, "options", options->str);
    words_set_quoted(words, "whole_list", whole->str);
    words_set_flag(words, "can_alter",
                   whole->len > 0 ? words_have(words, "whole_list") : options->len > 0);

    const char *pasted = first_plain(whole->str, first_plain(list->changed->str, NULL));
    if (pasted != NULL) {
        list_append(options, " ", "-l %s", pasted);
    }
    words_set(words, "directive", options->str);
}

/* A second -q adds to the first, and the qsub command overrides the script. */
static void set_removals(int64_t new_slots, const SgeResources *list, json_t *words)
{
    g_autoptr(GString) removals = g_string_new(NULL);
    if (words_have(words, "new_queue")) {
        list_append(removals, ", ", "-q");
    }
    if (new_slots > 0) {
        list_append(removals, ", ", "-pe");
    }
    for (Text rest = text_of(list->changed->str); rest.length > 0;) {
        Text entry = text_cut(&rest, ',');
        Text name = text_cut(&entry, '=');
        list_append(removals, ", ", "-l %.*s", TEXT_ARGS(name));
    }
    if (words_have(words, "array_tasks")) {
        list_append(removals, ", ", "-t, -tc");
    }
    words_set(words, "removals", removals->str);
}

static void sge_describe(const Fix *fix, json_t *words)
{
    g_autoptr(GString) changed = g_string_new(NULL);
    g_autoptr(GString) kept = g_string_new(NULL);
    int64_t new_slots = size_slots(fix, words);
    SgeResources list = {
        .slots = new_slots > 0 ? new_slots : MAX(fix->present.sizes.cores, 1),
        .changed = changed,
        .kept = kept,
    };
    if (fix_total_mem_bytes(fix) > 0 && (new_slots > 0 || fix->advised.mem_bytes > 0)) {
        size_memory(fix, &list, words);
    }
    if (fix->advised.wall_s > 0) {
        list.time_resource = first_plain(fix->present.time_resource, USUAL_TIME_RESOURCE);
    }
    carry_over(fix, &list);
    if (list.time_resource != NULL) {
        add_resource(changed, text_of(list.time_resource), clock_label(fix->advised.wall_s).text);
    }
    words_set_flag(words, "gpus_by_hand",
                   (fix->gpus.count > 0 && !list.changes_gpus) || fix->gpus.type != NULL);
    words_set(words, "session_mem_resource",
              first_plain(fix->present.mem_resource, first_plain(fix->site.mem_resource, NULL)));
    set_lines(fix, new_slots, &list, words);
    set_removals(new_slots, &list, words);
}

const Syntax sge_syntax = {
    .scheduler = SCHEDULER_SGE,
    .wording = "sge.txt",
    .comment = "#",
    .whole_node_option = "-l exclusive",
    .duration = clock_label,
    .describe = sge_describe,
};
