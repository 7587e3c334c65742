/* The keys that a configuration may hold. Each is a line of a file in core/settings/:
 *
 *     SECTION KEY TYPE [DEFAULT]
 *
 * TYPE is text, list, flag, integer, number, prices, zone, or choices such as a|b. Numbers are
 * never negative. A key of the section `cluster` may also stand in [site], for every cluster. */
#pragma once

#include "core/error.h"
#include "core/text.h"

typedef struct {
    Text type;
    Text fallback;
} Setting;

/* `kind` is the first word of the section's name. */
bool setting_find(Text kind, const char *key, Setting *setting);

/* The keys of a kind of section, joined by commas. Free with g_free. */
char *setting_keys(Text kind);

/* Fails with a message that says what a value of `type` looks like. */
bool setting_check(Text type, const char *value, GError **error);

/* Reads yes, true, on or 1, and their opposites. */
bool setting_parse_flag(const char *value, bool *flag);

/* Splits at commas and white space. Free with g_strfreev. */
GStrv setting_parse_list(const char *value);
