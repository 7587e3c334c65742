#include "analyze/dialect/syntax.h"

static Label nextflow_duration(int64_t seconds)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT "m",
               divide_up(seconds, MINUTE_S));
    return label;
}

/* A job's name is "nf-" and its process's, with _ for each colon; the stem has # for digits. */
static void set_selector(const char *stem, Values *values)
{
    static const char in_name[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_#";
    const char *name = stem != NULL && g_str_has_prefix(stem, "nf-") ? stem + strlen("nf-") : "";
    if (name[0] == '\0' || name[strspn(name, in_name)] != '\0') {
        values_set(values, "selector", "PROCESS_NAME");
        values_set_flag(values, "unnamed", true);
        return;
    }
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (; *name != '\0'; name++) {
        if (*name == '#' || *name == '_') {
            g_string_append(pattern, *name == '#' ? "[0-9]+" : ".");
        } else {
            g_string_append_c(pattern, *name);
        }
    }
    values_set(values, "selector", "%s", pattern->str);
}

static void nextflow_request(const Fix *fix, Values *values)
{
    set_selector(fix->present.stem, values);
    values_set_count(values, "cores", fix->advised.cores);
    if (fix->advised.mem_bytes > 0) {
        values_set(values, "memory", "%sB", size_label(fix->advised.mem_bytes).text);
    }
}

const Syntax nextflow_syntax = {"analyze/dialect/nextflow.txt", "//", nextflow_duration,
                                nextflow_request};
