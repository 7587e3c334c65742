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

const char *interned_column(GStringChunk *texts, Statement *row, const char *column)
{
    return text_keep(texts, row_string(row, column));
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

static bool read_stays(Occupancy *occupancy, Statement *runs, GStringChunk *texts, GError **error)
{
    int start_time = statement_column(runs, "start_time");
    int end_time = statement_column(runs, "end_time");
    int run = statement_column(runs, "run");
    int number = statement_column(runs, "number");
    int workload = statement_column(runs, "workload");
    int nodes = statement_column(runs, "nodes");
    int cores = statement_column(runs, "cores");
    int cluster = statement_column(runs, "cluster");
    int user = statement_column(runs, "user");
    int hosts = statement_column(runs, "hosts");
    Step step = STEP_ROW;
    while ((step = statement_step(runs, error)) == STEP_ROW) {
        Stay stay = {
            .start_time = statement_integer(runs, start_time),
            .end_time = statement_integer(runs, end_time),
            .run = statement_integer(runs, run),
            .number = statement_integer(runs, number),
            .workload = statement_integer(runs, workload),
            .nodes = statement_integer(runs, nodes),
            .cores = statement_integer(runs, cores),
            .cluster = text_keep(texts, statement_string(runs, cluster)),
            .user = text_keep(texts, statement_string(runs, user)),
        };
        g_array_append_val(occupancy->stays, stay);
        hostlist_each(statement_text(runs, hosts), place_last_stay, occupancy);
    }
    return step == STEP_DONE;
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
    Period reach = period_widened(period, LONGEST_INTERVAL_S);
    statement_bind_integer(runs, ":from", reach.start);
    statement_bind_integer(runs, ":until", reach.end);
    return read_stays(occupancy, runs, texts, error) ? g_steal_pointer(&occupancy) : NULL;
}

void occupancy_free(Occupancy *occupancy)
{
    g_array_unref(occupancy->stays);
    g_hash_table_unref(occupancy->nodes);
    g_ptr_array_unref(occupancy->recent);
    g_ptr_array_unref(occupancy->found);
    g_free(occupancy);
}

const GArray *occupancy_stays(const Occupancy *occupancy)
{
    return occupancy->stays;
}

GHashTable *occupancy_count_jobs(const Occupancy *occupancy, Period span, const char *cluster)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < occupancy->stays->len; i++) {
        const Stay *stay = &g_array_index(occupancy->stays, Stay, i);
        if (stay->start_time < span.end && stay->end_time > span.start && stay->user != NULL
            && (cluster == NULL || cluster == stay->cluster)) {
            guint jobs = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stay->user));
            g_hash_table_insert(counts, (gpointer)stay->user, GUINT_TO_POINTER(jobs + 1));
        }
    }
    return counts;
}

/* Free with g_ptr_array_unref. */
static GPtrArray *clusters_of(const Occupancy *occupancy, const GArray *indexes)
{
    GPtrArray *clusters = g_ptr_array_new();
    for (guint i = 0; indexes != NULL && i < indexes->len; i++) {
        const Stay *stay = &g_array_index(occupancy->stays, Stay, g_array_index(indexes, guint, i));
        if (!g_ptr_array_find(clusters, stay->cluster, NULL)) {
            g_ptr_array_add(clusters, (gpointer)stay->cluster);
        }
    }
    return clusters;
}

bool occupancy_write_hosts(const Occupancy *occupancy, Store *store, GError **error)
{
    g_autoptr(Statement) add = statement_new(store, "signals/add_cluster_host", error);
    bool added = add != NULL;
    GHashTableIter nodes;
    g_hash_table_iter_init(&nodes, occupancy->nodes);
    for (gpointer host, indexes; added && g_hash_table_iter_next(&nodes, &host, &indexes);) {
        g_autoptr(GPtrArray) clusters = clusters_of(occupancy, indexes);
        statement_bind_text(add, ":host", text_of(host));
        for (guint i = 0; added && i < clusters->len; i++) {
            statement_bind_text(add, ":cluster", text_of(clusters->pdata[i]));
            added = statement_run(add, error);
        }
    }
    return added;
}

const char *occupancy_cluster(const Occupancy *occupancy)
{
    g_autoptr(GPtrArray) clusters = clusters_of(occupancy, occupancy->visited);
    return clusters->len == 1 ? clusters->pdata[0] : NULL;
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
