/* The files with several hard links that a scan has met, so that each is counted once. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef GHashTable LinkSet;

/* Free with g_hash_table_unref. */
LinkSet *link_set_new(void);

/* True the first time that it is given this file. */
bool link_set_add(LinkSet *links, uint64_t device, uint64_t inode);
