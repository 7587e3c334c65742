#include "ingest/ingest.h"

#include "core/child.h"
#include "ingest/ledger.h"
#include "ingest/stream.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A file, standard input or a command's output. */
typedef struct {
    Ingest *ingest;
    const char *name;
    bool is_named;
    int descriptor;
    int64_t done_bytes;
    int64_t total_bytes;
} Source;

typedef struct Ancestor {
    const struct stat *status;
    const struct Ancestor *parent;
} Ancestor;

static bool load_path(Ingest *ingest, const char *path, const Ancestor *parent, GError **error);

static gssize read_source(void *state, char *buffer, size_t capacity, GError **error)
{
    Source *source = state;
    if (!is_known(source->total_bytes)
        && !load_await_input(source->ingest, source->descriptor, error)) {
        return -1;
    }
    ssize_t count = TEMP_FAILURE_RETRY(read(source->descriptor, buffer, capacity));
    if (count < 0) {
        errno_failure(error, "cannot read it");
        return -1;
    }
    source->done_bytes += count;
    if (source->ingest->progress != NULL) {
        source->ingest->progress(source->ingest->progress_state, source->name, source->done_bytes,
                                 source->total_bytes);
    }
    return count;
}

static bool load_pipe(Ingest *ingest, void *state, GError **error)
{
    Source *source = state;
    g_autoptr(Input) input = input_new(read_source, source);
    Stream stream = {input, source->name, source->is_named, .may_commit = true};
    return stream_load(ingest, &stream, error) && input_drain(input, error);
}

/* Sums up the reports of a container's members. False unless each was read and wholly stored. */
static bool sum_up(const Ingest *ingest, guint first_report, LedgerEntry *entry)
{
    for (guint i = first_report; i < ingest->reports->len; i++) {
        const InputReport *report = ingest->reports->pdata[i];
        const LoadCounts *counts = &report->counts;
        if (report->outcome == INPUT_FAILED) {
            return false;
        }
        if (report->outcome == INPUT_READ) {
            bool is_alike = entry->format == NULL || strcmp(entry->format, report->format) == 0;
            entry->format = is_alike ? report->format : "several";
            entry->bookmark.records += counts->loaded + counts->updated + counts->known;
            entry->bookmark.skipped += counts->skipped;
            entry->bookmark.rejected += counts->rejected;
        }
    }
    return entry->format != NULL;
}

static bool load_regular_file(Ingest *ingest, Source *source, const OpenFile *file, GError **error)
{
    LedgerEntry entry;
    if (!ledger_find(ingest, file, &entry, error)) {
        return false;
    }
    bool is_resumed = is_known(entry.id) && !ingest->options->reread;
    if (is_resumed && entry.bookmark.offset == file->status.st_size) {
        InputReport *report = load_report(ingest, source->name, INPUT_READ);
        report->format = entry.format;
        bookmark_count(&entry.bookmark, &report->counts);
        return true;
    }
    g_autoptr(Input) input = input_new(read_source, source);
    Stream stream = {input, source->name, source->is_named, .may_commit = true};
    if (is_resumed) {
        stream.format = format_find(entry.format);
        stream.bookmarks.resume = entry.bookmark;
        ssize_t head_bytes = pread(file->descriptor, stream.head, sizeof stream.head, 0);
        stream.head_bytes = (size_t)MAX(head_bytes, 0);
        source->done_bytes = lseek(file->descriptor, entry.bookmark.offset, SEEK_SET);
        input_set_position(input, entry.bookmark.offset, entry.bookmark.next_line);
    }
    source->total_bytes = file->status.st_size;
    guint first_report = ingest->reports->len;
    if (!stream_load(ingest, &stream, error)) {
        return false;
    }
    if (stream.format == NULL) {
        LedgerEntry whole = {entry.id, NULL, {file->status.st_size, .next_line = UNKNOWN}};
        return !sum_up(ingest, first_report, &whole) || ledger_save(ingest, file, &whole, error);
    }
    LedgerEntry resume = {entry.id, stream.format->name, stream.bookmarks.resume};
    LedgerEntry end = {UNKNOWN, stream.format->name, stream.bookmarks.end};
    return (resume.bookmark.offset == 0 || ledger_save(ingest, file, &resume, error))
           && (end.bookmark.offset <= resume.bookmark.offset
               || ledger_save(ingest, file, &end, error));
}

static bool load_file(Ingest *ingest, void *state, GError **error)
{
    Source *source = state;
    OpenFile file = {.descriptor = open(source->name, O_RDONLY | O_CLOEXEC)};
    if (file.descriptor < 0) {
        return errno_failure(error, "cannot open it");
    }
    source->descriptor = file.descriptor;
    /* The files of /proc claim to be empty. */
    bool is_regular = fstat(file.descriptor, &file.status) == 0 && S_ISREG(file.status.st_mode)
                      && file.status.st_size > 0;
    bool loaded = is_regular ? load_regular_file(ingest, source, &file, error)
                             : load_pipe(ingest, source, error);
    close(file.descriptor);
    return loaded;
}

