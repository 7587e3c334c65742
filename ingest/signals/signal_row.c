#include "ingest/signals/signal_row.h"

#include "core/statement.h"

/* `add` leaves a row that is there alone; `improve` then gives it whatever this record knows
 * better. */
static const struct {
    const char *add;
    const char *improve;
} statement_names[ROW_KINDS] = {
    [ROW_NFS_USER_LOAD] = {"signals_load/add_user_load", "signals_load/improve_user_load"},
    [ROW_PROCESS_NAME] = {"signals_load/add_name", "signals_load/improve_name"},
    [ROW_PROCESS_SAMPLE] = {"signals_load/add_process", "signals_load/improve_process"},
    [ROW_SCHEDULER_REQUESTS] = {"signals_load/add_requests", "signals_load/improve_requests"},
    [ROW_MODULE_LOAD] = {"signals_load/add_module_load", NULL},
    [ROW_LUSTRE_TARGET] = {"signals_load/add_lustre_target", "signals_load/improve_lustre_target"},
    [ROW_LUSTRE_LISTING] = {"signals_load/add_lustre_listing", NULL},
    [ROW_LUSTRE_SAMPLE] = {"signals_load/add_lustre_sample", "signals_load/improve_lustre_sample"},
};

typedef struct {
    Store *store;
    const char *cluster;
    LoadCounts *counts;
    Statement *add[ROW_KINDS]; /* prepared when first needed */
    Statement *improve[ROW_KINDS];
} SignalRowWriter;

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error G_GNUC_UNUSED)
{
    SignalRowWriter *writer = g_new(SignalRowWriter, 1);
    *writer = (SignalRowWriter){.store = store, .cluster = options->cluster, .counts = counts};
    return writer;
}

/* Sets `changed` if a row changes, and leaves it alone otherwise. */
static bool apply(SignalRowWriter *writer, Statement **statement, const char *name,
                  const SignalRow *row, bool *changed, GError **error)
{
    if (*statement == NULL) {
        *statement = statement_new(writer->store, name, error);
        if (*statement == NULL) {
            return false;
        }
        statement_offer_text(*statement, ":cluster", text_of(writer->cluster));
    }
    for (const RowValue *value = row->values; value->name != NULL; value++) {
        if (value->text.data != NULL) {
            statement_offer_text(*statement, value->name, value->text);
        } else {
            statement_offer_integer(*statement, value->name, value->number);
        }
    }
    if (!statement_run(*statement, error)) {
        return false;
    }
    *changed = *changed || sqlite3_changes(store_connection(writer->store)) > 0;
    return true;
}

static bool writer_add(void *state, const void *fact, GError **error)
{
    SignalRowWriter *writer = state;
    bool loaded = false;
    bool updated = false;
    for (const SignalRow *row = fact; row != NULL; row = row->next) {
        const char *improve = statement_names[row->kind].improve;
        bool added = false;
        if (!apply(writer, &writer->add[row->kind], statement_names[row->kind].add, row, &added,
                   error)
            || (!added && improve != NULL
                && !apply(writer, &writer->improve[row->kind], improve, row, &updated, error))) {
            return false;
        }
        loaded = loaded || added;
    }
    writer->counts->loaded += loaded;
    writer->counts->updated += !loaded && updated;
    writer->counts->known += !loaded && !updated;
    return true;
}

static void writer_free(void *state)
{
    SignalRowWriter *writer = state;
    for (int kind = 0; kind < ROW_KINDS; kind++) {
        sqlite3_finalize(writer->add[kind]);
        sqlite3_finalize(writer->improve[kind]);
    }
    g_free(writer);
}

const FactWriter signal_row_writer = {writer_open, writer_add, NULL, writer_free};
