#include "ingest/signals/nfs_writer.h"

#include "core/statement.h"

/* Samples held in memory (32 MiB) before they are stored, which rewrites each host's day. */
#define PENDING_LIMIT 500000

typedef struct {
    char *host;
    int64_t day;
    int64_t snapshots;
    GArray *samples;
} PendingDay;

typedef struct {
    Store *store;
    const char *cluster;
    LoadCounts *counts;
    GHashTable *ids;  /* a boot's or a mount's texts -> its id */
    GHashTable *days; /* "HOST DAY" -> PendingDay */
    size_t pending;
} NfsWriter;

typedef struct {
    const char *parameter;
    const char *text;
} KeyPart;

static void pending_day_free(gpointer data)
{
    PendingDay *day = data;
    g_free(day->host);
    g_array_unref(day->samples);
    g_free(day);
}

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error G_GNUC_UNUSED)
{
    NfsWriter *writer = g_new(NfsWriter, 1);
    *writer = (NfsWriter){
        .store = store,
        .cluster = options->cluster,
        .counts = counts,
        .ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .days = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pending_day_free),
    };
    return writer;
}

static void writer_free(void *state)
{
    NfsWriter *writer = state;
    g_hash_table_unref(writer->ids);
    g_hash_table_unref(writer->days);
    g_free(writer);
}

/* Leaves in `id` the first column of any row that the statement gives. */
static bool run_with_key(NfsWriter *writer, const char *name, const KeyPart key[3], int64_t *id,
                         GError **error)
{
    g_autoptr(Statement) statement = statement_new(writer->store, name, error);
    if (statement == NULL) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        statement_offer_text(statement, key[i].parameter, text_of(key[i].text));
    }
    Step step = statement_step(statement, error);
    if (step == STEP_ROW) {
        *id = row_integer(statement, "id");
    }
    return step != STEP_FAILED;
}

static bool intern(NfsWriter *writer, const char *add, const char *find, const KeyPart key[3],
                   int64_t *id, GError **error)
{
    g_autofree char *joined = g_strjoin("\n", add, key[0].text, key[1].text, key[2].text, NULL);
    *id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(writer->ids, joined));
    if (*id != 0) {
        return true;
    }
    if (!run_with_key(writer, add, key, id, error) || !run_with_key(writer, find, key, id, error)) {
        return false;
    }
    g_hash_table_insert(writer->ids, g_steal_pointer(&joined), GSIZE_TO_POINTER((gsize)*id));
    return true;
}

/* Whether `a` is the later of two readings in one second: counters only grow. */
static bool supersedes(const NfsSample *a, const NfsSample *b)
{
    for (int i = 0; i < NFS_COUNTERS; i++) {
        if (a->counters[i] != b->counters[i]) {
            return a->counters[i] > b->counters[i];
        }
    }
    return a->mount_time < b->mount_time;
}

/* The next sample of two sorted arrays; of two equals, the stored one. */
static const NfsSample *next_sample(const GArray *stored, guint *old, const GArray *pending,
                                    guint *new, bool *is_new)
{
    *is_new = *old == stored->len
              || (*new < pending->len &&nfs_sample_compare(&g_array_index(pending, NfsSample, *new),
                                                           &g_array_index(stored, NfsSample, *old))
                  < 0);
    return *is_new ? &g_array_index(pending, NfsSample, (*new)++)
                   : &g_array_index(stored, NfsSample, (*old)++);
}

typedef struct {
    GArray *samples;
    int64_t snapshots;
    int64_t stored_snapshots;
    int64_t updated_snapshots;
} MergedDay;

static MergedDay merge(const GArray *stored, const GArray *pending)
{
    MergedDay merged = {.samples = g_array_new(false, false, sizeof(NfsSample))};
    bool was_stored = false; /* these two are of the snapshot at hand */
    bool was_changed = false;
    for (guint old = 0, new = 0; old < stored->len || new < pending->len;) {
        bool is_new = false;
        const NfsSample *sample = next_sample(stored, &old, pending, &new, &is_new);
        guint count = merged.samples->len;
        NfsSample *last = count > 0 ? &g_array_index(merged.samples, NfsSample, count - 1) : NULL;
        if (last == NULL || !nfs_same_snapshot(last, sample)) {
            merged.snapshots++;
            was_stored = was_changed = false;
        }
        bool was_updated = was_stored && was_changed;
        merged.stored_snapshots += !is_new && !was_stored;
        was_stored = was_stored || !is_new;
        if (last == NULL || nfs_sample_compare(last, sample) != 0) {
            g_array_append_vals(merged.samples, sample, 1);
            was_changed = was_changed || is_new;
        } else if (supersedes(sample, last)) {
            *last = *sample;
            was_changed = true;
        }
        merged.updated_snapshots += was_stored && was_changed && !was_updated;
    }
    return merged;
}

static Statement *day_statement(NfsWriter *writer, const char *name, const PendingDay *day,
                                GError **error)
{
    Statement *statement = statement_new(writer->store, name, error);
    if (statement != NULL) {
        statement_bind_text(statement, ":host", text_of(day->host));
        statement_bind_integer(statement, ":day", day->day);
    }
    return statement;
}

/* A stored day. One that was rolled up has seen more snapshots than it holds. */
typedef struct {
    GArray *samples;
    int64_t seen_snapshots;
} StoredDay;

static bool read_day(NfsWriter *writer, const PendingDay *day, StoredDay *stored, GError **error)
{
    g_autoptr(Statement) row = day_statement(writer, "signals_load/read_day", day, error);
    Step step = row != NULL ? statement_step(row, error) : STEP_FAILED;
    if (step != STEP_ROW) {
        return step == STEP_DONE;
    }
    stored->seen_snapshots = row_integer(row, "snapshots");
    return nfs_samples_unpack(row_text(row, "samples"), stored->samples, error);
}

