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

/* An offset of 0 means that there is none. */
typedef struct {
    Bookmark resume; /* the reader's last checkpoint */
    Bookmark end;    /* none if the input should be read again even as it is */
} Bookmarks;

typedef struct {
    Input *input;
    const char *name;
    const Format *format;
    const ReadOptions *options;
    bool may_commit; /* before the end of the input */

    Bookmarks *bookmarks; /* on entry, `resume` is what came before the input's first byte */
    Text head;            /* see Reading */
} RecordSource;

/* Adds the input's report. The caller has opened a unit. */
bool records_load(Ingest *ingest, RecordSource *source, GError **error);

/* Counts the records before a bookmark as met again. */
void bookmark_count(const Bookmark *bookmark, LoadCounts *counts);
