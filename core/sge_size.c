#include "core/sge_size.h"

#include <math.h>

/* Past any real request, and far from overflow. */
#define MOST_BYTES 1e18

static bool parse_hexadecimal(Text digits, double *value)
{
    *value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!g_ascii_isxdigit(digits.data[i])) {
            return false;
        }
        *value = *value * 16 + g_ascii_xdigit_value(digits.data[i]);
    }
    return true;
}

int64_t sge_parse_bytes(Text text)
{
    static const char suffixes[] = "kmgtKMGT";
    static const double scales[] = {1e3, 1e6, 1e9, 1e12, KIB, MIB, GIB, TIB};
    int last = text.length > 0 ? text.data[text.length - 1] : '\0';
    const char *suffix = last != '\0' ? strchr(suffixes, last) : NULL;
    Text digits = text_head(text, text.length - (suffix != NULL));
    double value = 0;
    bool valid = text_starts(digits, "0x") ? parse_hexadecimal(text_after(digits, 2), &value)
                                           : text_to_number(digits, &value);
    value *= suffix != NULL ? scales[suffix - suffixes] : 1;
    return valid && value >= 1 && value < MOST_BYTES ? llround(value) : UNKNOWN;
}
