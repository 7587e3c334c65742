/* Runs a format's reader on plain bytes, and stores what it gives. */
#pragma once

#include "ingest/format.h"
#include "ingest/load.h"

/* How far into an input all has been dealt with, and what that part held. */
typedef struct {
    int64_t offset;
    int64_t next_line; /* UNKNOWN unless reading can go on from `offset` */
    int64_t records;
    int64_t skipped;
    int64_t rejected;
} Bookmark;

typedef struct {
    Input *input;
    const char *name;
    const Format *format;
    const ReadOptions *options;
    bool may_commit; /* before the end of the input */

    /* On entry, what came before the input's first byte. On return, the reader's last checkpoint
     * or else the end; its offset is UNKNOWN if the input should be read again next time. */
    Bookmark bookmark;
    Text head; /* see Reading */
} RecordSource;

/* Adds the input's report. The caller has opened a unit. */
bool records_load(Ingest *ingest, RecordSource *source, GError **error);

/* Counts the records before a bookmark as met again. */
void bookmark_count(const Bookmark *bookmark, LoadCounts *counts);
