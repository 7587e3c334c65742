#include "ingest/directories/subtree.h"

#define BUCKET_DIGITS 2
#define TASK_DIGITS 30

Subtree *subtree_new(int64_t uid)
{
    Subtree *subtree = g_new(Subtree, 1);
    *subtree = (Subtree){uid, .holdings = g_array_new(FALSE, FALSE, sizeof(Holding))};
    return subtree;
}

void subtree_free(Subtree *subtree)
{
    g_array_unref(subtree->holdings);
    g_free(subtree);
}

void space_add(Space *sum, Space space)
{
    sum->size_bytes = MIN(sum->size_bytes + space.size_bytes, SPACE_LIMIT_BYTES);
    sum->cold_bytes = MIN(sum->cold_bytes + space.cold_bytes, SPACE_LIMIT_BYTES);
}

static void add_holding(Subtree *subtree, Holding holding)
{
    space_add(&subtree->space, holding.space);
    guint low = 0;
    for (guint high = subtree->holdings->len; low < high;) {
        guint middle = low + (high - low) / 2;
        Holding *known = &g_array_index(subtree->holdings, Holding, middle);
        if (known->uid == holding.uid) {
            space_add(&known->space, holding.space);
            return;
        }
        if (known->uid < holding.uid) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    g_array_insert_val(subtree->holdings, low, holding);
}

void subtree_add_file(Subtree *subtree, int64_t uid, int64_t bytes, bool is_cold)
{
    add_holding(subtree, (Holding){uid, {bytes, is_cold ? bytes : 0}});
}

static bool is_hexadecimal(Text name, size_t digits)
{
    bool fits = name.length == digits;
    for (size_t i = 0; fits && i < digits; i++) {
        fits = g_ascii_isxdigit(name.data[i]);
    }
    return fits;
}

void subtree_add_child(Subtree *subtree, const Subtree *child, Text name)
{
    for (guint i = 0; i < child->holdings->len; i++) {
        add_holding(subtree, g_array_index(child->holdings, Holding, i));
    }
    subtree->holds_tasks |= is_hexadecimal(name, TASK_DIGITS);
    subtree->is_nextflow_work |= child->holds_tasks && is_hexadecimal(name, BUCKET_DIGITS);
}
