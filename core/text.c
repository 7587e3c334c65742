#include "core/text.h"

#include <math.h>

bool text_contains(Text text, const char *part)
{
    return text.length > 0 && memmem(text.data, text.length, part, strlen(part)) != NULL;
}

static Text skip_space(Text text)
{
    size_t count = 0;
    while (count < text.length && g_ascii_isspace(text.data[count])) {
        count++;
    }
    return text_after(text, count);
}

Text text_trim(Text text)
{
    while (text.length > 0 && g_ascii_isspace(text.data[text.length - 1])) {
        text.length--;
    }
    return skip_space(text);
}

Text text_word(Text *rest)
{
    Text text = skip_space(*rest);
    size_t length = 0;
    while (length < text.length && !g_ascii_isspace(text.data[length])) {
        length++;
    }
    *rest = text_after(text, length);
    return text_head(text, length);
}

bool text_to_integer(Text text, int64_t *value)
{
    bool negative = text_starts(text, "-");
    Text digits = negative || text_starts(text, "+") ? text_after(text, 1) : text;
    int64_t total = 0;
    for (size_t i = 0; i < digits.length; i++) {
        int digit = digits.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(total, 10, &total)
            || __builtin_add_overflow(total, digit, &total)) {
            return false;
        }
    }
    if (digits.length == 0) {
        return false;
    }
    *value = negative ? -total : total;
    return true;
}

/* Plain decimals of up to 15 digits are exact this way, and far cheaper than strtod. */
static bool parse_short_decimal(Text text, double *value)
{
    if (text.length > 15) {
        return false;
    }
    int64_t digits = 0;
    int64_t scale = 0;
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c >= '0' && c <= '9') {
            digits = digits * 10 + (c - '0');
            scale *= 10;
        } else if (c == '.' && scale == 0 && i > 0) {
            scale = 1;
        } else {
            return false;
        }
    }
    *value = (double)digits / (double)MAX(scale, 1);
    return true;
}

bool text_to_number(Text text, double *value)
{
    char copy[64];
    if (text.length == 0 || text.length >= sizeof copy) {
        return false;
    }
    if (parse_short_decimal(text, value)) {
        return true;
    }
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    char *end = NULL;
    double number = g_ascii_strtod(copy, &end);
    if (strspn(copy, "0123456789+-.eE") != text.length || *end != '\0' || !isfinite(number)) {
        return false;
    }
    *value = number;
    return true;
}

char *text_copy(Text text)
{
    return g_strndup(text.length > 0 ? text.data : "", text.length);
}

static bool changes_layout(gunichar c)
{
    return (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) || c == 0xfffe
           || c == 0xffff;
}

char *text_printable(Text text)
{
    g_autofree char *valid =
        g_utf8_make_valid(text.length > 0 ? text.data : "", (gssize)text.length);
    GString *printable = g_string_sized_new(text.length);
    for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (c == '\n' || c == '\t') {
            g_string_append(printable, c == '\n' ? "\\n" : "\\t");
        } else if (g_unichar_iscntrl(c)) {
            g_string_append_printf(printable, "\\x%02x", c);
        } else if (changes_layout(c)) {
            g_string_append_printf(printable, "\\u%04x", c);
        } else {
            g_string_append_unichar(printable, c);
        }
    }
    return g_string_free(printable, FALSE);
}

void bytes_replace(char *bytes, size_t length, char found, char replacement)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == found) {
            bytes[i] = replacement;
        }
    }
}
