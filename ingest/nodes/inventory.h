/* A list of a cluster's nodes, and what its three readers share. A file holds one inventory, or
 * several that each start with the line "# inventory EPOCH [CLUSTER]", as jobaudit-nodes prints. */
#pragma once

#include "ingest/format.h"

typedef struct {
    char *name;
    int64_t cores; /* any of the three may be UNKNOWN */
    int64_t mem_bytes;
    int64_t gpus;
    GString *gpu_types;
    GTree *queues; /* name -> the cores that the queue may use there, or 0 for all */
} InventoryNode;

typedef struct {
    Scheduler scheduler;
    int64_t time; /* UNKNOWN if nothing in the file tells */
    char *cluster;
    GTree *nodes; /* name -> InventoryNode */
} Inventory;

/* The node of that name, which is added if it is new. */
InventoryNode *inventory_node(Inventory *inventory, Text name);

void inventory_node_add_queue(InventoryNode *node, Text queue, int64_t cores);

/* Adds to the node's GPUs. `type` may be empty. */
void inventory_node_add_gpus(InventoryNode *node, Text type, int64_t count);

/* Says that the inventory was not taken before `time`. A header's time overrides these. */
void inventory_note_time(Inventory *inventory, int64_t time);

/* A count or a size that a node could have; else UNKNOWN. "32.0" is 32. */
int64_t inventory_count(Text text);

/* True if one of the first lines of `head` passes. */
bool inventory_has_line(Text head, bool (*passes)(Text line));

typedef struct {
    Scheduler scheduler;
    void (*take)(void *state, Inventory *inventory, const Line *line);
    void (*end)(void *state, Inventory *inventory); /* after its last line; resets `state` */
} InventoryKind;

bool inventories_read(Reading *reading, const InventoryKind *kind, void *state, GError **error);

/* Takes an Inventory. It counts nodes, not inventories. */
extern const FactWriter inventory_writer;
