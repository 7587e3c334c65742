#include "ingest/json_repair.h"

#define SAFE_INTEGER_DIGITS 18
#define ESCAPE_LENGTH 6

/* 1 for the escape of a leading surrogate, 2 for that of a trailing one, else 0. */
static int surrogate_half(Text text)
{
    if (text.length < ESCAPE_LENGTH || !(text_starts(text, "\\ud") || text_starts(text, "\\uD"))) {
        return 0;
    }
    int digit = g_ascii_xdigit_value(text.data[3]);
    return (digit >= 0x8) + (digit >= 0xc);
}

/* These copy the token that `rest` begins with, and return its length. */
static size_t copy_escape(GString *mended, Text rest)
{
    int half = surrogate_half(rest);
    bool paired = half == 1 && surrogate_half(text_after(rest, ESCAPE_LENGTH)) == 2;
    if (half != 0 && !paired) {
        g_string_append(mended, "\\ufffd");
        return ESCAPE_LENGTH;
    }
    Text escape = text_head(rest, paired ? 2 * ESCAPE_LENGTH : 2);
    g_string_append_len(mended, escape.data, (gssize)escape.length);
    return escape.length;
}

static size_t copy_number(GString *mended, Text rest)
{
    size_t length = 0;
    bool whole = true;
    for (; length < rest.length; length++) {
        char c = rest.data[length];
        if (!g_ascii_isdigit(c) && c != '.' && c != 'e' && c != 'E' && c != '+' && c != '-') {
            break;
        }
        whole = whole && g_ascii_isdigit(c);
    }
    g_string_append_len(mended, rest.data, (gssize)length);
    int64_t value;
    if (whole && length > SAFE_INTEGER_DIGITS
        && !text_to_integer(text_head(rest, length), &value)) {
        g_string_append(mended, ".0");
    }
    return length;
}

static char *mend(Text text)
{
    g_autoptr(GString) mended = g_string_sized_new(text.length);
    bool in_string = false;
    for (size_t at = 0; at < text.length;) {
        unsigned char c = (unsigned char)text.data[at];
        if (in_string && c == '\\') {
            at += copy_escape(mended, text_after(text, at));
        } else if (!in_string && g_ascii_isdigit(c)) {
            at += copy_number(mended, text_after(text, at));
        } else if (in_string && c < ' ') {
            g_string_append_printf(mended, "\\u%04x", c);
            at++;
        } else {
            in_string = in_string != (c == '"');
            g_string_append_c(mended, (char)c);
            at++;
        }
    }
    return g_utf8_make_valid(mended->str, (gssize)mended->len);
}

json_t *json_parse_leniently(Text text, json_error_t *problem)
{
    json_t *value = json_loadb(text.data, text.length, JSON_ALLOW_NUL, problem);
    if (value != NULL) {
        return value;
    }
    g_autofree char *mended = mend(text);
    return json_loads(mended, JSON_ALLOW_NUL, problem);
}
