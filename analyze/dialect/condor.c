#include "analyze/dialect/syntax.h"

static Label condor_duration(int64_t seconds)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT, seconds);
    return label;
}

static void add_edit(GString *edits, const char *attribute, int64_t value)
{
    if (value > 0) {
        g_string_append_printf(edits, " %s %" G_GINT64_FORMAT, attribute, value);
    }
}

/* Memory is for the whole job, so it stays as it is when only the cores change. */
static void condor_request(const Fix *fix, Values *values)
{
    const FixSizes *advised = &fix->advised;
    values_set_count(values, "cores", advised->cores);
    if (advised->mem_bytes > 0) {
        values_set(values, "memory", "%sB", size_label(advised->mem_bytes).text);
    }
    values_set_flag(values, "may_be_held",
                    advised->mem_bytes > MAX(fix->present.sizes.mem_bytes, 0)
                        || advised->wall_s > MAX(fix->present.sizes.wall_s, 0));

    g_autoptr(GString) edits = g_string_new(NULL);
    add_edit(edits, "RequestCpus", advised->cores);
    add_edit(edits, "RequestMemory", divide_up(advised->mem_bytes, MIB));
    add_edit(edits, "AllowedExecuteDuration", advised->wall_s);
    values_set(values, "edits", "%s", edits->str + 1);
}

const Syntax condor_syntax = {"analyze/dialect/condor.txt", "#", condor_duration, condor_request};
