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

static void add_section(Hash *hash, const Config *config, const char *section)
{
    g_auto(GStrv) keys = config_keys(config, section);
    hash_add_text(hash, text_of(section));
    for (GStrv key = keys; *key != NULL; key++) {
        hash_add_text(hash, text_of(*key));
        hash_add_text(hash, text_of(config_written(config, section, *key)));
    }
}

static int64_t key_of(const Ingest *ingest, const OpenFile *file)
{
    const IngestOptions *options = ingest->options;
    const char *const texts[] = {JOBAUDIT_VERSION, options->cluster, options->type,
                                 options->columns, options->timezone};
    Hash hash = hash_start();
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        hash_add_text(&hash, text_of(texts[i]));
    }
    add_section(&hash, ingest->config, "site");
    g_auto(GStrv) sections = config_sections(ingest->config, "cluster");
    for (GStrv section = sections; *section != NULL; section++) {
        add_section(&hash, ingest->config, *section);
    }
    add_bytes(&hash, file, 0, KEY_BYTES);
    return hash_finish(hash);
}

static int64_t modified_ns(const struct stat *status)
{
    return (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000
                     + (uint64_t)status->st_mtim.tv_nsec);
}

static bool still_holds(Statement *row, const OpenFile *file)
{
    int64_t length = statement_integer(row, 1);
    /* A file that was written to and has not grown may have been changed in the middle. */
    bool may_be_edited = length > 2 * END_BYTES && file->status.st_size <= statement_integer(row, 4)
                         && modified_ns(&file->status) != statement_integer(row, 5);
    return !may_be_edited && fingerprint(file, length) == statement_integer(row, 2);
}

bool ledger_find(const Ingest *ingest, const OpenFile *file, LedgerEntry *entry, GError **error)
{
    *entry = (LedgerEntry){.id = UNKNOWN};
    g_autoptr(Statement) find = statement_new(ingest->store, "loads/find_input", error);
    if (find == NULL) {
        return false;
    }
    statement_bind_integer(find, ":key", key_of(ingest, file));
    statement_bind_integer(find, ":file_bytes", file->status.st_size);
    Step step;
    while ((step = statement_step(find, error)) == STEP_ROW) {
        if (still_holds(find, file)) {
            *entry = (LedgerEntry){
                .id = statement_integer(find, 0),
                .format = g_intern_string(statement_string(find, 6)),
                .bookmark.offset = statement_integer(find, 1),
                .bookmark.next_line = statement_integer(find, 3),
                .bookmark.records = statement_integer(find, 7),
                .bookmark.skipped = statement_integer(find, 8),
                .bookmark.rejected = statement_integer(find, 9),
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
    statement_bind_integer(save, ":key", key_of(ingest, file));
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
