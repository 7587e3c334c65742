#include "ingest/condor/ad.h"

#include "ingest/condor/expression.h"

#include <math.h>

/* Room for any real value, and for scaling it from MiB to bytes. */
#define MAX_NUMBER 4e12

Ad *ad_new(const ReadOptions *options)
{
    Ad *ad = g_new0(Ad, 1);
    attribute_index_init(&ad->index, options);
    ad->unescaped = g_string_chunk_new(KIB);
    return ad;
}

void ad_free(Ad *ad)
{
    attribute_index_clear(&ad->index);
    g_string_chunk_free(ad->unescaped);
    g_free(ad);
}

void ad_reset(Ad *ad)
{
    memset(ad->values, 0, sizeof ad->values);
    ad->lines = text_of(NULL);
    g_string_chunk_clear(ad->unescaped);
}

bool ad_split_line(Text line, Text *name, Text *value)
{
    line = text_trim(line);
    size_t length = 0;
    while (length < line.length
           && (g_ascii_isalnum(line.data[length]) || line.data[length] == '_'
               || line.data[length] == '.')) {
        length++;
    }
    Text rest = text_trim(text_after(line, length));
    *name = text_head(line, length);
    *value = text_trim(text_after(rest, 1));
    return length > 0 && text_starts(rest, "=");
}

void ad_parse(Ad *ad, Text lines)
{
    ad_reset(ad);
    ad->lines = lines;
    for (Text name, value; lines.length > 0;) {
        if (ad_split_line(text_cut(&lines, '\n'), &name, &value)) {
            ad->values[attribute_find(&ad->index, name)] = value;
        }
    }
}

void ad_append_string(GString *lines, Text name, Text string)
{
    g_string_append_len(lines, name.data, (gssize)name.length);
    g_string_append(lines, " = \"");
    for (size_t i = 0; i < string.length; i++) {
        if (string.data[i] == '"') {
            g_string_append_c(lines, '\\');
        }
        g_string_append_c(lines, string.data[i] == '\n' ? ' ' : string.data[i]);
    }
    g_string_append(lines, "\"\n");
}

/* An ExpressionLookup whose state is the Ad. */
static Text look_up(const void *state, Text name)
{
    const Ad *ad = state;
    Attribute attribute = attribute_find(&ad->index, name);
    if (attribute != ATTR_NONE) {
        return ad->values[attribute];
    }
    Text found = text_of(NULL);
    for (Text rest = ad->lines, other, value; rest.length > 0;) {
        Text line = text_cut(&rest, '\n');
        if (line.length > name.length && g_ascii_strncasecmp(line.data, name.data, name.length) == 0
            && ad_split_line(line, &other, &value) && other.length == name.length) {
            found = value;
        }
    }
    return found;
}

static AdValue evaluate(const Ad *ad, Attribute attribute)
{
    return expression_evaluate(ad->values[attribute], look_up, ad);
}

double ad_number(const Ad *ad, Attribute attribute)
{
    double number = NAN;
    if (ad_has(ad, attribute) && !text_to_number(ad->values[attribute], &number)) {
        AdValue value = evaluate(ad, attribute);
        number = value.type == VALUE_INTEGER || value.type == VALUE_REAL ? value.number : NAN;
    }
    return number >= 0 && number < MAX_NUMBER ? number : NAN;
}

int64_t ad_integer(const Ad *ad, Attribute attribute)
{
    double number = ad_number(ad, attribute);
    return isnan(number) ? UNKNOWN : (int64_t)(number + 0.5);
}

bool ad_is_true(const Ad *ad, Attribute attribute)
{
    return ad_has(ad, attribute) && !text_is(ad->values[attribute], "false")
           && value_is_true(evaluate(ad, attribute));
}

/* Only \" is an escape; any other backslash stands for itself. */
static Text unescape(const Ad *ad, Text string)
{
    if (string.length == 0 || memchr(string.data, '"', string.length) == NULL) {
        return string;
    }
    char *copy = g_string_chunk_insert_len(ad->unescaped, string.data, (gssize)string.length);
    size_t length = 0;
    for (size_t i = 0; i < string.length; i++) {
        if (!text_starts(text_after(string, i), "\\\"")) {
            copy[length++] = string.data[i];
        }
    }
    return (Text){copy, length};
}

Text ad_text(const Ad *ad, Attribute attribute)
{
    Text written = ad->values[attribute];
    if (written.length >= 2 && text_starts(written, "\"") && text_ends(written, "\"")) {
        return unescape(ad, (Text){written.data + 1, written.length - 2});
    }
    if (written.length == 0 || text_is_caseless(written, "undefined")) {
        return text_of(NULL);
    }
    AdValue value = evaluate(ad, attribute);
    if (value.type == VALUE_STRING) {
        return unescape(ad, value.text);
    }
    /* condor_history -af:ln leaves out the quotes. */
    return text_contains(written, "(") || text_contains(written, "\"") ? text_of(NULL) : written;
}

bool ad_floats(const Ad *ad, Attribute attribute)
{
    double number = 0;
    return ad_has(ad, attribute) && !text_to_number(ad->values[attribute], &number)
           && evaluate(ad, attribute).floats;
}
