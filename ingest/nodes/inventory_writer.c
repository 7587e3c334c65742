/* Stores inventories. Nightly ones seldom differ, so each set of nodes is stored once. */
#include "core/statement.h"
#include "ingest/hash.h"
#include "ingest/nodes/inventory.h"

typedef struct {
    Store *store;
    const char *cluster;
    LoadCounts *counts;
} InventoryWriter;

typedef struct {
    Statement *add_node;
    Statement *add_queue;
    GError **error;
    bool failed;
} NodeRows;

static gboolean hash_queue(gpointer queue, gpointer cores, gpointer hash)
{
    hash_add_text(hash, text_of(queue));
    hash_add_integer(hash, (int64_t)GPOINTER_TO_SIZE(cores));
    return false;
}

static gboolean hash_node(gpointer name, gpointer value, gpointer hash)
{
    InventoryNode *node = value;
    hash_add_text(hash, text_of(name));
    hash_add_integer(hash, node->cores);
    hash_add_integer(hash, node->mem_bytes);
    hash_add_integer(hash, node->gpus);
    hash_add_text(hash, text_of(node->gpu_types->str));
    g_tree_foreach(node->queues, hash_queue, hash);
    return false;
}

static gboolean add_queue(gpointer queue, gpointer cores, gpointer state)
{
    NodeRows *rows = state;
    statement_bind_text(rows->add_queue, ":queue", text_of(queue));
    statement_bind_integer(rows->add_queue, ":cores", (int64_t)GPOINTER_TO_SIZE(cores));
    rows->failed = !statement_run(rows->add_queue, rows->error);
    return rows->failed;
}

static gboolean add_node(gpointer name, gpointer value, gpointer state)
{
    NodeRows *rows = state;
    InventoryNode *node = value;
    statement_bind_text(rows->add_node, ":node", text_of(name));
    statement_bind_integer(rows->add_node, ":cores", node->cores);
    statement_bind_integer(rows->add_node, ":mem_bytes", node->mem_bytes);
    statement_bind_integer(rows->add_node, ":gpus", node->gpus);
    statement_bind_text(rows->add_node, ":gpu_type", text_of(node->gpu_types->str));
    rows->failed = !statement_run(rows->add_node, rows->error);
    if (!rows->failed) {
        statement_bind_text(rows->add_queue, ":node", text_of(name));
        g_tree_foreach(node->queues, add_queue, rows);
    }
    return rows->failed;
}

static bool add_nodes(Store *store, GTree *nodes, int64_t node_set, GError **error)
{
    g_autoptr(Statement) node = statement_new(store, "inventory/add_node", error);
    g_autoptr(Statement) queue =
        node != NULL ? statement_new(store, "inventory/add_queue", error) : NULL;
    if (queue == NULL) {
        return false;
    }
    statement_bind_integer(node, ":node_set", node_set);
    statement_bind_integer(queue, ":node_set", node_set);
    NodeRows rows = {node, queue, error, false};
    g_tree_foreach(nodes, add_node, &rows);
    return !rows.failed;
}

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error G_GNUC_UNUSED)
{
    InventoryWriter *writer = g_new(InventoryWriter, 1);
    *writer = (InventoryWriter){store, options->cluster, counts};
    return writer;
}

static bool writer_add(void *state, const void *fact, GError **error)
{
    InventoryWriter *writer = state;
    const Inventory *inventory = fact;
    g_autoptr(Statement) add = statement_new(writer->store, "inventory/add", error);
    if (add == NULL) {
        return false;
    }
    Hash hash = hash_start();
    g_tree_foreach(inventory->nodes, hash_node, &hash);
    int64_t node_set = hash_finish(hash);
    statement_bind_integer(add, ":node_set", node_set);
    statement_bind_integer(add, ":time", inventory->time);
    statement_bind_text(add, ":scheduler", text_of(scheduler_name(inventory->scheduler)));
    statement_bind_text(add, ":cluster",
                        text_of(writer->cluster != NULL ? writer->cluster : inventory->cluster));
    if (!statement_run(add, error)) {
        return false;
    }
    bool is_new = sqlite3_changes(store_connection(writer->store)) > 0;
    *(is_new ? &writer->counts->loaded : &writer->counts->known) += g_tree_nnodes(inventory->nodes);
    return !is_new || add_nodes(writer->store, inventory->nodes, node_set, error);
}

const FactWriter inventory_writer = {writer_open, writer_add, NULL, g_free};
