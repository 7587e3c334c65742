#include "ingest/gpu_type.h"

/* A slice's profile is its share of the card's compute units, then its memory. */
static bool begins_profile(Text text)
{
    if (text.length < strlen("1g5gb") || !g_ascii_isdigit(text.data[0]) || text.data[1] != 'g') {
        return false;
    }
    size_t start = g_ascii_isdigit(text.data[2]) ? 2 : 3;
    size_t end = start;
    while (end < text.length && g_ascii_isdigit(text.data[end])) {
        end++;
    }
    return end > start && text_starts(text_after(text, end), "g");
}

bool gpu_type_is_slice(Text type)
{
    for (Text rest = type; rest.length > 0; rest = text_after(rest, 1)) {
        if (begins_profile(rest) || text_is_caseless(text_head(rest, 3), "mig")) {
            return true;
        }
    }
    return false;
}
