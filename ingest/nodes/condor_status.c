/* condor_status -long: an ad for each slot. A machine is the sum of the slots that its admin made,
 * and not of those that are carved out of them for jobs. */
#include "ingest/condor/ad.h"
#include "ingest/nodes/inventory.h"
#include "ingest/reader_values.h"

typedef struct {
    Reading *reading;
    int64_t line;           /* where the ad began; 0 outside one */
    GHashTable *attributes; /* name in lower case -> value without its quotes */
    GHashTable *slots;      /* the names of those that have been counted */
} SlotParser;

static Text written_value(const SlotParser *parser, const char *name)
{
    return text_of(g_hash_table_lookup(parser->attributes, name));
}

static void add_slot(const SlotParser *parser, Inventory *inventory)
{
    Text machine = written_value(parser, "machine");
    Text name = written_value(parser, "name");
    int64_t cores = inventory_count(written_value(parser, "totalslotcpus"));
    int64_t mem_mib = inventory_count(written_value(parser, "totalslotmemory"));
    if (machine.length == 0 || !is_known(cores) || !is_known(mem_mib)) {
        reading_reject(parser->reading, parser->line,
                       "the slot \"%.*s\" lacks Machine, TotalSlotCpus or TotalSlotMemory",
                       QUOTED(name));
        return;
    }
    /* A backfill slot offers the same hardware a second time. */
    if (text_is_caseless(written_value(parser, "slottype"), "Dynamic")
        || text_is_caseless(written_value(parser, "dynamicslot"), "true")
        || text_is_caseless(written_value(parser, "backfillslot"), "true")
        || (name.length > 0 && !g_hash_table_add(parser->slots, text_copy(name)))) {
        reading_skip(parser->reading);
        return;
    }
    InventoryNode *node = inventory_node(inventory, machine);
    node->cores = known_or(node->cores, 0) + cores;
    node->mem_bytes = MIN(known_or(node->mem_bytes, 0) + mem_mib * MIB, INT64_MAX / 2);
    inventory_node_add_gpus(node, written_value(parser, "gpus_devicename"),
                            known_or(inventory_count(written_value(parser, "totalslotgpus")), 0));
    int64_t time = UNKNOWN;
    if (field_count(written_value(parser, "mycurrenttime"), &time)) {
        inventory_note_time(inventory, time);
    }
}

static void end_ad(SlotParser *parser, Inventory *inventory)
{
    if (parser->line > 0) {
        add_slot(parser, inventory);
    }
    parser->line = 0;
    g_hash_table_remove_all(parser->attributes);
}

static void take_line(void *state, Inventory *inventory, const Line *line)
{
    SlotParser *parser = state;
    Text name;
    Text value;
    if (text_trim(line->text).length == 0) {
        end_ad(parser, inventory);
    } else if (ad_split_line(line->text, &name, &value)) {
        value = text_trim(value);
        if (value.length >= 2 && text_starts(value, "\"") && text_ends(value, "\"")) {
            value = (Text){value.data + 1, value.length - 2};
        }
        parser->line = parser->line > 0 ? parser->line : line->number;
        g_hash_table_insert(parser->attributes, g_ascii_strdown(name.data, (gssize)name.length),
                            text_copy(value));
    }
}

static void end_pool(void *state, Inventory *inventory)
{
    SlotParser *parser = state;
    end_ad(parser, inventory);
    g_hash_table_remove_all(parser->slots);
}

static bool is_slot_attribute(Text line)
{
    return text_is(line, "MyType = \"Machine\"") || text_starts(line, "TotalSlotCpus = ");
}

static Bid status_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    /* A site may copy a slot's attributes into its jobs' ads. */
    return inventory_has_line(head, is_slot_attribute) && !text_contains(head, "\nQDate = ")
               ? BID_CERTAIN
               : BID_NONE;
}

static bool status_read(Reading *reading, GError **error)
{
    static const InventoryKind kind = {SCHEDULER_CONDOR, take_line, end_pool};
    g_autoptr(GHashTable) attributes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return inventories_read(reading, &kind, &(SlotParser){reading, 0, attributes, slots}, error);
}

const Format condor_status_format = {
    .name = "condor-status",
    .bid = status_bid,
    .read = status_read,
    .writer = &inventory_writer,
};
