#include "ingest/condor/seam.h"

#define SHORTEST_GLUED_NAME 3

static Text take_last_line(Text *lines)
{
    lines->length -= text_ends(*lines, "\n");
    const char *end = lines->length > 0 ? memrchr(lines->data, '\n', lines->length) : NULL;
    size_t start = end != NULL ? (size_t)(end - lines->data) + 1 : 0;
    Text line = {lines->data + start, lines->length - start};
    lines->length = start;
    return line;
}

/* Where an attribute that we read begins within the line, as in "QDate = 17ClusterId = 5"; else 0.
 * `names` are those of the later lines, which it cannot be among. */
static size_t glued_attribute(const AttributeIndex *index, GHashTable *names, Text line)
{
    for (size_t at = 1; at + SHORTEST_GLUED_NAME < line.length; at++) {
        Text name;
        Text value;
        bool is_nested = line.data[at - 1] == ' ' && !text_ends(text_head(line, at), "= ")
                         && memchr(line.data, '=', at) != NULL;
        if (!g_ascii_isupper(line.data[at]) || is_nested
            || !ad_split_line(text_after(line, at), &name, &value)
            || attribute_find(index, name) == ATTR_NONE || text_starts(value, "=")
            || text_starts(value, "!") || text_starts(value, "?")) {
            continue;
        }
        g_autofree char *key = g_ascii_strdown(name.data, (gssize)name.length);
        if (!g_hash_table_contains(names, key)) {
            return at;
        }
    }
    return 0;
}

/* A line with two assignments, or one whose name begins twice, as in "ClustClusterId". */
static bool may_be_glued(const AttributeIndex *index, Text line)
{
    Text name;
    Text value;
    return !ad_split_line(line, &name, &value) || text_contains(value, " = ")
           || attribute_find(index, name) == ATTR_NONE;
}

/* No name repeats within an ad, so the second begins after the last line whose name comes again. */
size_t ad_seam_find(const AttributeIndex *index, Text lines)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Text rest = lines;
    size_t glued_in_next = 0;
    while (rest.length > 0) {
        Text line = take_last_line(&rest);
        Text name;
        Text value;
        size_t at = line.length < KIB && !text_starts(line, "***") && may_be_glued(index, line)
                        ? glued_attribute(index, names, line)
                        : 0;
        bool has_name = ad_split_line(line, &name, &value);
        if (at > 0 && (!has_name || at > name.length)) {
            return rest.length + at;
        }
        if (has_name && !g_hash_table_add(names, g_ascii_strdown(name.data, (gssize)name.length))) {
            return rest.length + line.length + 1 + glued_in_next;
        }
        glued_in_next = at;
    }
    return glued_in_next;
}
