#include "analyze/signals/occupancy.h"

#include "core/hostlist.h"

#define LOOK_BACK_S HOUR_S

struct Occupancy {
    GArray *stays;
    GHashTable *nodes; /* host -> GArray of guint, indexes of `stays` */

    /* The node being visited. */
    GArray *visited; /* NULL if no job ran there */
    guint next;      /* the first of `visited` that has not been in `recent` */
    int64_t horizon; /* stays that ended by then have left `recent` */
    GPtrArray *recent;
    GPtrArray *found;
};

const char *interned_column(GStringChunk *texts, Statement *statement, int column)
{
    const char *text = statement_string(statement, column);
    return text != NULL ? g_string_chunk_insert_const(texts, text) : NULL;
}

static bool place_last_stay(const char *host, void *state)
{
    Occupancy *occupancy = state;
    GArray *indexes = g_hash_table_lookup(occupancy->nodes, host);
    if (indexes == NULL) {
        indexes = g_array_new(false, false, sizeof(guint));
        g_hash_table_insert(occupancy->nodes, g_strdup(host), indexes);
    }
    guint index = occupancy->stays->len - 1;
    g_array_append_val(indexes, index);
    return true;
}

Occupancy *occupancy_load(Store *store, Period period, GStringChunk *texts, GError **error)
{
    g_autoptr(Statement) runs = statement_new(store, "signals/stays", error);
    if (runs == NULL) {
        return NULL;
    }
    g_autoptr(Occupancy) occupancy = g_new0(Occupancy, 1);
    occupancy->stays = g_array_new(false, false, sizeof(Stay));
    occupancy->nodes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    occupancy->recent = g_ptr_array_new();
    occupancy->found = g_ptr_array_new();
    statement_bind_integer(runs, ":from", period.start - LONGEST_INTERVAL_S);
    statement_bind_integer(runs, ":until",
                           period_is_all(period) ? period.end : period.end + LONGEST_INTERVAL_S);
    Step step = STEP_ROW;
    while ((step = statement_step(runs, error)) == STEP_ROW) {
        Stay stay = {
            .start_time = statement_integer(runs, 0),
            .end_time = statement_integer(runs, 1),
            .workload = statement_integer(runs, 2),
            .cores = statement_integer(runs, 3),
            .cluster = interned_column(texts, runs, 4),
            .user = interned_column(texts, runs, 5),
        };
        g_array_append_val(occupancy->stays, stay);
        hostlist_each(statement_text(runs, 6), place_last_stay, occupancy);
    }
    return step == STEP_DONE ? g_steal_pointer(&occupancy) : NULL;
}

void occupancy_free(Occupancy *occupancy)
{
    g_array_unref(occupancy->stays);
    g_hash_table_unref(occupancy->nodes);
    g_ptr_array_unref(occupancy->recent);
    g_ptr_array_unref(occupancy->found);
    g_free(occupancy);
}

static int by_start(gconstpointer left, gconstpointer right, gpointer stays)
{
    const Stay *a = &g_array_index((GArray *)stays, Stay, *(const guint *)left);
    const Stay *b = &g_array_index((GArray *)stays, Stay, *(const guint *)right);
    if (a->start_time != b->start_time) {
        return a->start_time < b->start_time ? -1 : 1;
    }
    return (a->end_time < b->end_time) - (a->end_time > b->end_time);
}

void occupancy_visit(Occupancy *occupancy, const char *host)
{
    occupancy->visited = g_hash_table_lookup(occupancy->nodes, host);
    if (occupancy->visited != NULL) {
        g_array_sort_with_data(occupancy->visited, by_start, occupancy->stays);
    }
    occupancy->next = 0;
    occupancy->horizon = INT64_MIN;
    g_ptr_array_set_size(occupancy->recent, 0);
}

/* NULL past the last. */
static Stay *visited_stay(const Occupancy *occupancy, guint position)
{
    const GArray *visited = occupancy->visited;
    return visited != NULL && position < visited->len
               ? &g_array_index(occupancy->stays, Stay, g_array_index(visited, guint, position))
               : NULL;
}

bool occupancy_has_user(const Occupancy *occupancy, const char *user)
{
    const Stay *stay = NULL;
    for (guint i = 0; (stay = visited_stay(occupancy, i)) != NULL; i++) {
        if (g_strcmp0(stay->user, user) == 0) {
            return true;
        }
    }
    return false;
}

const GPtrArray *occupancy_during(Occupancy *occupancy, Period span, const char *cluster)
{
    GPtrArray *recent = occupancy->recent;
    Stay *stay = NULL;
    while ((stay = visited_stay(occupancy, occupancy->next)) != NULL
           && stay->start_time < span.end) {
        g_ptr_array_add(recent, stay);
        occupancy->next++;
    }
    bool is_in_reach = span.start >= occupancy->horizon;
    occupancy->horizon = MAX(occupancy->horizon, span.start - LOOK_BACK_S);
    /* Times are cut to whole seconds: a job was still there for part of the one it ended in. */
    int64_t slack_s = span.end - span.start <= 1;
    occupancy->found->len = 0;
    guint kept = 0;
    for (guint i = 0; i < recent->len; i++) {
        stay = recent->pdata[i];
        if (stay->end_time > occupancy->horizon) {
            recent->pdata[kept++] = stay;
        }
        if (is_in_reach && stay->end_time + slack_s > span.start
            && (cluster == NULL || cluster == stay->cluster)) {
            g_ptr_array_add(occupancy->found, stay);
        }
    }
    recent->len = kept;
    return occupancy->found;
}