static int is_visible(const struct dirent *entry)
{
    return !is_hidden_name(entry->d_name);
}

static bool load_directory(Ingest *ingest, const char *path, const Ancestor *self, GError **error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, versionsort);
    if (count < 0) {
        const char *cause = g_strerror(errno);
        report_say(load_report(ingest, path, INPUT_FAILED), "cannot list it: %s", cause);
        return true;
    }
    guint first = ingest->reports->len;
    bool loaded = true;
    for (int i = 0; i < count; i++) {
        g_autofree char *child = g_build_filename(path, entries[i]->d_name, NULL);
        loaded = loaded && load_path(ingest, child, self, error);
        free(entries[i]);
    }
    free(entries);
    if (loaded && self->parent == NULL
        && ingest->reports->len - first == load_count_reports(ingest, first, INPUT_PASSED_OVER)) {
        report_say(load_report(ingest, path, INPUT_FAILED), "it holds nothing that jobaudit reads");
    }
    return loaded;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Closing a second descriptor of the database would drop SQLite's locks on it. */
static bool is_database(const Ingest *ingest, const struct stat *status)
{
    const char *path = sqlite3_db_filename(store_connection(ingest->store), "main");
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    struct stat other;
    return (stat(path, &other) == 0 && is_same_file(status, &other))
           || (stat(journal, &other) == 0 && is_same_file(status, &other));
}

static bool load_path(Ingest *ingest, const char *path, const Ancestor *parent, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode)) {
        for (const Ancestor *ancestor = parent; ancestor != NULL; ancestor = ancestor->parent) {
            if (is_same_file(ancestor->status, &status)) {
                return true;
            }
        }
        return load_directory(ingest, path, &(Ancestor){&status, parent}, error);
    }
    if (exists && is_database(ingest, &status)) {
        if (parent == NULL) {
            report_say(load_report(ingest, path, INPUT_FAILED), "it is the database itself");
        }
        return true;
    }
    if (parent != NULL && (exists ? !S_ISREG(status.st_mode) : errno == ENOENT)) {
        report_say(load_report(ingest, path, INPUT_PASSED_OVER),
                   "passed over: it is not a regular file");
        return true;
    }
    Source source = {ingest, path, .is_named = parent == NULL, .total_bytes = UNKNOWN};
    return load_unit(ingest, path, load_file, &source, error);
}

bool ingest_check_options(const IngestOptions *options, GError **error)
{
    const Format *format = options->type != NULL ? format_find(options->type) : NULL;
    if (options->type != NULL && (format == NULL || format->read == NULL)) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (const Format *const *known = format_table; *known != NULL; known++) {
            if ((*known)->read != NULL) {
                g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*known)->name);
            }
        }
        return usage_failure(error, "unknown type \"%s\"; the types are %s", options->type,
                             names->str);
    }
    if (options->cluster != NULL
        && (options->cluster[0] == '\0' || !g_utf8_validate(options->cluster, -1, NULL))) {
        return usage_failure(error, "the name of the cluster is empty or is not UTF-8");
    }
    g_autoptr(GTimeZone) zone = zone_new(options->timezone, error);
    return zone != NULL;
}

bool ingest_path(Ingest *ingest, const char *path, const IngestOptions *options, GError **error)
{
    ingest->options = options;
    if (!ingest_check_options(options, error)) {
        return false;
    }
    if (strcmp(path, "-") != 0) {
        return load_path(ingest, path, NULL, error);
    }
    Source source = {ingest, "standard input", true, STDIN_FILENO, .total_bytes = UNKNOWN};
    return load_unit(ingest, source.name, load_pipe, &source, error);
}

bool ingest_output(Ingest *ingest, const char *name, const char *command, int64_t deadline_s,
                   const IngestOptions *options, GError **error)
{
    ingest->options = options;
    /* The command runs to its end first, so that the database is not locked while it does. */
    if (!ingest_check_options(options, error) || !ingest_commit(ingest, error)) {
        return false;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(FILE) output = scratch_file_new(&problem);
    Child child = {
        .name = "the command",
        .arguments = (const char *const[]){"/bin/sh", "-c", command, NULL},
        .output = output,
        .shares_stderr = true,
        .deadline_s = deadline_s,
    };
    if (output == NULL || !child_run(&child, &problem)) {
        report_say(load_report(ingest, name, INPUT_FAILED), "%s", problem->message);
        return true;
    }
    Source source = {ingest, name, true, fileno(output), .total_bytes = UNKNOWN};
    return load_unit(ingest, name, load_pipe, &source, error);
}