/* How many of the merged snapshots were loaded before and then dropped by the roll-up. It keeps a
 * day's first and last, so these lie between them. */
static int64_t count_restored(const StoredDay *stored, const MergedDay *merged)
{
    int64_t dropped = stored->seen_snapshots - merged->stored_snapshots;
    if (dropped <= 0) {
        return 0;
    }
    int64_t first_time = g_array_index(stored->samples, NfsSample, 0).time;
    int64_t last_time = g_array_index(stored->samples, NfsSample, stored->samples->len - 1).time;
    int64_t inside = 0;
    for (guint i = 0; i < merged->samples->len; i++) {
        const NfsSample *sample = &g_array_index(merged->samples, NfsSample, i);
        inside += sample->time >= first_time && sample->time <= last_time
                  && (i == 0 || !nfs_same_snapshot(sample - 1, sample));
    }
    return MIN(dropped, inside - merged->stored_snapshots);
}

static bool write_day(NfsWriter *writer, const PendingDay *day, const MergedDay *merged,
                      GError **error)
{
    const GArray *samples = merged->samples;
    g_autoptr(GByteArray) packed = nfs_samples_pack(samples);
    g_autoptr(Statement) row = day_statement(writer, "signals_load/write_day", day, error);
    if (row == NULL) {
        return false;
    }
    statement_bind_integer(row, ":snapshots", merged->snapshots);
    statement_bind_integer(row, ":first_time", g_array_index(samples, NfsSample, 0).time);
    statement_bind_integer(row, ":last_time",
                           g_array_index(samples, NfsSample, samples->len - 1).time);
    sqlite3_bind_blob64(row, sqlite3_bind_parameter_index(row, ":samples"), packed->data,
                        packed->len, SQLITE_STATIC);
    return statement_run(row, error);
}

static int by_stored_order(gconstpointer a, gconstpointer b)
{
    return nfs_sample_compare(a, b);
}

static bool store_day(NfsWriter *writer, const PendingDay *day, GError **error)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(NfsSample));
    StoredDay stored = {samples, 0};
    if (!read_day(writer, day, &stored, error)) {
        return false;
    }
    g_array_sort(day->samples, by_stored_order);
    MergedDay merged = merge(samples, day->samples);
    int64_t added = merged.snapshots - merged.stored_snapshots;
    int64_t loaded = added - count_restored(&stored, &merged);
    writer->counts->loaded += loaded;
    writer->counts->updated += merged.updated_snapshots;
    writer->counts->known += day->snapshots - loaded - merged.updated_snapshots;
    merged.snapshots = stored.seen_snapshots + loaded;
    bool is_stored =
        added + merged.updated_snapshots == 0 || write_day(writer, day, &merged, error);
    g_array_unref(merged.samples);
    return is_stored;
}

static bool writer_flush(void *state, GError **error)
{
    NfsWriter *writer = state;
    GHashTableIter days;
    g_hash_table_iter_init(&days, writer->days);
    for (gpointer day = NULL; g_hash_table_iter_next(&days, NULL, &day);) {
        if (!store_day(writer, day, error)) {
            return false;
        }
    }
    g_hash_table_remove_all(writer->days);
    writer->pending = 0;
    return true;
}

static PendingDay *pending_day(NfsWriter *writer, const Snapshot *header)
{
    int64_t number = header->time / DAY_S;
    g_autofree char *key = g_strdup_printf("%s %" G_GINT64_FORMAT, header->host, number);
    PendingDay *day = g_hash_table_lookup(writer->days, key);
    if (day == NULL) {
        day = g_new(PendingDay, 1);
        *day = (PendingDay){g_strdup(header->host), number, 0,
                            g_array_new(false, false, sizeof(NfsSample))};
        g_hash_table_insert(writer->days, g_steal_pointer(&key), day);
    }
    return day;
}

static bool writer_add(void *state, const void *fact, GError **error)
{
    NfsWriter *writer = state;
    const Snapshot *header = ((const NfsSnapshot *)fact)->header;
    const GArray *blocks = ((const NfsSnapshot *)fact)->superblocks;
    NfsSample sample = {.time = header->time, .mount = NFS_NO_MOUNT};
    const KeyPart boot[] = {
        {":host", header->host}, {":boot_id", header->boot_id}, {":cluster", writer->cluster}};
    if (!intern(writer, "signals_load/add_boot", "signals_load/find_boot", boot, &sample.boot,
                error)) {
        return false;
    }
    PendingDay *day = pending_day(writer, header);
    day->snapshots++;
    if (blocks->len == 0) {
        g_array_append_val(day->samples, sample);
    }
    for (guint i = 0; i < blocks->len; i++) {
        const MountBlock *block = &g_array_index(blocks, MountBlock, i);
        const KeyPart mount[] = {
            {":server", block->server}, {":export", block->export}, {":path", block->path}};
        if (!intern(writer, "signals_load/add_mount", "signals_load/find_mount", mount,
                    &sample.mount, error)) {
            return false;
        }
        sample.mount_time = header->time - block->age_s;
        memcpy(sample.counters, block->counters, sizeof sample.counters);
        g_array_append_val(day->samples, sample);
    }
    writer->pending += MAX(blocks->len, 1);
    return writer->pending < PENDING_LIMIT || writer_flush(writer, error);
}

const FactWriter nfs_writer = {writer_open, writer_add, writer_flush, writer_free};
