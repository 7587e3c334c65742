#include "analyze/dialect/syntax.h"

#include <math.h>

#define USUAL_PE "shared"
#define USUAL_MEM_RESOURCE "h_vmem"

/* The hard resource list after the fix. */
typedef struct {
    GString *changed;
    GString *kept;
} ResourceLists;

static bool is_memory(Text name)
{
    static const char *const names[] = {"h_data",       "s_data",     "h_vmem", "s_vmem",
                                        "mem_free",     "m_mem_free", "h_rss",  "s_rss",
                                        "virtual_free", NULL};
    g_autofree char *copy = text_copy(name);
    return g_strv_contains(names, copy);
}

/* Lower-case suffixes are powers of 1000. Gives 0 for "infinity" and for what is no size. */
static double parse_size(Text value)
{
    static const char suffixes[] = "kmgtKMGT";
    g_autofree char *copy = text_copy(value);
    char *end = NULL;
    double number = g_ascii_strtod(copy, &end);
    const char *suffix = *end != '\0' ? strchr(suffixes, *end) : NULL;
    if (suffix != NULL) {
        int index = (int)(suffix - suffixes);
        number *= pow(index < 4 ? 1000 : 1024, index % 4 + 1);
        end++;
    }
    return *end == '\0' && number > 0 && number < 1e18 ? number : 0;
}

static void list_add(GString *list, Text name, const char *value)
{
    g_string_append_printf(list, "%s%.*s=%s", list->len > 0 ? "," : "", TEXT_ARGS(name), value);
}

/* Every other memory limit is per slot too. Its total is kept, or grows with the request: shrinking
 * a cap on address space could break the job. */
static double other_memory_scale(const Fix *fix, int64_t slots)
{
    const FixSizes *present = &fix->present.sizes;
    double growth = present->mem_bytes > 0 && fix->advised.mem_bytes > present->mem_bytes
                        ? (double)fix->advised.mem_bytes / (double)present->mem_bytes
                        : 1;
    return growth * (double)MAX(present->cores, 1) / (double)slots;
}

static void carry_over(const Fix *fix, const char *replaced, int64_t slots, ResourceLists *lists)
{
    double scale = other_memory_scale(fix, slots);
    for (Text rest = text_of(fix->present.resources); rest.length > 0;) {
        Text entry = text_cut(&rest, ',');
        Text value = entry;
        Text name = text_cut(&value, '=');
        double bytes = is_memory(name) ? parse_size(value) * scale : 0;
        int64_t seconds = 0;
        if (name.length == 0 || (replaced != NULL && text_is(name, replaced))
            || (text_is(name, "h_rt") && fix->advised.wall_s > 0)) {
            continue;
        }
        if (bytes > 0 && bytes < 1e18 && scale != 1) {
            list_add(lists->changed, name, size_label((int64_t)ceil(bytes)).text);
        } else if (text_is(name, "h_rt") && text_to_integer(value, &seconds) && seconds > 0) {
            list_add(lists->kept, name, clock_label(seconds).text);
        } else {
            g_string_append_printf(lists->kept, "%s%.*s", lists->kept->len > 0 ? "," : "",
                                   TEXT_ARGS(entry));
        }
    }
}

static const char *first_plain(const char *own, const char *of_site)
{
    if (word_is_plain(own)) {
        return own;
    }
    return word_is_plain(of_site) ? of_site : NULL;
}

/* Returns the job's slots after the change, or 0 where no option is sure to be right. */
static int64_t size_slots(const Fix *fix, Values *values, GString *options)
{
    bool is_more = fix->advised.cores > fix->present.sizes.cores;
    if (fix->present.nodes > 1) {
        values_set_count(values, is_more ? "spread_more" : "spread_fewer", fix->advised.cores);
        return 0;
    }
    /* Where GPUs are counted per slot, other slots would mean other GPUs. */
    if (fix->present.gpus > 0) {
        values_set_count(values, "gpu_slots", fix->advised.cores);
        return 0;
    }
    const char *pe = first_plain(fix->present.pe, fix->site.pe);
    values_set_flag(values, "pe_guessed", pe == NULL);
    values_set_flag(values, "slots", true);
    g_string_append_printf(options, "-pe %s %" G_GINT64_FORMAT " ", pe != NULL ? pe : USUAL_PE,
                           fix->advised.cores);
    return fix->advised.cores;
}

static void set_lines(const char *slot_option, const ResourceLists *lists, Values *values)
{
    const char *comma = lists->changed->len > 0 && lists->kept->len > 0 ? "," : "";
    g_autofree char *whole = g_strconcat(lists->changed->str, comma, lists->kept->str, NULL);
    const char *directive_list = word_is_plain(whole) ? whole : lists->changed->str;
    g_autofree char *directive =
        g_strconcat(slot_option, directive_list[0] != '\0' ? "-l " : "", directive_list, NULL);
    values_set(values, "directive", "%s", g_strchomp(directive));
    values_set_flag(values, "list_is_partial", directive_list != whole && whole[0] != '\0');
    values_set(values, "slot_option", "%s", slot_option);
    if (lists->changed->len > 0) {
        values_set_quoted(values, "whole_list", whole);
        values_set_flag(values, "list_changes", true);
    }
}

/* A site can count a memory resource once for the whole job. */
static bool is_memory_per_job(const FixRequest *present)
{
    return present->mem_resource != NULL && (present->flags & JOB_MEM_PER_CORE) == 0;
}

static void sge_request(const Fix *fix, Values *values)
{
    g_autoptr(GString) slot_option = g_string_new(NULL);
    g_autoptr(GString) changed = g_string_new(NULL);
    g_autoptr(GString) kept = g_string_new(NULL);
    int64_t new_slots = fix->advised.cores > 0 ? size_slots(fix, values, slot_option) : 0;
    int64_t slots = new_slots > 0 ? new_slots : MAX(fix->present.sizes.cores, 1);

    const char *mem_resource = NULL;
    if (fix_total_mem_bytes(fix) > 0 && (new_slots > 0 || fix->advised.mem_bytes > 0)) {
        mem_resource = first_plain(fix->present.mem_resource, fix->site.mem_resource);
        mem_resource = mem_resource != NULL ? mem_resource : USUAL_MEM_RESOURCE;
        int64_t shares = is_memory_per_job(&fix->present) ? 1 : slots;
        list_add(changed, text_of(mem_resource),
                 size_label(divide_up(fix_total_mem_bytes(fix), shares)).text);
        if (shares > 1) {
            values_set(values, "total_memory", "%s",
                       human_bytes((double)fix_total_mem_bytes(fix)).text);
        }
    }
    ResourceLists lists = {changed, kept};
    carry_over(fix, mem_resource, slots, &lists);
    if (fix->advised.wall_s > 0) {
        list_add(changed, text_of("h_rt"), clock_label(fix->advised.wall_s).text);
    }
    if (new_slots > 0 || changed->len > 0) {
        set_lines(slot_option->str, &lists, values);
    }
}

const Syntax sge_syntax = {"analyze/dialect/sge.txt", "#", clock_label, sge_request};
