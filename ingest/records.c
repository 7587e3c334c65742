#include "ingest/records.h"

#include "core/statement.h"
#include "ingest/batch_queue.h"
#include "ingest/hash.h"

#include <inttypes.h>

#define REJECTS_SHOWN 3
#define CACHE_LINE_BYTES 64

typedef struct {
    Ingest *ingest;
    RecordSource *source;
    BatchQueue *queue;

    /* The reader's thread has these. */
    void *fact_writer;
    Bookmark passed; /* only its counts are kept up */
    int64_t unfinished_line;

    /* The storing thread has these, and the database, until the queue is finished. */
    LoadCounts counts;
    JobSource jobs;
    char *file;
    Statement *find_reject; /* NULL if no earlier load has rejected anything */
    Statement *add_reject;
    int64_t new_rejects;
    GPtrArray *shown_rejects;
} RecordTransfer;

void bookmark_count(const Bookmark *bookmark, LoadCounts *counts)
{
    counts->known += bookmark->records;
    counts->skipped += bookmark->skipped;
    counts->rejected += bookmark->rejected;
}

static bool prepare_rejects(RecordTransfer *transfer, GError **error)
{
    Store *store = transfer->ingest->store;
    int64_t last_earlier;
    if (!store_read_integer(store, "loads/last_reject", &last_earlier, error)
        || (last_earlier > 0
            && (transfer->find_reject = statement_new(store, "loads/find_reject", error)) == NULL)
        || (transfer->add_reject = statement_new(store, "loads/add_reject", error)) == NULL) {
        return false;
    }
    if (transfer->find_reject != NULL) {
        statement_bind_integer(transfer->find_reject, ":last_earlier", last_earlier);
    }
    statement_bind_integer(transfer->add_reject, ":time", time_now());
    statement_bind_text(transfer->add_reject, ":file", text_of(transfer->file));
    return true;
}

static bool store_reject(RecordTransfer *transfer, Text reason, int64_t fingerprint, int64_t line,
                         GError **error)
{
    if (transfer->add_reject == NULL && !prepare_rejects(transfer, error)) {
        return false;
    }
    transfer->counts.rejected++;
    if (transfer->find_reject != NULL) {
        statement_bind_integer(transfer->find_reject, ":fingerprint", fingerprint);
        Step step = statement_step(transfer->find_reject, error);
        if (step != STEP_DONE) {
            sqlite3_reset(transfer->find_reject);
            return step == STEP_ROW;
        }
    }
    if (transfer->new_rejects++ < REJECTS_SHOWN) {
        g_ptr_array_add(transfer->shown_rejects,
                        g_strdup_printf("line %" PRId64 ": %.*s", line, TEXT_ARGS(reason)));
    }
    statement_bind_integer(transfer->add_reject, ":fingerprint", fingerprint);
    statement_bind_integer(transfer->add_reject, ":line", line);
    statement_bind_text(transfer->add_reject, ":reason", reason);
    return statement_run(transfer->add_reject, error);
}

static bool store_record(RecordTransfer *transfer, QueuedRecord *record, GError **error)
{
    if (record->reason.length > 0) {
        return store_reject(transfer, record->reason, record->fingerprint, record->line, error);
    }
    g_autofree char *rejection = NULL;
    if (!job_writer_add(transfer->ingest->job_writer, &record->job, &rejection, error)) {
        return false;
    }
    if (rejection == NULL) {
        return true;
    }
    Hash hash = hash_start();
    hash_add_text(&hash, text_of(rejection));
    hash_add_integer(&hash, record->job.run.job.submit_time);
    return store_reject(transfer, text_of(rejection), hash_finish(hash), record->line, error);
}

