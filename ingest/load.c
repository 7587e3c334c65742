#include "ingest/load.h"

#include "core/totals.h"
#include "ingest/nodes/gpu_sample.h"
#include "ingest/prune.h"

#include <poll.h>
#include <unistd.h>

/* Batches grow, since a long load would spend a tenth of its time waiting for the disk. */
#define FIRST_COMMIT_RECORDS 50000
#define MOST_COMMIT_RECORDS 200000
#define COMMIT_INTERVAL_US (5 * G_USEC_PER_SEC)
#define STALL_MS 1000

static void report_free(void *data)
{
    InputReport *report = data;
    g_free(report->name);
    g_ptr_array_unref(report->messages);
    g_free(report);
}

Ingest *ingest_new(Store *store, const Config *config, IngestProgress progress,
                   void *progress_state)
{
    Ingest *ingest = g_new(Ingest, 1);
    *ingest = (Ingest){
        .store = store,
        .config = config,
        .commit_records = FIRST_COMMIT_RECORDS,
        .progress = progress,
        .progress_state = progress_state,
        .reports = g_ptr_array_new_with_free_func(report_free),
    };
    return ingest;
}

static void forget_work(Ingest *ingest, guint first_report)
{
    g_ptr_array_set_size(ingest->reports, (int)MIN(first_report, ingest->reports->len));
    if (ingest->job_writer != NULL) {
        job_writer_forget(ingest->job_writer);
    }
}

static bool abandon(Ingest *ingest)
{
    if (ingest->in_transaction) {
        store_finish(ingest->store, false, NULL);
    }
    ingest->in_transaction = false;
    forget_work(ingest, ingest->committed_reports);
    return false;
}

void ingest_free(Ingest *ingest)
{
    abandon(ingest);
    g_clear_pointer(&ingest->job_writer, job_writer_free);
    g_ptr_array_unref(ingest->reports);
    g_free(ingest);
}

const GPtrArray *ingest_reports(const Ingest *ingest)
{
    return ingest->reports;
}

static bool begin(Ingest *ingest, GError **error)
{
    if (!ingest->in_transaction) {
        ingest->in_transaction = store_begin(ingest->store, error);
        ingest->uncommitted_records = 0;
        ingest->began_us = g_get_monotonic_time();
    }
    return ingest->in_transaction;
}

static bool commit(Ingest *ingest, GError **error)
{
    bool committed = !ingest->in_transaction || store_finish(ingest->store, true, error);
    ingest->in_transaction = false;
    if (committed) {
        ingest->committed_reports = ingest->reports->len;
        ingest->commit_records = MIN(2 * ingest->commit_records, MOST_COMMIT_RECORDS);
    }
    return committed;
}

/* What follows from the records of all inputs together. */
static bool conclude(Ingest *ingest, GError **error)
{
    bool is_due = ingest->is_unconcluded;
    ingest->is_unconcluded = false;
    return !is_due
           || (begin(ingest, error) && gpu_samples_apply(ingest->store, ingest->has_reread, error)
               && (!ingest->has_facts || prune_reloaded_signals(ingest->store, error))
               && totals_complete(ingest->store, config_zone(ingest->config), error));
}

bool ingest_commit(Ingest *ingest, GError **error)
{
    return (conclude(ingest, error) && commit(ingest, error)) || abandon(ingest);
}

static bool open_unit(Ingest *ingest, GError **error)
{
    ingest->is_unconcluded = true;
    return begin(ingest, error) && store_run(ingest->store, "loads/open_unit", error);
}

static bool is_commit_due(const Ingest *ingest)
{
    return ingest->uncommitted_records >= ingest->commit_records
           || g_get_monotonic_time() - ingest->began_us >= COMMIT_INTERVAL_US;
}

bool load_settle(Ingest *ingest, GError **error)
{
    return ingest->job_writer == NULL || job_writer_settle(ingest->job_writer, error);
}

bool load_commit_if_due(Ingest *ingest, GError **error)
{
    return !is_commit_due(ingest)
           || (load_settle(ingest, error) && commit(ingest, error) && open_unit(ingest, error));
}

static bool may_pause(const Ingest *ingest)
{
    if (ingest->queue != NULL) {
        return ingest->may_commit;
    }
    return ingest->open_units == 1
           && ingest->changes_before_unit == sqlite3_total_changes(store_connection(ingest->store));
}

bool load_await_input(Ingest *ingest, int descriptor, GError **error)
{
    struct pollfd input = {.fd = descriptor, .events = POLLIN};
    if (!may_pause(ingest) || TEMP_FAILURE_RETRY(poll(&input, 1, STALL_MS)) != 0) {
        return true;
    }
    /* A failure to store is reported when the queue is finished. */
    if (ingest->queue != NULL && !batch_queue_drain(ingest->queue)) {
        return failure(error, "storing failed");
    }
    if (!load_settle(ingest, error) || !commit(ingest, error)) {
        return false;
    }
    TEMP_FAILURE_RETRY(poll(&input, 1, -1));
    return open_unit(ingest, error);
}

bool load_unit(Ingest *ingest, const char *name, UnitWork work, void *state, GError **error)
{
    guint first_report = ingest->reports->len;
    if (!open_unit(ingest, error)) {
        return abandon(ingest);
    }
    if (ingest->open_units++ == 0) {
        ingest->changes_before_unit = sqlite3_total_changes(store_connection(ingest->store));
    }
    ingest->has_reread |= ingest->options->reread;
    g_autoptr(GError) problem = NULL;
    bool worked = work(ingest, state, &problem);
    ingest->open_units--;
    if (worked && !store_run(ingest->store, "loads/keep_unit", error)) {
        return abandon(ingest);
    }
    if (!worked) {
        /* There is no unit left to undo if the database failed and took the transaction along. */
        if (!store_run(ingest->store, "loads/undo_unit", NULL)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return abandon(ingest);
        }
        forget_work(ingest, first_report);
        report_say(load_report(ingest, name, INPUT_FAILED), "%s", problem->message);
    }
    return ingest->open_units > 0 || !is_commit_due(ingest) || commit(ingest, error)
           || abandon(ingest);
}

InputReport *load_report(Ingest *ingest, const char *name, InputOutcome outcome)
{
    InputReport *report = g_new(InputReport, 1);
    *report = (InputReport){
        .name = g_utf8_make_valid(name, -1),
        .outcome = outcome,
        .messages = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_add(ingest->reports, report);
    return report;
}

void report_say(InputReport *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(report->messages, g_strconcat(report->name, ": ", message, NULL));
}

guint load_count_reports(const Ingest *ingest, guint first, InputOutcome outcome)
{
    guint count = 0;
    for (guint i = first; i < ingest->reports->len; i++) {
        count += ((const InputReport *)ingest->reports->pdata[i])->outcome == outcome;
    }
    return count;
}
