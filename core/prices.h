/* The prices in the configuration, and SQL functions that put money on hours:
 *
 *   cost(cluster, queue, gpu_type, core_hours, gpu_hours, gib_hours, billing_hours)
 *       What those hours cost; NULL if the cluster has no price for any of them. Where there are
 *       billing hours and a price for them, they stand in for the other three.
 *   money(sum)   "$1,234", "0.75 EUR"; NULL for NULL
 */
#pragma once

#include "core/config.h"

#include <sqlite3.h>

/* Fails with a message that quotes the bad item of a list such as "0.02, bigmem=0.05". */
bool prices_check(const char *list, GError **error);

/* Whether any cluster has one. */
bool prices_are_set(const Config *config);

/* `config` must outlive the connection. */
bool prices_add_functions(sqlite3 *connection, const Config *config, GError **error);
