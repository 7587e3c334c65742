#include "ingest/directories/entry_reader.h"

#include "ingest/signals/fields.h"

static const Entry blank = {
    .uid = UNKNOWN,
    .device = UNKNOWN,
    .modified_us = UNKNOWN,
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
        if (!reading_fact(reading, &entry, line.number, error)) {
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
