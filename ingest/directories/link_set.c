#include "ingest/directories/link_set.h"

/* File systems hand out inodes in runs, so a bit for each takes far less than an entry for each. */
#define INODES_PER_RANGE 64

typedef struct {
    uint64_t device;
    uint64_t number;
    uint64_t seen; /* a bit for each inode */
} InodeRange;

static guint hash_range(gconstpointer key)
{
    const InodeRange *range = key;
    return (guint)(((range->number + (range->device << 40)) * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static gboolean is_same_range(gconstpointer left, gconstpointer right)
{
    const InodeRange *a = left;
    const InodeRange *b = right;
    return a->number == b->number && a->device == b->device;
}

LinkSet *link_set_new(void)
{
    return g_hash_table_new_full(hash_range, is_same_range, g_free, NULL);
}

bool link_set_add(LinkSet *links, uint64_t device, uint64_t inode)
{
    InodeRange wanted = {device, inode / INODES_PER_RANGE, 0};
    InodeRange *range = g_hash_table_lookup(links, &wanted);
    if (range == NULL) {
        range = g_new(InodeRange, 1);
        *range = wanted;
        g_hash_table_add(links, range);
    }
    uint64_t bit = UINT64_C(1) << inode % INODES_PER_RANGE;
    bool is_new = (range->seen & bit) == 0;
    range->seen |= bit;
    return is_new;
}
