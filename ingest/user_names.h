/* The login names of uids, each looked up once. */
#pragma once

#include "core/units.h"

#include <glib.h>

/* Maps a uid to its name, which it owns. Free with g_hash_table_unref. */
GHashTable *user_names_new(void);

/* The login name of a uid on this machine, else its digits; NULL for UNKNOWN. It lasts as long as
 * `names`. */
const char *user_name(GHashTable *names, int64_t uid);
