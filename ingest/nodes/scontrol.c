/* scontrol show nodes, with or without -o: "Key=Value" words, and NodeName starts each node. */
#include "ingest/nodes/inventory.h"
#include "ingest/reader_values.h"

typedef struct {
    Reading *reading;
    int64_t line;     /* where the node began; 0 outside one */
    GHashTable *keys; /* key -> its first value in the node */
} ScontrolParser;

static Text written_value(const ScontrolParser *parser, const char *key)
{
    return text_of(g_hash_table_lookup(parser->keys, key));
}

/* "gpu:a100:2(S:0,1),shard:a100:8", "gpu:4" or "gpu". */
static void add_gres(InventoryNode *node, Text list)
{
    node->gpus = 0;
    while (list.length > 0) {
        Text item = text_cut(&list, ',');
        Text fields = text_cut(&item, '(');
        if (!text_is(text_cut(&fields, ':'), "gpu")) {
            continue;
        }
        Text type = text_of(NULL);
        int64_t count = 1;
        while (fields.length > 0) {
            Text field = text_cut(&fields, ':');
            if (fields.length == 0 && is_known(inventory_count(field))) {
                count = inventory_count(field);
            } else if (!text_is(field, "no_consume")) {
                type = field;
            }
        }
        inventory_node_add_gpus(node, type, count);
    }
}

/* In ISO form, or in seconds under SLURM_TIME_FORMAT=%s. */
static int64_t time_of(const ScontrolParser *parser, const char *key)
{
    Text text = written_value(parser, key);
    int64_t seconds = UNKNOWN;
    if (field_count(text, &seconds)) {
        return seconds;
    }
    g_autoptr(GDateTime) time =
        g_date_time_new_from_iso8601(text.data, parser->reading->options->zone);
    return time != NULL ? g_date_time_to_unix(time) : UNKNOWN;
}

static void add_node(const ScontrolParser *parser, Inventory *inventory)
{
    Text name = written_value(parser, "NodeName");
    Text state = written_value(parser, "State");
    int64_t cores = known_or(inventory_count(written_value(parser, "CPUEfctv")),
                             inventory_count(written_value(parser, "CPUTot")));
    int64_t mem_mib = inventory_count(written_value(parser, "RealMemory"));
    /* State follows the sizes, so a line that has it was not cut inside one of them. */
    if (name.length == 0 || !is_known(cores) || !is_known(mem_mib) || state.length == 0) {
        reading_reject(parser->reading, parser->line,
                       "the node \"%.*s\" lacks CPUTot, RealMemory or State", QUOTED(name));
        return;
    }
    if (text_starts(state, "FUTURE")) {
        reading_skip(parser->reading);
        return;
    }
    InventoryNode *node = inventory_node(inventory, name);
    node->cores = cores;
    node->mem_bytes =
        MAX(mem_mib - known_or(inventory_count(written_value(parser, "MemSpecLimit")), 0), 0) * MIB;
    add_gres(node, written_value(parser, "Gres"));
    for (Text queues = written_value(parser, "Partitions"); queues.length > 0;) {
        Text queue = text_cut(&queues, ',');
        if (queue.length > 0) {
            inventory_node_add_queue(node, queue, 0);
        }
    }
    inventory_note_time(inventory, time_of(parser, "SlurmdStartTime"));
    inventory_note_time(inventory, time_of(parser, "LastBusyTime"));
}

static void end_node(void *state, Inventory *inventory)
{
    ScontrolParser *parser = state;
    if (parser->line > 0) {
        add_node(parser, inventory);
    }
    parser->line = 0;
    g_hash_table_remove_all(parser->keys);
}

static bool starts_node(Text line)
{
    return text_starts(line, "NodeName=");
}

static void take_line(void *state, Inventory *inventory, const Line *line)
{
    ScontrolParser *parser = state;
    Text rest = text_trim(line->text);
    if (starts_node(rest)) {
        end_node(parser, inventory);
        parser->line = line->number;
    }
    for (Text value; (value = text_word(&rest)).length > 0;) {
        Text key = text_cut(&value, '=');
        /* These hold an admin's own words, to the end of the line. */
        if (text_is(key, "Reason") || text_is(key, "Comment") || text_is(key, "Extra")) {
            return;
        }
        g_autofree char *name = text_copy(key);
        if (text_is(key, "CPUTot")
            && (parser->line == 0 || g_hash_table_contains(parser->keys, name))) {
            reading_reject(
                parser->reading, line->number,
                "these are a node's sizes, but no line before them starts with NodeName");
            return;
        }
        if (!g_hash_table_contains(parser->keys, name)) {
            g_hash_table_insert(parser->keys, g_steal_pointer(&name), text_copy(value));
        }
    }
}

static Bid scontrol_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    /* slurm.conf has NodeName lines too, but no CPUTot. */
    return inventory_has_line(head, starts_node) && text_contains(head, " CPUTot=") ? BID_CERTAIN
                                                                                    : BID_NONE;
}

static bool scontrol_read(Reading *reading, GError **error)
{
    static const InventoryKind kind = {SCHEDULER_SLURM, take_line, end_node};
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return inventories_read(reading, &kind, &(ScontrolParser){reading, 0, keys}, error);
}

const Format scontrol_nodes_format = {
    .name = "slurm-nodes",
    .bid = scontrol_bid,
    .read = scontrol_read,
    .writer = &inventory_writer,
};
