#include "cli/loading.h"

#include "analyze/signals/roll_up.h"
#include "cli/scan.h"

#include <unistd.h>

#define REDRAW_US (G_USEC_PER_SEC / 10)
#define BAR_CELLS 24
#define NAME_CHARACTERS 30

struct Loading {
    Invocation *invocation;
    Store *store;
    Ingest *ingest;
    int64_t drawn_us;
    guint sourced_reports; /* those of the sources that have ended */
};

static void draw_progress(void *state, const char *name, int64_t done_bytes, int64_t total_bytes)
{
    Loading *loading = state;
    int64_t now_us = g_get_monotonic_time();
    if (loading->drawn_us != 0 && now_us - loading->drawn_us < REDRAW_US) {
        return;
    }
    loading->drawn_us = now_us;
    g_autofree char *printable = text_printable(text_of(name));
    const char *tail =
        g_utf8_offset_to_pointer(printable, MAX(g_utf8_strlen(printable, -1) - NAME_CHARACTERS, 0));
    fprintf(stderr, "\r%s ", tail);
    if (total_bytes > 0) {
        double share = MIN((double)done_bytes / (double)total_bytes, 1);
        g_autofree char *cells = g_strnfill((size_t)(share * BAR_CELLS), '#');
        fprintf(stderr, "[%-*s] %3d%% ", BAR_CELLS, cells, (int)(share * 100));
    }
    fprintf(stderr, "%s\033[K", human_bytes((double)done_bytes).text);
}

static void erase_progress(Loading *loading)
{
    if (loading->drawn_us != 0) {
        fputs("\r\033[K", stderr);
    }
    loading->drawn_us = 0;
}

IngestOptions loading_options(const Invocation *invocation)
{
    return (IngestOptions){
        .cluster = invocation_option(invocation, "cluster"),
        .type = invocation_option(invocation, "type"),
        .columns = invocation_option(invocation, "columns"),
        .timezone = invocation_option(invocation, "timezone"),
        .reread = invocation_flag(invocation, "reread"),
    };
}

Loading *loading_new(Invocation *invocation, Store *store)
{
    bool shows_progress = isatty(STDERR_FILENO) && !invocation_flag(invocation, "quiet");
    Loading *loading = g_new0(Loading, 1);
    loading->invocation = invocation;
    loading->store = store;
    loading->ingest =
        ingest_new(store, invocation->config, shows_progress ? draw_progress : NULL, loading);
    return loading;
}

void loading_free(Loading *loading)
{
    erase_progress(loading);
    ingest_free(loading->ingest);
    g_free(loading);
}

bool loading_add_path(Loading *loading, const char *path, const IngestOptions *options,
                      GError **error)
{
    return ingest_path(loading->ingest, path, options, error);
}

bool loading_add_command(Loading *loading, const char *name, const char *command,
                         int64_t deadline_s, const IngestOptions *options, GError **error)
{
    erase_progress(loading);
    return ingest_output(loading->ingest, name, command, deadline_s, options, error);
}

void loading_end_source(Loading *loading, const char *name)
{
    const GPtrArray *reports = ingest_reports(loading->ingest);
    const InputReport *passed_over = NULL;
    guint passed_over_count = 0;
    bool has_outcome = false;
    for (guint i = loading->sourced_reports; i < reports->len; i++) {
        const InputReport *report = reports->pdata[i];
        const LoadCounts *counts = &report->counts;
        has_outcome |=
            report->outcome == INPUT_FAILED
            || counts->loaded + counts->updated + counts->known + counts->skipped + counts->rejected
                   > 0;
        if (report->outcome == INPUT_PASSED_OVER && passed_over_count++ == 0) {
            passed_over = report;
        }
    }
    loading->sourced_reports = reports->len;
    erase_progress(loading);
    if (!has_outcome) {
        complain("warning: %s gave no records", name);
    } else if (passed_over != NULL && invocation_flag(loading->invocation, "quiet")) {
        complain(
            "warning: %s passed over %u of its files, such as %s; \"jobaudit ingest\" says why",
            name, passed_over_count, passed_over->name);
    }
}

static void print_table(const Invocation *invocation, const GPtrArray *reports)
{
    static const char *const columns[] = {"file",  "format",   "loaded",  "updated",
                                          "known", "rejected", "skipped", NULL};
    Table *table =
        invocation->output.format != TABLE_ALIGNED ? table_new(&invocation->output, columns) : NULL;
    for (guint i = 0; i < reports->len; i++) {
        const InputReport *report = reports->pdata[i];
        if (report->outcome != INPUT_READ) {
            continue;
        }
        table = table != NULL ? table : table_new(&invocation->output, columns);
        table_add_text(table, report->name);
        table_add_text(table, report->format);
        table_add_integer(table, report->counts.loaded);
        table_add_integer(table, report->counts.updated);
        table_add_integer(table, report->counts.known);
        table_add_integer(table, report->counts.rejected);
        table_add_integer(table, report->counts.skipped);
    }
    if (table != NULL) {
        table_finish(table);
    }
}

static bool wants_table(const Invocation *invocation)
{
    return invocation->output.format == TABLE_ALIGNED
               ? !invocation_flag(invocation, "quiet")
               : strcmp(invocation->command->name, "ingest") == 0;
}

bool loading_finish(Loading *loading, GError **error)
{
    erase_progress(loading);
    if (!ingest_commit(loading->ingest, error)
        || !signals_roll_up(loading->store, loading->invocation->config, error)) {
        return false;
    }
    Invocation *invocation = loading->invocation;
    const GPtrArray *reports = ingest_reports(loading->ingest);
    if (wants_table(invocation)) {
        print_table(invocation, reports);
    }
    bool has_listings = false;
    for (guint i = 0; i < reports->len; i++) {
        const InputReport *report = reports->pdata[i];
        has_listings |= report->format != NULL && strcmp(report->format, "scan") == 0;
        invocation->rejected_input |= report->new_rejects > 0;
        if (report->outcome == INPUT_FAILED) {
            invocation->failed = true;
            complain("%s", (const char *)report->messages->pdata[0]);
        } else if (report->new_rejects > 0 || !invocation_flag(invocation, "quiet")) {
            for (guint line = 0; line < report->messages->len; line++) {
                complain("%s", (const char *)report->messages->pdata[line]);
            }
        }
    }
    return !has_listings || scan_warn_of_flaws(loading->store, error);
}

bool loading_read_any(const Loading *loading)
{
    const GPtrArray *reports = ingest_reports(loading->ingest);
    for (guint i = 0; i < reports->len; i++) {
        if (((const InputReport *)reports->pdata[i])->outcome == INPUT_READ) {
            return true;
        }
    }
    return false;
}
