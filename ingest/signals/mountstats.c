/* Snapshots of /proc/self/mountstats, with or without the NFS lines of /proc/self/mountinfo. */
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/nfs_writer.h"

#define MOUNT_LIMIT 10000
#define OPERATION_LIMIT 120
#define OPERATION_COLUMNS 8

typedef struct {
    GStringChunk *texts;
    GArray *blocks;      /* of MountBlock */
    GHashTable *devices; /* mount point -> device number, or NULL if two are stacked there */
    /* The first lines of this snapshot's mountstats and of the last one's, unless they were NFS. */
    GString *opening;
    GString *last_opening;
    GHashTable *known_apart; /* for superblocks_merge */
    int64_t device_lines;

    int64_t block_line; /* of the last of `blocks` while it is being read, else 0 */
    bool has_bytes;
    bool in_operations;
    int operations;
} MountstatsParser;

static bool is_device_line(Text line)
{
    return (text_starts(line, "device ") || text_starts(line, "no device "))
           && text_contains(line, " mounted on ") && text_contains(line, " with fstype ");
}

static bool is_nfs(Text type)
{
    return text_is(type, "nfs") || text_is(type, "nfs4");
}

static MountBlock *open_block(const MountstatsParser *parser)
{
    return &g_array_index(parser->blocks, MountBlock, parser->blocks->len - 1);
}

static const char *keep(MountstatsParser *parser, Text text)
{
    return g_string_chunk_insert_len(parser->texts, text.data, (gssize)text.length);
}

/* The kernel writes a space as \040. */
static const char *keep_path(MountstatsParser *parser, Text text)
{
    const char *path = keep(parser, text);
    if (strchr(path, '\\') == NULL || g_str_has_suffix(path, "\\")) {
        return path;
    }
    g_autofree char *plain = g_strcompress(path);
    return plain[0] != '\0' ? keep(parser, text_of(plain)) : path;
}

static void close_block(MountstatsParser *parser, Snapshot *snapshot)
{
    if (parser->block_line > 0
        && (!is_known(open_block(parser)->age_s) || !parser->has_bytes
            || parser->operations == 0)) {
        snapshot_fault(snapshot, parser->block_line,
                       "the block of %.40s lacks its age, bytes or per-op statistics",
                       open_block(parser)->path);
    }
    parser->block_line = 0;
}

static void begin_block(MountstatsParser *parser, Text device, Text path, int64_t line)
{
    /* An IPv6 address holds colons too. */
    const char *colon = memmem(device.data, device.length, ":/", 2);
    size_t server_length = colon != NULL ? (size_t)(colon - device.data) : device.length;
    MountBlock block = {
        .server = keep(parser, text_head(device, server_length)),
        .export = keep_path(parser, text_after(device, server_length + 1)),
        .path = keep_path(parser, path),
        .options = "",
        .position = parser->blocks->len,
        .age_s = UNKNOWN,
    };
    block.device = g_hash_table_lookup(parser->devices, block.path);
    g_array_append_val(parser->blocks, block);
    parser->block_line = line;
    parser->has_bytes = false;
    parser->in_operations = false;
    parser->operations = 0;
}

static Text nth_word(Text text, int index)
{
    Text word = text_word(&text);
    for (; index > 0; index--) {
        word = text_word(&text);
    }
    return word;
}

/* "device SERVER:/EXPORT mounted on DIR with fstype nfs statvers=1.1" */
static void take_device(MountstatsParser *parser, Snapshot *snapshot, const Line *line)
{
    close_block(parser, snapshot);
    Text text = text_trim(line->text);
    bool is_first = parser->device_lines++ == 0;
    if (!is_nfs(nth_word(text, 7))) {
        if (is_first) {
            g_string_append_len(parser->opening, text.data, (gssize)text.length);
        } else if (parser->blocks->len > 0
                   && (text_is(text, parser->opening->str)
                       || text_is(text, parser->last_opening->str))) {
            snapshot_interleaved(snapshot);
        }
    } else if (parser->blocks->len == MOUNT_LIMIT) {
        snapshot_fault(snapshot, line->number, "there are more NFS mounts than the limit of %d",
                       MOUNT_LIMIT);
    } else {
        begin_block(parser, nth_word(text, 1), nth_word(text, 4), line->number);
    }
}

/* "29 23 0:23 / /home rw,relatime - nfs SERVER:/EXPORT OPTIONS" */
static bool take_mountinfo(MountstatsParser *parser, Snapshot *snapshot, Text line)
{
    const char *dash = memmem(line.data, line.length, " - ", 3);
    if (dash == NULL || !text_contains(nth_word(line, 2), ":")) {
        return false;
    }
    if (parser->device_lines > 0) {
        /* Some put mountinfo last. It is then as good as absent. */
        close_block(parser, snapshot);
    } else if (is_nfs(nth_word(text_after(line, (size_t)(dash - line.data)), 1))) {
        const char *path = keep_path(parser, nth_word(line, 4));
        bool is_stacked = g_hash_table_contains(parser->devices, path);
        g_hash_table_insert(parser->devices, (gpointer)path,
                            is_stacked ? NULL : (gpointer)keep(parser, nth_word(line, 2)));
    }
    return true;
}

