/* qhost's table, with the queue lines of -q. After it may come `qconf -se` of the hosts, which
 * alone gives their GPUs: qhost -F shows only those that are free. */
#include "core/sge_size.h"
#include "ingest/nodes/inventory.h"

#include "ingest/reader_values.h"

typedef struct {
    Reading *reading;
    GStrv gpu_resources;
    int columns; /* 0 above the table's heading */
    int cpu_column;
    int mem_column;
    GPtrArray *hosts;    /* of QhostRow */
    InventoryNode *node; /* that `qconf -se` is describing; NULL before the first */
    bool in_complexes;   /* complex_values goes on in the next line */
} QhostParser;

typedef struct {
    char *name;
    int64_t cpus;
    int64_t mem_bytes;
    int64_t most_slots; /* of one queue */
    int64_t all_slots;
} QhostRow;

static void row_free(void *row)
{
    g_free(((QhostRow *)row)->name);
    g_free(row);
}

static bool is_heading(Text line)
{
    return text_starts(line, "HOSTNAME ") && text_contains(line, " NCPU ")
           && text_contains(line, " MEMTOT");
}

static void take_heading(QhostParser *parser, Text line)
{
    parser->columns = 0;
    parser->node = NULL;
    for (Text word; (word = text_word(&line)).length > 0; parser->columns++) {
        parser->cpu_column = text_is(word, "NCPU") ? parser->columns : parser->cpu_column;
        parser->mem_column = text_is(word, "MEMTOT") ? parser->columns : parser->mem_column;
    }
}

static void take_host(QhostParser *parser, const Line *line)
{
    Text rest = line->text;
    Text name = text_word(&rest);
    QhostRow *row = g_new(QhostRow, 1);
    *row = (QhostRow){text_copy(name), UNKNOWN, UNKNOWN, 0, 0};
    int column = 1;
    for (Text word; (word = text_word(&rest)).length > 0; column++) {
        if (column == parser->cpu_column) {
            row->cpus = inventory_count(word);
        } else if (column == parser->mem_column) {
            row->mem_bytes = sge_parse_bytes(word);
        }
    }
    if (column == parser->columns) {
        g_ptr_array_add(parser->hosts, row);
    } else {
        reading_reject(parser->reading, line->number, "\"%.*s\" does not have qhost's %d columns",
                       QUOTED(line->text), parser->columns);
        row_free(row);
    }
}

/* "   all.q   BIP   0/2/32   d": reserved, used and total slots. Older versions lack the first. */
static void take_queue(const QhostParser *parser, Inventory *inventory, Text line)
{
    Text queue = text_word(&line);
    text_word(&line);
    Text counts = text_word(&line);
    int64_t slots = UNKNOWN;
    for (bool has_slash = text_contains(counts, "/"); has_slash && counts.length > 0;) {
        slots = inventory_count(text_cut(&counts, '/'));
    }
    if (slots > 0 && parser->hosts->len > 0) {
        QhostRow *row = parser->hosts->pdata[parser->hosts->len - 1];
        row->most_slots = MAX(row->most_slots, slots);
        row->all_slots += slots;
        inventory_node_add_queue(inventory_node(inventory, text_of(row->name)), queue, slots);
    }
}

/* "gpu=4,h_vmem=120G", or with a resource map "gpu=2(gpu0 gpu1)". */
static void take_complexes(QhostParser *parser, Text line)
{
    parser->in_complexes = text_ends(line, "\\");
    while (line.length > 0) {
        Text value = text_trim(text_cut(&line, ','));
        g_autofree char *name = text_copy(text_cut(&value, '='));
        Text count = text_cut(&value, '(');
        int64_t gpus = inventory_count(text_word(&count));
        if (g_strv_contains((const char *const *)parser->gpu_resources, name) && is_known(gpus)) {
            parser->node->gpus = MAX(parser->node->gpus, gpus);
        }
    }
}

static void take_line(void *state, Inventory *inventory, const Line *line)
{
    QhostParser *parser = state;
    Text rest = line->text;
    Text first = text_word(&rest);
    Text whole = text_trim(line->text);
    if (is_heading(whole)) {
        take_heading(parser, whole);
    } else if (parser->columns == 0 || first.length == 0) {
        return;
    } else if (text_is(first, "hostname") && text_trim(rest).length > 0) {
        parser->node = inventory_node(inventory, text_trim(rest));
        parser->node->gpus = 0;
    } else if (parser->node != NULL) {
        if (parser->in_complexes || text_is(first, "complex_values")) {
            take_complexes(parser, parser->in_complexes ? whole : text_trim(rest));
        }
    } else if (g_ascii_isspace(line->text.data[0])) {
        take_queue(parser, inventory, whole);
    } else if (!text_starts(first, "--") && !text_is(first, "global")) {
        take_host(parser, line);
    }
}

static void end_table(void *state, Inventory *inventory)
{
    QhostParser *parser = state;
    for (guint i = 0; i < parser->hosts->len; i++) {
        const QhostRow *row = parser->hosts->pdata[i];
        /* Queues share the host: together they count only up to its CPUs. */
        int64_t cores =
            row->most_slots > 0 ? MAX(row->most_slots, MIN(row->all_slots, row->cpus)) : row->cpus;
        if (!is_known(cores)) {
            reading_skip(parser->reading);
            continue;
        }
        InventoryNode *node = inventory_node(inventory, text_of(row->name));
        node->cores = cores;
        node->mem_bytes = row->mem_bytes;
        /* jobaudit-nodes describes every host that has a resource of its own. */
        node->gpus = parser->node != NULL ? known_or(node->gpus, 0) : UNKNOWN;
    }
    g_ptr_array_set_size(parser->hosts, 0);
    parser->columns = 0;
    parser->node = NULL;
    parser->in_complexes = false;
}

static Bid qhost_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return inventory_has_line(head, is_heading) ? BID_CERTAIN : BID_NONE;
}

static bool qhost_read(Reading *reading, GError **error)
{
    static const InventoryKind kind = {SCHEDULER_SGE, take_line, end_table};
    const ReadOptions *options = reading->options;
    g_auto(GStrv) gpu_resources =
        config_list(options->config, options->section, "sge_gpu_resources");
    g_autoptr(GPtrArray) hosts = g_ptr_array_new_with_free_func(row_free);
    QhostParser parser = {.reading = reading, .gpu_resources = gpu_resources, .hosts = hosts};
    return inventories_read(reading, &kind, &parser, error);
}

const Format qhost_format = {
    .name = "qhost",
    .bid = qhost_bid,
    .read = qhost_read,
    .writer = &inventory_writer,
};
