#include "ingest/nodes/inventory.h"

#include "ingest/reader_values.h"

#define HEADER "# inventory "
#define LINES_TO_BID_ON 1000
#define LARGEST_COUNT 1e9

static int by_name(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void node_free(void *data)
{
    InventoryNode *node = data;
    g_free(node->name);
    g_string_free(node->gpu_types, true);
    g_tree_unref(node->queues);
    g_free(node);
}

InventoryNode *inventory_node(Inventory *inventory, Text name)
{
    g_autofree char *short_name = field_host(name);
    InventoryNode *node = g_tree_lookup(inventory->nodes, short_name);
    if (node == NULL) {
        node = g_new(InventoryNode, 1);
        *node = (InventoryNode){
            .name = g_steal_pointer(&short_name),
            .cores = UNKNOWN,
            .mem_bytes = UNKNOWN,
            .gpus = UNKNOWN,
            .gpu_types = g_string_new(NULL),
            .queues = g_tree_new_full(by_name, NULL, g_free, NULL),
        };
        g_tree_insert(inventory->nodes, node->name, node);
    }
    return node;
}

void inventory_node_add_queue(InventoryNode *node, Text queue, int64_t cores)
{
    g_tree_insert(node->queues, text_copy(queue), GSIZE_TO_POINTER((gsize)cores));
}

void inventory_node_add_gpus(InventoryNode *node, Text type, int64_t count)
{
    node->gpus = known_or(node->gpus, 0) + count;
    bool is_new = count > 0 && type.length > 0;
    for (Text known = text_of(node->gpu_types->str); is_new && known.length > 0;) {
        is_new = !text_equal(text_cut(&known, ','), type);
    }
    if (is_new) {
        g_string_append_printf(node->gpu_types, "%s%.*s", node->gpu_types->len > 0 ? "," : "",
                               TEXT_ARGS(type));
    }
}

void inventory_note_time(Inventory *inventory, int64_t time)
{
    if (is_plausible_time(time)) {
        inventory->time = MAX(inventory->time, time);
    }
}

int64_t inventory_count(Text text)
{
    double count = 0;
    return text_to_number(text, &count) && count >= 0 && count <= LARGEST_COUNT ? (int64_t)count
                                                                                : UNKNOWN;
}

bool inventory_has_line(Text head, bool (*passes)(Text line))
{
    for (int i = 0; i < LINES_TO_BID_ON && head.length > 0; i++) {
        if (passes(text_trim(text_cut(&head, '\n')))) {
            return true;
        }
    }
    return false;
}

/* Reads up to the next header. `line` is the first line, and is left at that header. */
static bool read_one(Reading *reading, const InventoryKind *kind, void *state, Line *line,
                     bool *has_more, GError **error)
{
    int64_t first_line = line->number;
    int64_t header_time = UNKNOWN;
    g_autofree char *cluster = NULL;
    if (text_starts(line->text, HEADER)) {
        Text rest = text_after(line->text, strlen(HEADER));
        if (!field_count(text_word(&rest), &header_time) || !is_plausible_time(header_time)) {
            return failure(error, "line %" G_GINT64_FORMAT ": \"%sEPOCH\" lacks its time",
                           line->number, HEADER);
        }
        cluster = text_copy(text_word(&rest));
        *has_more = reading_line(reading, line);
    }
    g_autoptr(GTree) nodes = g_tree_new_full(by_name, NULL, NULL, node_free);
    Inventory inventory = {kind->scheduler, UNKNOWN, cluster, nodes};
    for (; *has_more && !text_starts(line->text, HEADER); *has_more = reading_line(reading, line)) {
        kind->take(state, &inventory, line);
    }
    kind->end(state, &inventory);
    inventory.time = known_or(header_time, inventory.time);
    return g_tree_nnodes(nodes) == 0
           || reading_fact(reading, &inventory, inventory.time, first_line, error);
}

bool inventories_read(Reading *reading, const InventoryKind *kind, void *state, GError **error)
{
    Line line;
    for (bool has_more = reading_line(reading, &line); has_more;) {
        if (!read_one(reading, kind, state, &line, &has_more, error)) {
            return false;
        }
    }
    return true;
}
