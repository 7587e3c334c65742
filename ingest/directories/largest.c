#include "ingest/directories/largest.h"

#include "ingest/user_names.h"

#define ALWAYS_KEPT_BYTES (100 * GIB)

typedef struct {
    char *path;
    Subtree *subtree;
} LargeCandidate;

struct Largest {
    guint count;
    GArray *rivals;      /* of LargeCandidate: they compete for `count` places */
    GArray *certain;     /* of LargeCandidate */
    int64_t floor_bytes; /* the smallest of the rivals that won, once some have lost */
    bool has_dropped;
};

static void candidate_clear(gpointer data)
{
    LargeCandidate *candidate = data;
    g_free(candidate->path);
    subtree_free(candidate->subtree);
}

static GArray *candidates_new(void)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(LargeCandidate));
    g_array_set_clear_func(candidates, candidate_clear);
    return candidates;
}

Largest *largest_new(int64_t count)
{
    Largest *largest = g_new(Largest, 1);
    *largest = (Largest){(guint)count, candidates_new(), candidates_new(), 0, false};
    return largest;
}

void largest_free(Largest *largest)
{
    g_array_unref(largest->rivals);
    g_array_unref(largest->certain);
    g_free(largest);
}

bool largest_wants(const Largest *largest, const Subtree *subtree)
{
    return subtree->space.size_bytes >= largest->floor_bytes;
}

/* Of equal sizes the ancestor comes first, since its path is a prefix. */
static int by_size(gconstpointer left, gconstpointer right)
{
    const LargeCandidate *a = left;
    const LargeCandidate *b = right;
    int64_t difference = b->subtree->space.size_bytes - a->subtree->space.size_bytes;
    return difference == 0 ? strcmp(a->path, b->path) : difference > 0 ? 1 : -1;
}

static void drop_losers(Largest *largest)
{
    if (largest->rivals->len > largest->count) {
        g_array_sort(largest->rivals, by_size);
        g_array_set_size(largest->rivals, largest->count);
        largest->floor_bytes = g_array_index(largest->rivals, LargeCandidate, largest->count - 1)
                                   .subtree->space.size_bytes;
        largest->has_dropped = true;
    }
}

void largest_add(Largest *largest, char *path, Subtree *subtree, bool pinned)
{
    LargeCandidate candidate;
    candidate.path = path;
    candidate.subtree = subtree;
    bool is_certain = pinned || subtree->space.size_bytes >= ALWAYS_KEPT_BYTES;
    g_array_append_val(is_certain ? largest->certain : largest->rivals, candidate);
    if (largest->rivals->len / 2 >= largest->count) {
        drop_losers(largest);
    }
}

static void fill_with(const GArray *candidates, Survey *survey, GHashTable *user_names)
{
    for (guint i = 0; i < candidates->len; i++) {
        const LargeCandidate *candidate = &g_array_index(candidates, LargeCandidate, i);
        const Subtree *subtree = candidate->subtree;
        survey_add_large(survey,
                         (LargeDirectory){candidate->path, user_name(user_names, subtree->uid),
                                          subtree->is_nextflow_work, NULL});
        for (guint j = 0; j < subtree->holdings->len; j++) {
            const Holding *holding = &g_array_index(subtree->holdings, Holding, j);
            survey_add_share(survey,
                             (OwnerShare){user_name(user_names, holding->uid), holding->space});
        }
    }
}

void largest_fill(Largest *largest, Survey *survey, GHashTable *user_names)
{
    drop_losers(largest);
    fill_with(largest->certain, survey, user_names);
    fill_with(largest->rivals, survey, user_names);
    survey->sizes.has_every_directory = !largest->has_dropped;
}
