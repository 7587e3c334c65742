#include "ingest/format.h"

const Format *format_detect(Text head, const ReadOptions *options)
{
    const Format *best = NULL;
    Bid best_bid = BID_NONE;
    for (const Format *const *format = format_table; *format != NULL; format++) {
        Bid bid = (*format)->bid(text_head(head, FORMAT_HEAD_BYTES), options);
        if (bid > best_bid) {
            best = *format;
            best_bid = bid;
        }
    }
    return best;
}

const Format *format_find(const char *name)
{
    for (const Format *const *format = format_table; *format != NULL; format++) {
        if (g_ascii_strcasecmp((*format)->name, name) == 0) {
            return *format;
        }
    }
    return NULL;
}
