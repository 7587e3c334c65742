/* Loads a stream of bytes: unpacks it, finds the format of what is inside, and has that read. */
#pragma once

#include "ingest/records.h"

typedef struct {
    Input *input;
    const char *name;
    bool is_named;   /* by the user, rather than found in a directory or an archive */
    bool may_commit; /* before its end, if it turns out to be plain */
    int depth;       /* of containers around it */

    /* Set on entry to go on from a checkpoint. On return they tell of a plain stream that was read:
     * see RecordSource. */
    const Format *format;
    Bookmarks bookmarks;
    char head[READING_HEAD_BYTES]; /* see Reading */
    size_t head_bytes;
} Stream;

/* Adds at least one report, or fails. The caller has opened a unit. */
bool stream_load(Ingest *ingest, Stream *stream, GError **error);

/* True for names such as ".git" and "._accounting", which are passed over without a word. */
bool is_hidden_name(const char *name);
