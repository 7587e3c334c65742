#include "analyze/capacity/plan_tables.h"

#include "analyze/capacity/faults.h"

static bool write_seats(Statement *add, const PlanQueue *queue, GError **error)
{
    statement_bind_text(add, ":cluster", text_of(queue->cluster->name));
    statement_bind_text(add, ":queue", text_of(queue->name));
    statement_bind_integer(add, ":users", g_hash_table_size(queue->members));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, queue->seats);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const PlanSeat *seat = value;
        statement_bind_text(add, ":node", text_of(seat->node->name));
        statement_bind_number(add, ":cores", seat->cores);
        statement_bind_number(add, ":mem_bytes", seat->mem_bytes);
        statement_bind_number(add, ":least_cores", seat->least_cores);
        statement_bind_number(add, ":gpus", seat->gpus);
        if (!statement_run(add, error)) {
            return false;
        }
    }
    return true;
}

static bool write_node(Statement *add, const PlanNode *node, GError **error)
{
    statement_bind_text(add, ":cluster", text_of(node->cluster->name));
    statement_bind_text(add, ":node", text_of(node->spelling));
    statement_bind_integer(add, ":jobs", node->selected.jobs);
    statement_bind_integer(add, ":failed_jobs", node->selected.failed);
    statement_bind_integer(add, ":failed_users", g_hash_table_size(node->failed_users));
    return statement_run(add, error);
}

static bool write_cluster(Store *store, const PlanCluster *cluster, GError **error)
{
    g_autoptr(Statement) add_seat = statement_new(store, "capacity/add_grant", error);
    g_autoptr(Statement) add_node =
        add_seat != NULL ? statement_new(store, "capacity/add_outcomes", error) : NULL;
    bool written = add_node != NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, cluster->queues);
    for (gpointer queue; written && g_hash_table_iter_next(&iterator, NULL, &queue);) {
        written = write_seats(add_seat, queue, error);
    }
    g_hash_table_iter_init(&iterator, cluster->nodes);
    for (gpointer node; written && g_hash_table_iter_next(&iterator, NULL, &node);) {
        written = write_node(add_node, node, error);
    }
    return written;
}

static bool write_fault(Store *store, const NodeFault *fault, GError **error)
{
    g_autoptr(Statement) add = statement_new(store, "capacity/add_fault", error);
    g_autoptr(Statement) add_run =
        add != NULL ? statement_new(store, "capacity/add_faulty_run", error) : NULL;
    if (add_run == NULL) {
        return false;
    }
    g_autoptr(GString) twins = g_string_new(NULL);
    for (guint i = 0; i < fault->twins->len; i++) {
        g_string_append_printf(twins, "%s%s", i > 0 ? ", " : "", (char *)fault->twins->pdata[i]);
    }
    statement_bind_text(add, ":cluster", text_of(fault->node->cluster->name));
    statement_bind_text(add, ":node", text_of(fault->node->name));
    statement_bind_integer(add, ":is_crash", fault->is_crash);
    statement_bind_integer(add, ":jobs", fault->jobs);
    statement_bind_text(add, ":twins", text_of(twins->str));
    bool written = statement_run(add, error);
    statement_bind_integer(add_run, ":fault", sqlite3_last_insert_rowid(store_connection(store)));
    statement_bind_text(add_run, ":node", text_of(fault->node->name));
    for (guint i = 0; written && i < fault->endings->len; i++) {
        statement_bind_integer(add_run, ":run", g_array_index(fault->endings, RunEnding, i).run);
        written = statement_run(add_run, error);
    }
    return written;
}

bool plan_tables_write(Store *store, const FloorPlan *plan, const GPtrArray *faults, GError **error)
{
    const GPtrArray *clusters = floor_plan_clusters(plan);
    bool written = true;
    for (guint i = 0; written && i < clusters->len; i++) {
        written = write_cluster(store, clusters->pdata[i], error);
    }
    for (guint i = 0; written && i < faults->len; i++) {
        written = write_fault(store, faults->pdata[i], error);
    }
    return written && store_run(store, "capacity/find_shapes", error);
}
