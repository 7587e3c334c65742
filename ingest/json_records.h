/* Takes JSON objects from an input one at a time, so that a dump is never in memory as a whole.
 *
 * The objects may follow each other (JSON lines), stand in arrays, or stand in the array under one
 * key of a wrapper object; any number of these may be joined. What schedulers write and Jansson
 * refuses is mended: invalid UTF-8 becomes U+FFFD, control bytes are kept, and an integer past 64
 * bits becomes a real. */
#pragma once

#include "ingest/reading.h"

#include <jansson.h>

/* `record` is an object, and borrowed. False stops the reading. */
typedef bool (*JsonRecordTaker)(void *state, json_t *record, int64_t line, GError **error);

/* Calls `take` for each record. `list_key` is the wrapper's key, such as "jobs", or NULL.
 *
 * A record that is not JSON, longer than RECORD_LIMIT_BYTES or nested past NESTING_LIMIT is
 * rejected, and the next one is read. Text before the first bracket, such as a shell prompt, is
 * passed over. A document that ends early is an error, except that a half-written last line of
 * JSON lines is counted as skipped. A checkpoint is set after each record outside an array. */
bool json_records_read(Reading *reading, const char *list_key, JsonRecordTaker take, void *state,
                       GError **error);

/* For bids: `head` from the first line that begins with a bracket; empty if no early line does. */
Text json_records_start(Text head);

/* A string's bytes; empty for NULL and for any other type. */
static inline Text json_text(const json_t *value)
{
    return json_is_string(value) ? (Text){json_string_value(value), json_string_length(value)}
                                 : text_of(NULL);
}
