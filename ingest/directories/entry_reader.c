#include "ingest/directories/entry_reader.h"

#include "ingest/reader_values.h"

#define LATEST_FILE_TIME INT64_C(100000000000)

static const Entry blank = {
    .uid = UNKNOWN,
    .device = UNKNOWN,
    .size_bytes = UNKNOWN,
    .modified_us = UNKNOWN,
    .accessed_us = UNKNOWN,
    .changed_us = UNKNOWN,
    .is_exact = true,
};

static bool parse_whole(Text record, EntryParser parse, Entry *entry, GString *buffer)
{
    *entry = blank;
    return parse(record, entry, buffer) && entry->path.length > 0
           && memchr(entry->path.data, '\0', entry->path.length) == NULL;
}

bool entries_read(Reading *reading, const EntrySyntax *syntax, GError **error)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    for (Line line; input_line(reading->input, syntax->terminator, &line);) {
        if (line.too_long) {
            reading_reject(reading, line.number, "the record is longer than the limit of 16 MiB");
            continue;
        }
        if (line.text.length == 0 || (!line.terminated && text_trim(line.text).length == 0)) {
            continue;
        }
        Entry entry = blank;
        if (!line.terminated) {
            reading_unfinished(reading, line.number);
        } else if (!parse_whole(line.text, syntax->parse, &entry, buffer)) {
            reading_reject(reading, line.number, "%s", syntax->misfit);
            continue;
        }
        if (!reading_fact(reading, &entry, UNKNOWN, line.number, error)) {
            return false;
        }
    }
    return true;
}

bool entry_fits(Text record, EntryParser parse)
{
    g_autoptr(GString) buffer = g_string_new(NULL);
    Entry entry;
    return parse_whole(record, parse, &entry, buffer);
}

bool entry_parse_uid(Text text, int64_t *uid)
{
    return field_count(text, uid) && *uid <= UINT32_MAX;
}

bool entry_parse_size(Text text, int64_t unit_bytes, int64_t *size_bytes)
{
    int64_t units = 0;
    if (!field_count(text, &units) || units > ENTRY_LIMIT_BYTES / unit_bytes) {
        return false;
    }
    *size_bytes = units * unit_bytes;
    return true;
}

bool entry_parse_digits(Text text, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!g_ascii_isdigit(text.data[i])) {
            return false;
        }
        *number = *number * 10 + (uint64_t)(text.data[i] - '0');
    }
    return text.length > 0;
}

bool entry_parse_time(Text text, int64_t *time_us)
{
    int64_t seconds = 0;
    if (!text_to_integer(text_cut(&text, '.'), &seconds)) {
        return false;
    }
    int64_t fraction_us = 0;
    for (size_t i = 0; i < MAX(text.length, 6); i++) {
        int digit = i < text.length ? text.data[i] : '0';
        if (!g_ascii_isdigit(digit)) {
            return false;
        }
        fraction_us = i < 6 ? fraction_us * 10 + (digit - '0') : fraction_us;
    }
    *time_us = CLAMP(seconds, 0, LATEST_FILE_TIME) * G_USEC_PER_SEC + fraction_us;
    return true;
}
