/* A borrowed run of bytes: not NUL-terminated, not necessarily UTF-8. Empty means unknown. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} Text;

/* For "%.*s". */
#define TEXT_ARGS(text) (int)(text).length, (text).length > 0 ? (text).data : ""

static inline Text text_of(const char *string)
{
    return string != NULL ? (Text){string, strlen(string)} : (Text){"", 0};
}

static inline bool text_equal(Text a, Text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_is(Text text, const char *string)
{
    return text_equal(text, text_of(string));
}

static inline bool text_is_caseless(Text text, const char *string)
{
    return text.length == strlen(string)
           && (text.length == 0 || g_ascii_strncasecmp(text.data, string, text.length) == 0);
}

/* The first `count` bytes, or all if there are fewer. */
static inline Text text_head(Text text, size_t count)
{
    return (Text){text.data, MIN(count, text.length)};
}

/* What follows the first `count` bytes. */
static inline Text text_after(Text text, size_t count)
{
    return count < text.length ? (Text){text.data + count, text.length - count} : (Text){"", 0};
}

static inline bool text_starts(Text text, const char *prefix)
{
    return text_is(text_head(text, strlen(prefix)), prefix);
}

static inline bool text_ends(Text text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && text_is(text_after(text, text.length - length), suffix);
}

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline Text text_without_byte_order_mark(Text text)
{
    return text_after(text, text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
}

/* Returns what stands before the first `separator` (all, if there is none), and leaves in `rest`
 * what follows it. */
static inline Text text_cut(Text *rest, char separator)
{
    const char *found = rest->length > 0 ? memchr(rest->data, separator, rest->length) : NULL;
    Text head = {rest->data, found != NULL ? (size_t)(found - rest->data) : rest->length};
    *rest = text_after(*rest, head.length + 1);
    return head;
}

bool text_contains(Text text, const char *part);
Text text_trim(Text text);

/* Takes the next run of bytes that are not white space. Empty at the end. */
Text text_word(Text *rest);

/* These take the whole text or nothing: an optional sign, digits and, for a number, a fraction
 * and an exponent. They fail on overflow. */
bool text_to_integer(Text text, int64_t *value);
bool text_to_number(Text text, double *value);

/* A NUL-terminated copy. Free with g_free. */
char *text_copy(Text text);

/* A copy that lasts as long as `strings`, the same for equal texts. NULL gives NULL. */
static inline char *text_keep(GStringChunk *strings, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(strings, text) : NULL;
}

/* A copy that is safe on one line of a terminal or a message: valid UTF-8, with control and
 * direction-changing characters spelt out, as in "\n" and "\x1b". Free with g_free. */
char *text_printable(Text text);

void bytes_replace(char *bytes, size_t length, char found, char replacement);
