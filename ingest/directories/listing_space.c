#include "ingest/directories/listing_space.h"

#include "core/statement.h"
#include "ingest/directories/largest.h"
#include "ingest/directories/link_set.h"
#include "ingest/user_names.h"

/* Past this the sums go to a TEMP table, so that a listing of any size fits. */
#define SUMS_LIMIT_BYTES ((size_t)(8 * MIB))
#define SUM_OVERHEAD_BYTES 96

/* A listing's date is known only at its end, when it is the latest that any record gave. Until then
 * a file that is neither old already, nor young even today, is summed under its day of last use. */
#define LONG_AGO 0
#define LATELY INT32_MAX

typedef struct {
    Text directory;
    int64_t uid;
    int64_t day;
    int64_t bytes;
} SpaceSum;

struct ListingSpace {
    Store *store;
    int64_t cold_days;
    int64_t keep_largest;
    int64_t now_us;
    LinkSet *links;
    GHashTable *sums; /* set of SpaceSum */
    size_t sums_bytes;
    SpaceSum *last; /* most records add to the same sum as the one before */
    bool lacks_sizes;
    bool lacks_dates;
    bool lacks_reads;
};

static guint hash_sum(gconstpointer key)
{
    const SpaceSum *sum = key;
    guint hash = (guint)sum->uid * 31 + (guint)sum->day;
    for (size_t i = 0; i < sum->directory.length; i++) {
        hash = hash * 33 + (guchar)sum->directory.data[i];
    }
    return hash;
}

static gboolean is_same_sum(gconstpointer left, gconstpointer right)
{
    const SpaceSum *a = left;
    const SpaceSum *b = right;
    return a->uid == b->uid && a->day == b->day && text_equal(a->directory, b->directory);
}

ListingSpace *listing_space_new(Store *store, const Config *config, int64_t now_us)
{
    ListingSpace *space = g_new(ListingSpace, 1);
    *space = (ListingSpace){
        .store = store,
        .cold_days = survey_cold_days(config),
        .keep_largest = CLAMP(config_integer(config, "site", "scan_keep_largest"), 1, G_MAXINT),
        .now_us = now_us,
        .links = link_set_new(),
        .sums = g_hash_table_new_full(hash_sum, is_same_sum, g_free, NULL),
    };
    return space;
}

void listing_space_free(ListingSpace *space)
{
    g_hash_table_unref(space->links);
    g_hash_table_unref(space->sums);
    g_free(space);
}

static bool put_sums_away(ListingSpace *space, GError **error)
{
    g_autoptr(Statement) add = statement_new(space->store, "directories/add_listed_space", error);
    bool added = add != NULL;
    GHashTableIter sums;
    g_hash_table_iter_init(&sums, space->sums);
    for (gpointer key; added && g_hash_table_iter_next(&sums, &key, NULL);) {
        const SpaceSum *sum = key;
        statement_bind_text(add, ":path", sum->directory);
        statement_bind_integer(add, ":uid", sum->uid);
        statement_bind_integer(add, ":day", sum->day);
        statement_bind_integer(add, ":bytes", sum->bytes);
        added = statement_run(add, error);
    }
    g_hash_table_remove_all(space->sums);
    space->sums_bytes = 0;
    space->last = NULL;
    return added;
}

static int64_t day_of(int64_t time_us)
{
    return time_us / G_USEC_PER_SEC / DAY_S;
}

static bool is_cold(const ListingSpace *space, int64_t day, int64_t time_us)
{
    return day < day_of(time_us) - space->cold_days;
}

static int64_t day_of_last_use(const ListingSpace *space, const Entry *entry, int64_t newest_us)
{
    /* Listing a directory moves its access time. */
    int64_t read_us = entry->type == ENTRY_DIRECTORY ? UNKNOWN : entry->accessed_us;
    int64_t day = day_of(MAX(MAX(entry->modified_us, entry->changed_us), read_us));
    if (!is_known(entry->modified_us) || !is_cold(space, day, space->now_us)) {
        return LATELY;
    }
    return is_cold(space, day, newest_us) ? LONG_AGO : day;
}

static SpaceSum *sum_like(ListingSpace *space, const SpaceSum *wanted)
{
    SpaceSum *sum = space->last != NULL && is_same_sum(space->last, wanted)
                        ? space->last
                        : g_hash_table_lookup(space->sums, wanted);
    if (sum == NULL) {
        sum = g_malloc(sizeof(SpaceSum) + wanted->directory.length);
        *sum = *wanted;
        sum->directory.data = memcpy(sum + 1, wanted->directory.data, wanted->directory.length);
        g_hash_table_add(space->sums, sum);
        space->sums_bytes += SUM_OVERHEAD_BYTES + wanted->directory.length;
    }
    space->last = sum;
    return sum;
}

