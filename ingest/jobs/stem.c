#include "ingest/jobs/stem.h"

#include <inttypes.h>

#define HEX_TOKEN_MIN_LENGTH 8

static Text without_nextflow_tag(Text name)
{
    /* The closing bracket is not asked for: long names are cut. */
    bool may_have_tag = text_starts(name, "nf-") || text_ends(name, ")");
    const char *tag = may_have_tag ? memmem(name.data, name.length, "_(", 2) : NULL;
    return tag != NULL && tag > name.data ? text_head(name, (size_t)(tag - name.data)) : name;
}

static size_t uuid_length(Text text)
{
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    for (size_t i = 0; i < strlen(shape); i++) {
        if (i == text.length
            || (shape[i] == '-' ? text.data[i] != '-' : !g_ascii_isxdigit(text.data[i]))) {
            return 0;
        }
    }
    return strlen(shape);
}

/* Of the UUID or hex token that `text` begins with, or 0. */
static size_t identifier_length(Text text)
{
    size_t length = 0;
    while (length < text.length && g_ascii_isxdigit(text.data[length])) {
        length++;
    }
    if (length < HEX_TOKEN_MIN_LENGTH
        || (length < text.length && g_ascii_isalpha(text.data[length]))) {
        return 0;
    }
    return MAX(length, uuid_length(text));
}

static bool is_separator(char c)
{
    return c == '_' || c == '-' || c == '.' || c == ',' || c == ':' || c == ' ';
}

/* Returns the new length. A mark that only separators part from the last one joins it. */
static size_t append_mark(char *stem, size_t length)
{
    size_t kept = length;
    while (kept > 0 && is_separator(stem[kept - 1])) {
        kept--;
    }
    if (kept > 0 && stem[kept - 1] == '#') {
        return kept;
    }
    stem[length] = '#';
    return length + 1;
}

Text stem_of(Text name, GString *buffer)
{
    name = without_nextflow_tag(name);
    char *stem = g_string_set_size(buffer, name.length)->str;
    size_t length = 0;
    for (size_t at = 0; at < name.length;) {
        bool begins_token = at == 0 || !g_ascii_isalnum(name.data[at - 1]);
        size_t variable = begins_token ? identifier_length(text_after(name, at)) : 0;
        if (variable > 0 || g_ascii_isdigit(name.data[at])) {
            length = append_mark(stem, length);
        } else {
            stem[length++] = name.data[at];
        }
        at += MAX(variable, 1);
    }
    return (Text){stem, length};
}

int64_t stem_number(Text stem, Text name)
{
    Text after = stem;
    Text before = text_cut(&after, '#');
    if (before.length == stem.length || name.length < stem.length
        || memchr(after.data, '#', after.length) != NULL
        || !text_equal(text_head(name, before.length), before)
        || !text_equal(text_after(name, name.length - after.length), after)) {
        return UNKNOWN;
    }
    Text digits = {name.data + before.length, name.length - before.length - after.length};
    int64_t number;
    bool is_plain =
        g_ascii_isdigit(digits.data[0]) && (digits.data[0] != '0' || digits.length == 1);
    return is_plain && text_to_integer(digits, &number) ? number : UNKNOWN;
}

Text stem_with_number(Text stem, int64_t number, GString *buffer)
{
    Text before = text_cut(&stem, '#');
    g_string_printf(buffer, "%.*s%" PRId64 "%.*s", TEXT_ARGS(before), number, TEXT_ARGS(stem));
    return (Text){buffer->str, buffer->len};
}
