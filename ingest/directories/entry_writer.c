#include "ingest/directories/entry_writer.h"

#include "core/statement.h"
#include "ingest/directories/listing_roots.h"
#include "ingest/directories/listing_space.h"
#include "ingest/directories/survey_store.h"
#include "ingest/hash.h"
#include "ingest/user_names.h"

/* Past this the counts go to a TEMP table, so that a listing of any size fits. */
#define DIRECTORIES_LIMIT_BYTES ((size_t)(8 * MIB))
#define DIRECTORY_OVERHEAD_BYTES 128

typedef struct {
    int64_t entries;
    int64_t mentions;
    int64_t uid;
    bool is_mount;
    char path[];
} ListedDirectory;

typedef struct {
    Store *store;
    const ReadOptions *options;
    LoadCounts *counts;
    ListingRoots *roots;
    ListingSpace *space;
    GPtrArray *report_tops;
    GHashTable *directories; /* path -> ListedDirectory */
    size_t directories_bytes;
    GString *path;
    GString *key;

    int64_t records;
    Hash fingerprint;
    int64_t first_device;
    int64_t now_us;
    int64_t newest_us; /* of the records' times; 0 if they have none */
    bool is_exact;
    bool is_cut;
} EntryWriter;

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error)
{
    if (!store_run(store, "directories/start_listing", error)) {
        return NULL;
    }
    EntryWriter *writer = g_new(EntryWriter, 1);
    *writer = (EntryWriter){
        .store = store,
        .options = options,
        .counts = counts,
        .roots = listing_roots_new(),
        .report_tops = g_ptr_array_new_with_free_func(g_free),
        .directories = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .path = g_string_new(NULL),
        .key = g_string_new(NULL),
        .fingerprint = hash_start(),
        .now_us = g_get_real_time(),
        .is_exact = true,
    };
    writer->space = listing_space_new(store, options->config, writer->now_us);
    return writer;
}

static void writer_free(void *state)
{
    EntryWriter *writer = state;
    listing_roots_free(writer->roots);
    listing_space_free(writer->space);
    g_ptr_array_unref(writer->report_tops);
    g_hash_table_unref(writer->directories);
    g_string_free(writer->path, TRUE);
    g_string_free(writer->key, TRUE);
    g_free(writer);
}

static ListedDirectory *directory_of(EntryWriter *writer, Text path)
{
    g_string_append_len(g_string_truncate(writer->key, 0), path.data, (gssize)path.length);
    ListedDirectory *directory = g_hash_table_lookup(writer->directories, writer->key->str);
    if (directory == NULL) {
        directory = g_malloc0(sizeof(ListedDirectory) + path.length + 1);
        directory->uid = UNKNOWN;
        memcpy(directory->path, path.data, path.length);
        g_hash_table_insert(writer->directories, directory->path, directory);
        writer->directories_bytes += DIRECTORY_OVERHEAD_BYTES + path.length;
    }
    return directory;
}

static bool put_directories_away(EntryWriter *writer, GError **error)
{
    g_autoptr(Statement) add = statement_new(writer->store, "directories/add_listed", error);
    bool added = add != NULL;
    GHashTableIter directories;
    g_hash_table_iter_init(&directories, writer->directories);
    for (gpointer value; added && g_hash_table_iter_next(&directories, NULL, &value);) {
        const ListedDirectory *directory = value;
        statement_bind_text(add, ":path", text_of(directory->path));
        statement_bind_integer(add, ":entries", directory->entries);
        statement_bind_integer(add, ":mentions", directory->mentions);
        statement_bind_integer(add, ":uid", directory->uid);
        statement_bind_integer(add, ":is_mount", directory->is_mount);
        added = statement_run(add, error);
    }
    g_hash_table_remove_all(writer->directories);
    writer->directories_bytes = 0;
    return added;
}

/* Drops doubled and final slashes: find prints its starting point as it was typed. */
static Text tidy(GString *buffer, Text path)
{
    if (text_contains(path, "//")) {
        g_string_truncate(buffer, 0);
        for (size_t i = 0; i < path.length; i++) {
            if (i == 0 || path.data[i] != '/' || path.data[i - 1] != '/') {
                g_string_append_c(buffer, path.data[i]);
            }
        }
        path = (Text){buffer->str, buffer->len};
    }
    return path.length > 1 && text_ends(path, "/") ? text_head(path, path.length - 1) : path;
}

static bool listed_twice(Text path, GError **error)
{
    return failure(error,
                   "it lists %.*s twice, which would double the counts: load each listing "
                   "as a file of its own",
                   TEXT_ARGS(text_head(path, 200)));
}

static void note_directory(EntryWriter *writer, Text path, const Entry *entry)
{
    ListedDirectory *directory = directory_of(writer, path);
    directory->mentions++;
    directory->uid = entry->uid;
    directory->is_mount = entry->device != writer->first_device;
}

