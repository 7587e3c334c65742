/* The loop that the readers of listings share: a record for each directory entry. */
#pragma once

#include "ingest/directories/entry_writer.h"

/* Fills in what the record holds. `buffer` is for a path that has to be decoded. */
typedef bool (*EntryParser)(Text record, Entry *entry, GString *buffer);

typedef struct {
    char terminator;
    EntryParser parse;
    const char *misfit; /* why a record that `parse` turns down is rejected */
} EntrySyntax;

bool entries_read(Reading *reading, const EntrySyntax *syntax, GError **error);

/* Whether a bidder's first record fits. */
bool entry_fits(Text record, EntryParser parse);

bool entry_parse_uid(Text text, int64_t *uid);

/* A count of blocks of `unit_bytes` each. */
bool entry_parse_size(Text text, int64_t unit_bytes, int64_t *size_bytes);

/* For inode and device numbers, which use all 64 bits. */
bool entry_parse_digits(Text text, uint64_t *number);

/* Unix seconds, with or without a fraction. A time before 1970 reads as 1970. */
bool entry_parse_time(Text text, int64_t *time_us);