bool listing_space_add(ListingSpace *space, Text directory, const Entry *entry, int64_t newest_us,
                       GError **error)
{
    space->lacks_sizes |= !is_known(entry->size_bytes);
    space->lacks_dates |= !is_known(entry->modified_us);
    space->lacks_reads |= !is_known(entry->accessed_us);
    if (space->lacks_sizes
        || (entry->type != ENTRY_DIRECTORY && entry->may_be_linked
            && !link_set_add(space->links, (uint64_t)entry->device, entry->inode))) {
        return true;
    }
    SpaceSum *sum = sum_like(
        space, &(SpaceSum){directory, entry->uid, day_of_last_use(space, entry, newest_us), 0});
    sum->bytes = MIN(sum->bytes + entry->size_bytes, SPACE_LIMIT_BYTES);
    return space->sums_bytes < SUMS_LIMIT_BYTES || put_sums_away(space, error);
}

/* The directories from the root down to the one at hand. Each one's path is the start of `path`. */
typedef struct {
    const char *root;
    Largest *largest;
    GString *path;
    size_t depth;
    size_t lengths[LARGEST_DEPTH_LIMIT + 1];
    Subtree *subtrees[LARGEST_DEPTH_LIMIT + 1];
} Descent;

static void go_up(Descent *descent)
{
    Subtree *subtree = descent->subtrees[descent->depth];
    Text path = {descent->path->str, descent->lengths[descent->depth--]};
    const char *slash = memrchr(path.data, '/', path.length);
    Text name = slash != NULL ? text_after(path, (size_t)(slash - path.data) + 1) : path;
    subtree_add_child(descent->subtrees[descent->depth], subtree, name);
    if (largest_wants(descent->largest, subtree)) {
        largest_add(descent->largest, text_copy(path), subtree, false);
    } else {
        subtree_free(subtree);
    }
}

static bool is_above(const Descent *descent, Text path)
{
    size_t length = descent->lengths[descent->depth];
    return text_equal(text_head(path, length), (Text){descent->path->str, length})
           && (path.length == length || path.data[length] == '/');
}

/* Opens the directories on the way too: a listing need not name them. */
static Subtree *go_to(Descent *descent, Text path)
{
    while (descent->depth > 0 && !is_above(descent, path)) {
        go_up(descent);
    }
    if (text_is(path, descent->root)) {
        return descent->subtrees[0];
    }
    g_string_append_len(g_string_truncate(descent->path, 0), path.data, (gssize)path.length);
    /* Under the root ".", a path may or may not start with that. */
    bool is_bare = strcmp(descent->root, ".") == 0 && !text_starts(path, "./");
    size_t length = descent->depth == 0 && is_bare ? 0 : descent->lengths[descent->depth];
    while (length < path.length && descent->depth < LARGEST_DEPTH_LIMIT) {
        Text rest = text_after(path, length + 1);
        length += 1 + text_cut(&rest, '/').length;
        descent->lengths[++descent->depth] = length;
        descent->subtrees[descent->depth] = subtree_new(UNKNOWN);
    }
    return descent->subtrees[descent->depth];
}

static bool add_up(const ListingSpace *space, Descent *descent, int64_t time_us, GError **error)
{
    g_autoptr(Statement) rows = statement_new(space->store, "directories/space_under", error);
    if (rows == NULL) {
        return false;
    }
    statement_bind_text(rows, ":root", text_of(descent->root));
    Step step;
    while ((step = statement_step(rows, error)) == STEP_ROW) {
        Text path = row_text(rows, "path");
        Subtree *subtree = go_to(descent, path);
        if (path.length == descent->lengths[descent->depth]) {
            subtree->uid = row_integer(rows, "directory_uid");
        }
        subtree_add_file(subtree, row_integer(rows, "uid"), row_integer(rows, "bytes"),
                         is_cold(space, row_integer(rows, "day"), time_us));
    }
    return step == STEP_DONE;
}

bool listing_space_fill(ListingSpace *space, Survey *survey, GError **error)
{
    if (space->lacks_sizes) {
        return true;
    }
    g_autoptr(Largest) largest = largest_new(space->keep_largest);
    g_autoptr(GString) path = g_string_new(survey->root);
    Descent descent = {survey->root, largest, path, 0, {path->len}, {subtree_new(UNKNOWN)}};
    bool added = put_sums_away(space, error) && add_up(space, &descent, survey->time_us, error);
    while (descent.depth > 0) {
        go_up(&descent);
    }
    largest_add(largest, g_strdup(survey->root), descent.subtrees[0], true);
    g_autoptr(GHashTable) user_names = user_names_new();
    largest_fill(largest, survey, user_names);
    survey->sizes.cold_days = space->lacks_dates ? UNKNOWN : space->cold_days;
    survey->sizes.shows_reads = !space->lacks_reads;
    return added;
}
