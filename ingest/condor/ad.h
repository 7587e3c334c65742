/* A job ad as "Name = value" lines, read in place. The other forms are rewritten into this one. */
#pragma once

#include "ingest/condor/attributes.h"

typedef struct {
    AttributeIndex index;
    Text values[ATTR_COUNT]; /* as written; empty if absent */
    Text lines;              /* all of them, for the other names that an expression may use */
    GStringChunk *unescaped;
} Ad;

Ad *ad_new(const ReadOptions *options);
void ad_free(Ad *ad);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ad, ad_free)

/* Empties it, which ends the life of every Text taken from it. */
void ad_reset(Ad *ad);

/* False if the line is not "Name = value". */
bool ad_split_line(Text line, Text *name, Text *value);

/* Replaces the content by `lines`, which it borrows. Of two values of a name, the last holds. */
void ad_parse(Ad *ad, Text lines);

/* Appends the line `name = "string"`. */
void ad_append_string(GString *lines, Text name, Text string);

static inline bool ad_has(const Ad *ad, Attribute attribute)
{
    return ad->values[attribute].length > 0;
}

/* These evaluate expressions. What is absent, undefined, negative, absurdly large or of another
 * type gives NAN, UNKNOWN, false or an empty text. */
double ad_number(const Ad *ad, Attribute attribute);
int64_t ad_integer(const Ad *ad, Attribute attribute);
bool ad_is_true(const Ad *ad, Attribute attribute);
Text ad_text(const Ad *ad, Attribute attribute);

/* Whether the value depends on the slot or on what the job did, so that evaluating it now does not
 * give what was asked. */
bool ad_floats(const Ad *ad, Attribute attribute);
