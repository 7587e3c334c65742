/* Values that several kinds of signal share. */
#pragma once

#include "core/text.h"
#include "core/units.h"

/* For "%.*s" in the reason of a reject. */
#define QUOTED(text) TEXT_ARGS(text_head(text, 40))

/* Digits only, and small enough that sums of a few cannot overflow. */
bool field_count(Text text, int64_t *count);

/* Unix seconds from 1990 to 2200, which tells them from counts and from milliseconds. */
bool is_plausible_time(int64_t time);

/* The short name, in lower case. Free with g_free. */
char *field_host(Text host);

/* Remembers the names of uids. Free with g_hash_table_unref. */
GHashTable *user_names_new(void);

/* The login name of a uid on this machine, else its digits. It lasts as long as `names`. */
const char *user_name(GHashTable *names, uint32_t uid);
