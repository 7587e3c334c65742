/* Values that several readers take in the same way. */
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
