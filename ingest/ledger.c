#include "ingest/ledger.h"

#include "core/statement.h"
#include "ingest/hash.h"

#include <unistd.h>

/* Past the header of any dump. A shorter file that has grown is simply read again. */
#define KEY_BYTES (2 * KIB)

/* A fingerprint covers this much at each end. */
#define END_BYTES (2 * MIB)

static void add_bytes(Hash *hash, const OpenFile *file, int64_t offset, int64_t length)
{
    g_autofree char *bytes = g_malloc((size_t)length + 1);
    /* A read that fails changes the hash, and the file is then read in earnest. */
    ssize_t count = pread(file->descriptor, bytes, (size_t)length, offset);
    hash_add_text(hash, (Text){bytes, (size_t)MAX(count, 0)});
}

static int64_t fingerprint(const OpenFile *file, int64_t length)
{
    Hash hash = hash_start();
    int64_t head = MIN(length, END_BYTES);
    int64_t tail = MIN(length - head, END_BYTES);
    add_bytes(&hash, file, 0, head);
    add_bytes(&hash, file, length - tail, tail);
    return hash_finish(hash);
}

/* How the names of the keys begin that bear on what a file gives. */
static const char *const reading_keys[] = {"timezone", "sge_", "condor_", "scan_keep_",
                                           "cold_days"};

/* Schema 1 had its release and every key of [site] and [cluster] in a file's key. */
typedef enum {
    KEY_PRESENT,
    KEY_OF_SCHEMA_1,
} LedgerKeyForm;

static bool bears_on_reading(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reading_keys); i++) {
        if (g_str_has_prefix(key, reading_keys[i])) {
            return true;
        }
    }
    return false;
}

static void add_section(Hash *hash, const Config *config, const char *section, LedgerKeyForm form)
{
    g_auto(GStrv) keys = config_keys(config, section);
    if (form == KEY_OF_SCHEMA_1) {
        hash_add_text(hash, text_of(section));
    }
    for (GStrv key = keys; *key != NULL; key++) {
        if (form == KEY_PRESENT && !bears_on_reading(*key)) {
            continue;
        }
        if (form == KEY_PRESENT) {
            hash_add_text(hash, text_of(section));
        }
        hash_add_text(hash, text_of(*key));
        hash_add_text(hash, text_of(config_written(config, section, *key)));
    }
}

static int64_t key_of(const Ingest *ingest, const OpenFile *file, LedgerKeyForm form)
{
    const IngestOptions *options = ingest->options;
    const char *const texts[] = {form == KEY_OF_SCHEMA_1 ? "1.0.0" : "", options->cluster,
                                 options->type, options->columns, options->timezone};
    Hash hash = hash_start();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        hash_add_text(&hash, text_of(texts[i]));
    }
    add_section(&hash, ingest->config, "site", form);
    g_auto(GStrv) sections = config_sections(ingest->config, "cluster");
    for (GStrv section = sections; *section != NULL; section++) {
        add_section(&hash, ingest->config, *section, form);
    }
    add_bytes(&hash, file, 0, KEY_BYTES);
    return hash_finish(hash);
}

static bool renew_key(const Ingest *ingest, const OpenFile *file, int64_t key, GError **error)
{
    g_autoptr(Statement) renew = statement_new(ingest->store, "loads/renew_key", error);
    if (renew == NULL) {
        return false;
    }
    statement_bind_integer(renew, ":key", key);
    statement_bind_integer(renew, ":old_key", key_of(ingest, file, KEY_OF_SCHEMA_1));
    return statement_run(renew, error);
}

static int64_t modified_ns(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000
                     + (uint64_t)status->st_mtim.tv_nsec);
}

static bool still_holds(Statement *row, const OpenFile *file)
{
    int64_t length = row_integer(row, "length_bytes");
    /* A file that was written to and has not grown may have been changed in the middle. */
    bool may_be_edited = length > 2 * END_BYTES
                         && file->status.st_size <= row_integer(row, "file_bytes")
                         && modified_ns(&file->status) != row_integer(row, "modified_ns");
    return !may_be_edited && fingerprint(file, length) == row_integer(row, "fingerprint");
}

bool ledger_find(const Ingest *ingest, const OpenFile *file, LedgerEntry *entry, GError **error)
{
    *entry = (LedgerEntry){.id = UNKNOWN};
    g_autoptr(Statement) find = statement_new(ingest->store, "loads/find_input", error);
    int64_t key = key_of(ingest, file, KEY_PRESENT);
    if (find == NULL || !renew_key(ingest, file, key, error)) {
        return false;
    }
    statement_bind_integer(find, ":key", key);
    statement_bind_integer(find, ":file_bytes", file->status.st_size);
    Step step;
    while ((step = statement_step(find, error)) == STEP_ROW) {
        if (still_holds(find, file)) {
            *entry = (LedgerEntry){
                .id = row_integer(find, "id"),
                .format = g_intern_string(row_string(find, "format")),
                .bookmark.offset = row_integer(find, "length_bytes"),
                .bookmark.next_line = row_integer(find, "next_line"),
                .bookmark.records = row_integer(find, "records"),
                .bookmark.skipped = row_integer(find, "skipped"),
                .bookmark.rejected = row_integer(find, "rejected"),
            };
            break;
        }
    }
    return step != STEP_FAILED;
}

bool ledger_save(const Ingest *ingest, const OpenFile *file, const LedgerEntry *entry,
                 GError **error)
{
    const Bookmark *bookmark = &entry->bookmark;
    struct stat now;
    if (fstat(file->descriptor, &now) != 0) {
        return errno_failure(error, "cannot read it");
    }
    /* Of a file that changed meanwhile, what was read still holds only if it merely grew. */
    if (modified_ns(&now) != modified_ns(&file->status)
        && (!is_known(bookmark->next_line) || now.st_size < bookmark->offset)) {
        return true;
    }
    g_autoptr(Statement) save = statement_new(ingest->store, "loads/save_input", error);
    if (save == NULL) {
        return false;
    }
    statement_bind_integer(save, ":id", entry->id);
    statement_bind_integer(save, ":key", key_of(ingest, file, KEY_PRESENT));
    statement_bind_integer(save, ":length_bytes", bookmark->offset);
    statement_bind_integer(save, ":fingerprint", fingerprint(file, bookmark->offset));
    statement_bind_integer(save, ":next_line", bookmark->next_line);
    statement_bind_integer(save, ":file_bytes", now.st_size);
    statement_bind_integer(save, ":modified_ns", modified_ns(&now));
    statement_bind_text(save, ":format", text_of(entry->format));
    statement_bind_integer(save, ":records", bookmark->records);
    statement_bind_integer(save, ":skipped", bookmark->skipped);
    statement_bind_integer(save, ":rejected", bookmark->rejected);
    return statement_run(save, error);
}