static bool store_batch(void *state, QueuedRecord *records, size_t count, GError **error)
{
    RecordTransfer *transfer = state;
    Ingest *ingest = transfer->ingest;
    if ((ingest->job_writer == NULL
         && (ingest->job_writer = job_writer_new(ingest->store, config_zone(ingest->config), error))
                == NULL)
        || !job_writer_begin(ingest->job_writer, &transfer->jobs, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        /* The records are still in the cache of the core that parsed them. */
        for (size_t at = 0; i + 2 < count && at < sizeof *records; at += CACHE_LINE_BYTES) {
            __builtin_prefetch((const char *)&records[i + 2] + at);
        }
        if (i + 1 < count && records[i + 1].reason.length == 0) {
            job_writer_expect(ingest->job_writer, &records[i + 1].job);
        }
        if (!store_record(transfer, &records[i], error)) {
            return false;
        }
    }
    ingest->uncommitted_records += (int64_t)count;
    return job_writer_end(ingest->job_writer, error)
           && (!ingest->may_commit || load_commit_if_due(ingest, error));
}

static bool take_job(void *state, const Job *job, int64_t line, GError **error)
{
    RecordTransfer *transfer = state;
    transfer->passed.records++;
    /* The real cause replaces this message when the queue is finished. */
    return batch_queue_add_job(transfer->queue, job, line) || failure(error, "storing failed");
}

static bool take_fact(void *state, const void *fact, int64_t line G_GNUC_UNUSED, GError **error)
{
    RecordTransfer *transfer = state;
    transfer->passed.records++;
    transfer->ingest->uncommitted_records++;
    return transfer->source->format->writer->add(transfer->fact_writer, fact, error);
}

/* The bytes taken since the start of `line`, as far as the input still has them. They tell a bad
 * record in whatever file, and at whatever line, it turns up again. */
static Text taken_since(const Input *input, int64_t line)
{
    Text history = input_history(input);
    int64_t line_ends = input_line_number(input) - line;
    for (size_t length = history.length; length > 0;) {
        const char *end = memrchr(history.data, '\n', length);
        length = end != NULL ? (size_t)(end - history.data) : 0;
        /* A last line is counted even if it has no end. */
        int64_t uncounted = line_ends > 0 && !text_ends(history, "\n");
        if (end != NULL && line_ends-- <= uncounted && length + 1 < history.length) {
            return text_after(history, length + 1);
        }
    }
    return history;
}

static void take_reject(void *state, int64_t line, const char *reason)
{
    RecordTransfer *transfer = state;
    transfer->passed.rejected++;
    Hash hash = hash_start();
    hash_add_text(&hash, text_trim(taken_since(transfer->source->input, line)));
    hash_add_text(&hash, text_of(reason));
    batch_queue_add_reject(transfer->queue, reason, hash_finish(hash), line);
}

static void take_skip(void *state)
{
    RecordTransfer *transfer = state;
    transfer->passed.skipped++;
}

static void take_checkpoint(void *state, int64_t offset, int64_t line)
{
    RecordTransfer *transfer = state;
    transfer->passed.offset = offset;
    transfer->passed.next_line = line;
    transfer->source->bookmarks->resume = transfer->passed;
}

static bool read_all(RecordTransfer *transfer, GError **error)
{
    static const Sink sink = {take_job, take_fact, take_reject, take_skip, take_checkpoint};
    const RecordSource *source = transfer->source;
    Reading reading = {source->input, source->name, source->options,
                       &sink,         transfer,     .head = source->head};
    transfer->queue = batch_queue_new(store_batch, transfer, source->format->writer == NULL,
                                      transfer->jobs.cluster);
    transfer->ingest->queue = transfer->queue;
    transfer->ingest->may_commit = source->may_commit && source->format->writer == NULL;
    g_autoptr(GError) problem = NULL;
    bool was_read = source->format->read(&reading, &problem);
    transfer->ingest->queue = NULL;
    transfer->unfinished_line = reading.unfinished_line;
    /* To the reader, a failure to store or to read looks like the end, so it is told first. */
    if (!batch_queue_finish(transfer->queue, error) || !input_check(source->input, error)) {
        return false;
    }
    if (!was_read) {
        g_propagate_error(error, g_steal_pointer(&problem));
    }
    return was_read && load_settle(transfer->ingest, error);
}

static bool read_facts(RecordTransfer *transfer, GError **error)
{
    const FactWriter *writer = transfer->source->format->writer;
    transfer->ingest->has_facts = true;
    transfer->fact_writer =
        writer->open(transfer->ingest->store, transfer->source->options, &transfer->counts, error);
    if (transfer->fact_writer == NULL) {
        return false;
    }
    bool stored = read_all(transfer, error)
                  && (writer->finish == NULL || writer->finish(transfer->fact_writer, error));
    writer->free(transfer->fact_writer);
    return stored;
}

static bool log_load(const RecordTransfer *transfer, GError **error)
{
    g_autoptr(Statement) add = statement_new(transfer->ingest->store, "loads/add_load", error);
    if (add == NULL) {
        return false;
    }
    statement_bind_text(add, ":file", text_of(transfer->file));
    statement_bind_text(add, ":format", text_of(transfer->source->format->name));
    statement_bind_text(add, ":cluster", text_of(transfer->jobs.cluster));
    statement_bind_integer(add, ":loaded", transfer->counts.loaded);
    statement_bind_integer(add, ":updated", transfer->counts.updated);
    statement_bind_integer(add, ":known", transfer->counts.known);
    statement_bind_integer(add, ":skipped", transfer->counts.skipped);
    statement_bind_integer(add, ":rejected", transfer->counts.rejected);
    return statement_run(add, error);
}

static void add_report(const RecordTransfer *transfer)
{
    InputReport *report = load_report(transfer->ingest, transfer->file, INPUT_READ);
    report->format = transfer->source->format->name;
    report->counts = transfer->counts;
    report->new_rejects = transfer->new_rejects;
    for (guint i = 0; i < transfer->shown_rejects->len; i++) {
        report_say(report, "%s", (const char *)transfer->shown_rejects->pdata[i]);
    }
    if (transfer->new_rejects > REJECTS_SHOWN) {
        report_say(report, "%" PRId64 " more rejected; \"jobaudit query rejects\" lists all",
                   transfer->new_rejects - REJECTS_SHOWN);
    }
    if (transfer->unfinished_line > 0) {
        report_say(report,
                   "line %" PRId64 ": the last record is unfinished, and is left for a later load",
                   transfer->unfinished_line);
    }
    if (transfer->jobs.pruned > 0) {
        report_say(report,
                   "%" PRId64 " of its records are of days that were pruned, and were skipped; "
                   "\"ingest --reread\" loads them",
                   transfer->jobs.pruned);
    }
    if (transfer->jobs.renamed > 0) {
        report_say(report,
                   "%" PRId64 " of its jobs had been loaded with no cluster name, and now have "
                   "this one's; load the earlier files again with --cluster to move the rest",
                   transfer->jobs.renamed);
    }
}

bool records_load(Ingest *ingest, RecordSource *source, GError **error)
{
    g_autofree char *file = g_utf8_make_valid(source->name, -1);
    g_autoptr(GPtrArray) shown_rejects = g_ptr_array_new_with_free_func(g_free);
    Bookmarks *bookmarks = source->bookmarks;
    RecordTransfer transfer = {
        .ingest = ingest,
        .source = source,
        .passed = bookmarks->resume,
        .jobs = {.cluster = source->options->cluster,
                 .counts = &transfer.counts,
                 .is_reread = ingest->options->reread},
        .file = file,
        .shown_rejects = shown_rejects,
    };
    bookmark_count(&bookmarks->resume, &transfer.counts);
    int64_t skipped_before = bookmarks->resume.skipped;
    bool stored =
        source->format->writer != NULL ? read_facts(&transfer, error) : read_all(&transfer, error);
    sqlite3_finalize(transfer.find_reject);
    sqlite3_finalize(transfer.add_reject);
    transfer.counts.skipped += transfer.passed.skipped - skipped_before;
    if (!stored || !log_load(&transfer, error)) {
        return false;
    }
    if (transfer.jobs.may_differ_next_time) {
        *bookmarks = (Bookmarks){0};
    } else if (transfer.unfinished_line == 0) {
        bookmarks->end = transfer.passed;
        bookmarks->end.offset = input_offset(source->input);
        bookmarks->end.next_line = UNKNOWN;
    }
    add_report(&transfer);
    return true;
}
