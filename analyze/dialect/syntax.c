#include "analyze/dialect/syntax.h"

void syntax_share_memory(json_t *words, const Fix *fix, const char *share, int64_t shares)
{
    if (shares > 1) {
        words_set(words, "share", share);
        words_set_count(words, "share_bytes", divide_up(fix_total_mem_bytes(fix), shares));
    }
}

void syntax_withhold_cores(json_t *words, const Fix *fix, bool is_withheld)
{
    int64_t cores = is_withheld ? fix->advised.cores : 0;
    bool is_more = cores > fix->present.sizes.cores;
    words_set_count(words, "needs_more", is_more ? cores : 0);
    words_set_count(words, "needs_fewer", is_more ? 0 : cores);
    if (is_withheld) {
        words_set_count(words, "cores", 0);
    }
}

bool fix_leaves_whole_nodes(const Fix *change)
{
    const FixRequest *present = &change->present;
    bool cuts_cores = change->advised.cores < present->sizes.cores;
    return change->advised.cores > 0
           && (fix_has_kind(change, "whole-node")
               || (cuts_cores && (present->flags & JOB_EXCLUSIVE)));
}

Label size_label(int64_t bytes)
{
    if (bytes <= 0) {
        return (Label){""};
    }
    int64_t mib = divide_up(bytes, MIB);
    bool is_whole_gib = mib % 1024 == 0;
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT "%c",
               is_whole_gib ? mib / 1024 : mib, is_whole_gib ? 'G' : 'M');
    return label;
}

Label clock_label(int64_t seconds)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT ":%02d:%02d", seconds / HOUR_S,
               (int)(seconds % HOUR_S / MINUTE_S), (int)(seconds % MINUTE_S));
    return label;
}

Label count_label(int64_t count)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%" G_GINT64_FORMAT, count);
    return label;
}

Label minutes_label(int64_t seconds)
{
    return count_label(divide_up(seconds, MINUTE_S));
}

void list_append(GString *list, const char *separator, const char *format, ...)
{
    g_string_append(list, list->len > 0 ? separator : "");
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(list, format, arguments);
    va_end(arguments);
}
