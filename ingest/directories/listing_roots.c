#include "ingest/directories/listing_roots.h"

#include "ingest/paths.h"

/* More starting points than this are taken to be the entries of one directory, as from find
 * -mindepth 1. */
#define TOP_LIMIT 100

struct ListingRoots {
    GString *first;
    GString *common;
    GPtrArray *tops; /* NULL once the records are known to be in some other order */
    bool last_top_is_directory;
    int64_t records;
};

ListingRoots *listing_roots_new(void)
{
    ListingRoots *roots = g_new(ListingRoots, 1);
    *roots = (ListingRoots){g_string_new(NULL), g_string_new(NULL),
                            g_ptr_array_new_with_free_func(g_free), true, 0};
    return roots;
}

void listing_roots_free(ListingRoots *roots)
{
    g_string_free(roots->first, TRUE);
    g_string_free(roots->common, TRUE);
    g_clear_pointer(&roots->tops, g_ptr_array_unref);
    g_free(roots);
}

Text listed_parent(Text path)
{
    return memchr(path.data, '/', path.length) != NULL ? path_directory(path) : text_of(".");
}

static Text text_in(const GString *string)
{
    return (Text){string->str, string->len};
}

static bool holds(Text directory, Text path)
{
    return text_is(directory, ".") || text_equal(directory, path) || path_is_under(path, directory)
           || (text_is(directory, "/") && text_starts(path, "/"));
}

static void widen(GString *common, Text path)
{
    while (!holds(text_in(common), path)) {
        Text parent = listed_parent(text_in(common));
        if (parent.data == common->str && parent.length < common->len) {
            g_string_truncate(common, parent.length);
        } else {
            g_string_assign(common, ".");
        }
    }
}

static void follow_tops(ListingRoots *roots, Text path, bool is_directory)
{
    GPtrArray *tops = roots->tops;
    if (tops->len > 0 && holds(text_of(tops->pdata[tops->len - 1]), path)) {
        roots->last_top_is_directory = true;
        return;
    }
    bool is_new_tree = roots->last_top_is_directory && tops->len < TOP_LIMIT;
    for (guint i = 0; is_new_tree && i < tops->len; i++) {
        Text top = text_of(tops->pdata[i]);
        is_new_tree = !holds(top, path) && !holds(path, top);
    }
    if (is_new_tree) {
        g_ptr_array_add(tops, text_copy(path));
        roots->last_top_is_directory = is_directory;
    } else {
        g_clear_pointer(&roots->tops, g_ptr_array_unref);
    }
}

bool listing_roots_add(ListingRoots *roots, Text path, bool is_directory)
{
    if (roots->records++ == 0) {
        g_string_append_len(roots->first, path.data, (gssize)path.length);
        g_string_assign(roots->common, roots->first->str);
    } else if (text_equal(path, text_in(roots->first))) {
        return false;
    }
    widen(roots->common, path);
    if (roots->tops != NULL) {
        follow_tops(roots, path, is_directory);
    }
    return true;
}

GPtrArray *listing_roots_get(const ListingRoots *roots)
{
    if (roots->tops != NULL && roots->last_top_is_directory) {
        return g_ptr_array_ref(roots->tops);
    }
    GPtrArray *common = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(common, g_strdup(roots->common->str));
    return common;
}