static void note_identity(EntryWriter *writer, Text path, const Entry *entry)
{
    hash_add_text(&writer->fingerprint, path);
    hash_add_integer(&writer->fingerprint, entry->uid);
    hash_add_integer(&writer->fingerprint, entry->size_bytes);
    const int64_t times_us[] = {entry->modified_us, entry->accessed_us, entry->changed_us};
    for (size_t i = 0; i < G_N_ELEMENTS(times_us); i++) {
        hash_add_integer(&writer->fingerprint, times_us[i]);
        if (times_us[i] <= writer->now_us) {
            writer->newest_us = MAX(writer->newest_us, times_us[i]);
        }
    }
}

static bool writer_add(void *state, const void *fact, GError **error)
{
    EntryWriter *writer = state;
    const Entry *entry = fact;
    if (entry->path.length == 0) {
        writer->is_cut = true;
        return true;
    }
    Text path = tidy(writer->path, entry->path);
    if (!listing_roots_add(writer->roots, path, entry->type == ENTRY_DIRECTORY)) {
        return listed_twice(path, error);
    }
    if (writer->records++ == 0) {
        writer->first_device = entry->device;
    }
    note_identity(writer, path, entry);
    writer->is_exact = writer->is_exact && entry->is_exact;
    Text parent = listed_parent(path);
    if (!text_equal(parent, path)) {
        directory_of(writer, parent)->entries++;
    }
    if (entry->type == ENTRY_DIRECTORY) {
        note_directory(writer, path, entry);
    }
    if (text_ends(path, "/" REPORT_MARK)) {
        g_ptr_array_add(writer->report_tops, text_copy(listed_parent(parent)));
    }
    return listing_space_add(writer->space, entry->type == ENTRY_DIRECTORY ? path : parent, entry,
                             writer->newest_us, error)
           && (writer->directories_bytes < DIRECTORIES_LIMIT_BYTES
               || put_directories_away(writer, error));
}

static bool fill_survey(const EntryWriter *writer, Survey *survey, GError **error)
{
    g_autoptr(Statement) rows = statement_new(writer->store, "directories/listed_under", error);
    if (rows == NULL) {
        return false;
    }
    statement_bind_text(rows, ":root", text_of(survey->root));
    g_autoptr(GHashTable) names = user_names_new();
    int64_t keep_entries = config_integer(writer->options->config, "site", "scan_keep_entries");
    Step step;
    while ((step = statement_step(rows, error)) == STEP_ROW) {
        const char *path = row_string(rows, "path");
        int64_t entries = row_integer(rows, "entries");
        const char *user = user_name(names, row_integer(rows, "uid"));
        if (row_integer(rows, "mentions") > 1 && writer->is_exact) {
            return listed_twice(text_of(path), error);
        }
        /* find -xdev lists a mount point, and nothing in it. */
        if (row_integer(rows, "is_mount") && entries == 0 && strcmp(path, survey->root) != 0) {
            survey_add_gap(survey, (Gap){path, NULL});
            continue;
        }
        survey_add_total(survey, (OwnerTotal){user, 1, entries});
        if (entries >= keep_entries) {
            survey_add_crowded(survey, (CrowdedDirectory){path, user, entries});
        }
    }
    for (guint i = 0; i < writer->report_tops->len; i++) {
        survey_excuse_report(survey, writer->report_tops->pdata[i]);
    }
    return step == STEP_DONE && listing_space_fill(writer->space, survey, error);
}

/* A listing does not say when it was made. It shows the tree as it was after the latest time in it,
 * so that time puts listings in the right order, and makes no file seem older than it was. */
static bool writer_finish(void *state, GError **error)
{
    EntryWriter *writer = state;
    if (!put_directories_away(writer, error)) {
        return false;
    }
    g_autoptr(GPtrArray) roots = listing_roots_get(writer->roots);
    int64_t time_us = writer->newest_us > 0 ? writer->newest_us : writer->now_us;
    hash_add_integer(&writer->fingerprint, writer->is_cut);
    bool is_any_new = false;
    for (guint i = 0; i < roots->len; i++) {
        g_autoptr(Survey) survey = survey_new(roots->pdata[i], time_us, (Shard){1, 1});
        survey->fingerprint = hash_finish(writer->fingerprint);
        survey->is_exact = writer->is_exact;
        survey->flaw = writer->is_cut ? "its listing is cut short" : NULL;
        bool is_new;
        if (!fill_survey(writer, survey, error)
            || !survey_store(survey, writer->store, writer->options->cluster, &is_new, error)) {
            return false;
        }
        is_any_new = is_any_new || is_new;
    }
    *(is_any_new ? &writer->counts->loaded : &writer->counts->known) += writer->records;
    return true;
}

const FactWriter entry_writer = {writer_open, writer_add, writer_finish, writer_free};
