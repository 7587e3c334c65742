#include "ingest/signals/superblocks.h"

/* The most operations that can fall between the readings of two blocks of one file. */
#define LARGEST_DRIFT_OPS 2000

/* What mounting alone costs: up to here, any two superblocks look alike. */
#define MOUNTING_OPS 100

#define REMEMBERED_PAIRS 100000

static bool holds(const char *directory, const char *path)
{
    size_t length = strlen(directory);
    return g_str_has_prefix(path, directory)
           && (path[length] == '\0' || path[length] == '/' || g_str_has_suffix(directory, "/"));
}

static bool have_close_counters(const MountBlock *a, const MountBlock *b)
{
    bool are_close = ABS(a->counters[NFS_OPS] - b->counters[NFS_OPS]) <= LARGEST_DRIFT_OPS;
    for (int i = 0; are_close && i < NFS_COUNTERS; i++) {
        are_close = ABS(a->counters[i] - b->counters[i]) <= a->counters[i] / 100;
    }
    return are_close;
}

/* Of two readings of one superblock, the one further down the file is the later. */
static bool has_fallen(const MountBlock *a, const MountBlock *b)
{
    const int64_t *earlier = (a->position < b->position ? a : b)->counters;
    const int64_t *later = (a->position < b->position ? b : a)->counters;
    bool has_fallen =
        later[NFS_OPS] - later[NFS_META_OPS] < earlier[NFS_OPS] - earlier[NFS_META_OPS];
    for (int i = 0; i < NFS_COUNTERS; i++) {
        has_fallen = has_fallen || later[i] < earlier[i];
    }
    return has_fallen;
}

static bool are_known_apart(const MountBlock *a, const MountBlock *b, GHashTable *known_apart)
{
    g_autofree char *pair = g_strjoin("\n", a->server, a->export, b->export, NULL);
    if (!has_fallen(a, b)) {
        return g_hash_table_contains(known_apart, pair);
    }
    if (g_hash_table_size(known_apart) < REMEMBERED_PAIRS) {
        g_hash_table_add(known_apart, g_steal_pointer(&pair));
    }
    return true;
}

/* Without mountinfo, the server and the age are not enough: a node mounts all of a server's
 * exports in the same second. */
static bool share_superblock(const MountBlock *a, const MountBlock *b, GHashTable *known_apart)
{
    if (a->device != NULL && b->device != NULL) {
        return strcmp(a->device, b->device) == 0;
    }
    if (ABS(a->age_s - b->age_s) > 1 || strcmp(a->server, b->server) != 0
        || strcmp(a->options, b->options) != 0) {
        return false;
    }
    bool may_share = strstr(a->options, "nosharecache") == NULL;
    if (may_share && strcmp(a->export, b->export) == 0) {
        return true;
    }
    bool are_nested = holds(a->export, b->export) || holds(b->export, a->export);
    return !(may_share && are_known_apart(a, b, known_apart)) && have_close_counters(a, b)
           && ((may_share && are_nested) || a->counters[NFS_OPS] > MOUNTING_OPS);
}

static int compare_shortest_first(const char *a, const char *b)
{
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

static int by_best_name(gconstpointer left, gconstpointer right)
{
    const MountBlock *a = left;
    const MountBlock *b = right;
    int order = compare_shortest_first(a->export, b->export);
    return order != 0 ? order : compare_shortest_first(a->path, b->path);
}

/* "/home" for "/home/ann" and "/home/bob"; `a` itself if they share only the root. */
static const char *common_directory(const char *a, const char *b, GStringChunk *texts)
{
    size_t length = 0;
    for (size_t i = 0; a[i] != '\0' && a[i] == b[i]; i++) {
        length = a[i] == '/' ? i : length;
    }
    return length == 0 || holds(a, b) ? a : g_string_chunk_insert_len(texts, a, (gssize)length);
}

static void merge_into(MountBlock *kept, const MountBlock *block, GStringChunk *texts)
{
    if (!holds(kept->export, block->export)) {
        kept->path = common_directory(kept->path, block->path, texts);
    }
    for (int i = 0; i < NFS_COUNTERS; i++) {
        kept->counters[i] = MAX(kept->counters[i], block->counters[i]);
    }
}

void superblocks_merge(GArray *blocks, GHashTable *known_apart, GStringChunk *texts)
{
    g_array_sort(blocks, by_best_name);
    guint count = 0;
    for (guint i = 0; i < blocks->len; i++) {
        const MountBlock *block = &g_array_index(blocks, MountBlock, i);
        guint same = 0;
        while (same < count
               && !share_superblock(&g_array_index(blocks, MountBlock, same), block, known_apart)) {
            same++;
        }
        if (same < count) {
            merge_into(&g_array_index(blocks, MountBlock, same), block, texts);
        } else {
            g_array_index(blocks, MountBlock, count++) = *block;
        }
    }
    g_array_set_size(blocks, count);
}