static bool is_all_numbers(Text text, int at_least)
{
    int numbers = 0;
    bool in_number = false;
    for (size_t i = 0; i < text.length; i++) {
        bool is_digit = g_ascii_isdigit(text.data[i]);
        if (!is_digit && !g_ascii_isspace(text.data[i])) {
            return false;
        }
        numbers += is_digit && !in_number;
        in_number = is_digit;
    }
    return numbers >= at_least;
}

static bool take_operation(MountstatsParser *parser, Text name, Text rest)
{
    int64_t count = 0;
    if (!text_ends(name, ":") || !is_all_numbers(rest, OPERATION_COLUMNS)
        || !field_count(text_word(&rest), &count) || ++parser->operations > OPERATION_LIMIT) {
        return false;
    }
    int64_t *counters = open_block(parser)->counters;
    counters[NFS_OPS] += count;
    if (count > 0 && !text_is(name, "READ:") && !text_is(name, "READ_PLUS:")
        && !text_is(name, "WRITE:") && !text_is(name, "COMMIT:")) {
        counters[NFS_META_OPS] += count;
    }
    return true;
}

static bool take_statistic(MountstatsParser *parser, Text line)
{
    MountBlock *block = open_block(parser);
    Text key = text_word(&line);
    if (parser->in_operations) {
        return take_operation(parser, key, line);
    }
    if (text_is(key, "age:")) {
        return !is_known(block->age_s) && field_count(text_trim(line), &block->age_s);
    }
    if (text_is(key, "bytes:")) {
        bool is_first = !parser->has_bytes;
        parser->has_bytes = true;
        return is_first && is_all_numbers(line, 8)
               && field_count(nth_word(line, 4), &block->counters[NFS_READ_BYTES])
               && field_count(nth_word(line, 5), &block->counters[NFS_WRITE_BYTES]);
    }
    if (text_is(key, "opts:")) {
        block->options = keep(parser, text_trim(line));
    }
    parser->in_operations = text_is(key, "per-op");
    return true;
}

static void take(void *state, Snapshot *snapshot, const Line *line)
{
    MountstatsParser *parser = state;
    Text text = line->text;
    bool is_sound = true;
    if (is_device_line(text) && memchr(text.data, '\0', text.length) == NULL) {
        take_device(parser, snapshot, line);
    } else if (!g_ascii_isdigit(text.data[0]) || !take_mountinfo(parser, snapshot, text)) {
        /* Other file systems can have statistics too. */
        is_sound = parser->block_line > 0 ? take_statistic(parser, text)
                                          : parser->device_lines > 0 && g_ascii_isspace(*text.data);
    }
    if (!is_sound) {
        snapshot_fault(snapshot, line->number,
                       "\"%.*s\" is damaged, or out of place as when two writers append at once",
                       QUOTED(text_trim(text)));
    }
}

static void check(void *state, Snapshot *snapshot)
{
    MountstatsParser *parser = state;
    close_block(parser, snapshot);
    if (parser->device_lines == 0) {
        snapshot_fault(snapshot, snapshot->line, "the snapshot holds no line of mountstats");
    }
}

static bool hand_over(void *state, const Snapshot *snapshot, Reading *reading, GError **error)
{
    MountstatsParser *parser = state;
    superblocks_merge(parser->blocks, parser->known_apart, parser->texts);
    NfsSnapshot fact = {snapshot, parser->blocks};
    return reading_fact(reading, &fact, snapshot->time, snapshot->line, error);
}

static void clear(void *state)
{
    MountstatsParser *parser = state;
    if (parser->opening->len > 0) {
        g_string_assign(parser->last_opening, parser->opening->str);
    }
    g_string_truncate(parser->opening, 0);
    g_array_set_size(parser->blocks, 0);
    g_hash_table_remove_all(parser->devices);
    g_string_chunk_clear(parser->texts);
    parser->device_lines = 0;
    parser->block_line = 0;
}

static const SnapshotKind kind = {
    .is_body = is_device_line,
    .take = take,
    .check = check,
    .hand_over = hand_over,
    .clear = clear,
    .script = "jobaudit-nfs-snapshot",
};

static Bid mountstats_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    /* A thousand mountinfo lines can stand above the first device. */
    bool opens_with_mountinfo = text_starts(head, "# ") && text_contains(head, " - nfs");
    return opens_with_mountinfo || snapshots_found(head, &kind) ? BID_LIKELY : BID_NONE;
}

static bool mountstats_read(Reading *reading, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(MountBlock));
    g_autoptr(GHashTable) devices = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) opening = g_string_new("");
    g_autoptr(GString) last_opening = g_string_new("");
    g_autoptr(GHashTable) known_apart =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    MountstatsParser parser = {texts,
                               blocks,
                               devices,
                               .opening = opening,
                               .last_opening = last_opening,
                               .known_apart = known_apart};
    return snapshots_read(reading, &kind, &parser, error);
}

const Format mountstats_format = {
    .name = "mountstats",
    .bid = mountstats_bid,
    .read = mountstats_read,
    .writer = &nfs_writer,
};
