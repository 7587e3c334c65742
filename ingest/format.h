/* The kinds of input. Each bids on an input's first bytes, and the highest bid reads it. */
#pragma once

#include "ingest/fact_writer.h"
#include "ingest/reading.h"

#define FORMAT_HEAD_BYTES ((size_t)(128 * KIB))

typedef enum {
    BID_NONE,
    BID_POSSIBLE, /* nothing speaks against it, as with --columns and no header */
    BID_LIKELY,
    BID_CERTAIN,
} Bid;

typedef struct {
    const char *name; /* for --type */

    /* `head` is up to FORMAT_HEAD_BYTES, after any byte order mark, and may end in mid-record. */
    Bid (*bid)(Text head, const ReadOptions *options);

    /* Reads to the end of the input. A bad record is rejected; false means that the input as a
     * whole is unusable, or that the sink failed. The caller adds the file's name to the error. */
    bool (*read)(Reading *reading, GError **error);

    /* Set instead of `read` for a form that is recognised only to be turned down: what it is, and
     * the command that gives a good one. */
    const char *refusal;

    /* Set if the records are not jobs. */
    const FactWriter *writer;
} Format;

/* Ends with NULL. */
extern const Format *const format_table[];

/* The format that bids highest, or NULL if none bids. */
const Format *format_detect(Text head, const ReadOptions *options);

/* NULL if there is none of that name. */
const Format *format_find(const char *name);
