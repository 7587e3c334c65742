#include "ingest/jobs/run_rows.h"

#include "core/statement_fill.h"
#include "core/totals.h"
#include "ingest/jobs/identity.h"
#include "ingest/jobs/run_insert.h"

#define SEEN_BITS_LOG2 26

static const char *const table_names[] = {[TABLE_RUNS] = "runs", [TABLE_PARTS] = "run_parts"};

static const struct {
    RunTable table;
    const char *condition;
} searches[] = {
    [FIND_RUNS] = {TABLE_RUNS, "runs/of_job"},
    [FIND_SOME_RUNS] = {TABLE_RUNS, "runs/some_of_job"},
    [FIND_TELLING_RUNS] = {TABLE_RUNS, "runs/telling_of_job"},
    [FIND_PARTS] = {TABLE_PARTS, "runs/of_job"},
    [FIND_SAME_PART] = {TABLE_PARTS, "runs/same_part"},
    [FIND_RAW_ID_TWINS] = {TABLE_RUNS, "runs/raw_id_twins"},
};

struct RunRows {
    Store *store;
    Interner *interner;
    RunInsert insert_many;
    RunInsert insert_one[G_N_ELEMENTS(table_names)];
    Statement *delete[G_N_ELEMENTS(table_names)];
    Statement *read[G_N_ELEMENTS(table_names)];
    Statement *find[G_N_ELEMENTS(searches)];
    Statement *data_version;
    Statement *count_changes;
    GString *stem;

    RunColumns waiting[RUN_INSERT_MOST_ROWS];
    int waiting_count;
    bool last_waiting_is_new;
    GHashTable *changes_by_day;
    TotalsSums *totals;

    /* These spare most new jobs a search. They hold as long as `version` does. */
    int64_t version;
    int64_t last_id;
    int64_t highest_old_number;
    uint8_t *seen; /* a bit is set, by a hash of the id, for each run inserted since */
    bool has_raw_ids;
    int64_t raw_id_origin; /* the last one marked so */
};

static bool prepare_delete(RunRows *rows, RunTable table, GError **error)
{
    rows->delete[table] =
        statement_filled(rows->store, "runs/delete", error, "{table}", table_names[table], NULL);
    return rows->delete[table] != NULL;
}

/* Most loads need few of the searches, so each is prepared on its first use. */
static bool prepare_select(RunRows *rows, RunTable table, const char *condition_name,
                           Statement **select, GError **error)
{
    if (*select == NULL) {
        g_autofree char *columns = run_columns_to_select(table == TABLE_PARTS);
        g_autofree char *condition = text_copy(statement_sql(condition_name));
        *select = statement_filled(rows->store, "runs/select", error, "{columns}", columns,
                                   "{table}", table_names[table], "{condition}", condition, NULL);
    }
    return *select != NULL;
}

RunRows *run_rows_new(Store *store, GTimeZone *zone, GError **error)
{
    RunRows *rows = g_new(RunRows, 1);
    *rows = (RunRows){
        .store = store,
        .insert_many = {store, .row_count = RUN_INSERT_MOST_ROWS},
        .insert_one = {[TABLE_RUNS] = {store, .row_count = 1},
                       [TABLE_PARTS] = {store, .is_part = true, .row_count = 1}},
        .stem = g_string_new(NULL),
        .changes_by_day = g_hash_table_new(NULL, NULL),
        .totals = totals_sums_new(zone),
        .version = UNKNOWN,
    };
    if ((rows->interner = interner_new(store, error)) != NULL
        && (rows->data_version = statement_new(store, "runs/data_version", error)) != NULL
        && (rows->count_changes = statement_new(store, "runs/count_changes", error)) != NULL
        && prepare_delete(rows, TABLE_RUNS, error) && prepare_delete(rows, TABLE_PARTS, error)) {
        return rows;
    }
    run_rows_free(rows);
    return NULL;
}

void run_rows_free(RunRows *rows)
{
    for (size_t table = 0; table < G_N_ELEMENTS(table_names); table++) {
        run_insert_clear(&rows->insert_one[table]);
        sqlite3_finalize(rows->delete[table]);
        sqlite3_finalize(rows->read[table]);
    }
    for (size_t search = 0; search < G_N_ELEMENTS(searches); search++) {
        sqlite3_finalize(rows->find[search]);
    }
    run_insert_clear(&rows->insert_many);
    sqlite3_finalize(rows->data_version);
    sqlite3_finalize(rows->count_changes);
    g_clear_pointer(&rows->interner, interner_free);
    g_string_free(rows->stem, true);
    g_hash_table_unref(rows->changes_by_day);
    totals_sums_free(rows->totals);
    g_free(rows->seen);
    g_free(rows);
}

void run_rows_forget(RunRows *rows)
{
    rows->version = UNKNOWN;
    rows->waiting_count = 0;
    g_hash_table_remove_all(rows->changes_by_day);
    totals_sums_clear(rows->totals);
}

bool run_rows_begin(RunRows *rows, GError **error)
{
    if (statement_step(rows->data_version, error) != STEP_ROW) {
        return false;
    }
    int64_t version = row_integer(rows->data_version, "data_version");
    sqlite3_reset(rows->data_version);
    if (version == rows->version) {
        return true;
    }
    g_autoptr(Statement) limits = statement_new(rows->store, "runs/limits", error);
    if (limits == NULL || statement_step(limits, error) != STEP_ROW) {
        return false;
    }
    rows->version = version;
    rows->last_id = row_integer(limits, "last_id");
    rows->highest_old_number = row_integer(limits, "highest_number");
    rows->has_raw_ids = row_integer(limits, "raw_id_origins") > 0;
    rows->raw_id_origin = 0;
    g_free(rows->seen);
    rows->seen = g_malloc0((size_t)1 << (SEEN_BITS_LOG2 - 3));
    interner_forget(rows->interner);
    return true;
}

int64_t run_rows_last_id(const RunRows *rows)
{
    return rows->last_id;
}

bool run_rows_flush(RunRows *rows, GError **error)
{
    int count = rows->waiting_count;
    rows->waiting_count = 0;
    if (count == RUN_INSERT_MOST_ROWS) {
        return run_insert_send(&rows->insert_many, rows->waiting, error);
    }
    for (int row = 0; row < count; row++) {
        if (!run_insert_send(&rows->insert_one[TABLE_RUNS], &rows->waiting[row], error)) {
            return false;
        }
    }
    return true;
}

bool run_rows_settle(RunRows *rows, GError **error)
{
    GHashTableIter days;
    g_hash_table_iter_init(&days, rows->changes_by_day);
    for (void *day, *changes; g_hash_table_iter_next(&days, &day, &changes);) {
        statement_bind_integer(rows->count_changes, ":day", GPOINTER_TO_INT(day));
        statement_bind_integer(rows->count_changes, ":changes", GPOINTER_TO_INT(changes));
        if (!statement_run(rows->count_changes, error)) {
            return false;
        }
        g_hash_table_iter_remove(&days);
    }
    return totals_apply(rows->store, rows->totals, error);
}

static void count_change(RunRows *rows, const Job *job, const RunFigures *amounts, int sign)
{
    if (is_known(job->end_time)) {
        totals_sums_add(rows->totals, job, amounts, sign);
        void *day = GINT_TO_POINTER(job->end_time / DAY_S);
        int changes = GPOINTER_TO_INT(g_hash_table_lookup(rows->changes_by_day, day));
        g_hash_table_insert(rows->changes_by_day, day, GINT_TO_POINTER(changes + 1));
    }
}

/* Neighbouring ids get neighbouring bits, which keeps them in the processor's cache. */
static size_t seen_bit(const Job *job)
{
    uint64_t number = (uint64_t)job->number;
    uint64_t bit = is_known(job->task)
                       ? (number * UINT64_C(0x9e3779b97f4a7c15) >> 32) + (uint64_t)job->task
                       : number;
    return bit & (((size_t)1 << SEEN_BITS_LOG2) - 1);
}

static bool may_be_stored(const RunRows *rows, const Job *job)
{
    size_t bit = seen_bit(job);
    return job->number <= rows->highest_old_number || rows->seen[bit / 8] >> bit % 8 & 1;
}

static bool is_waiting(const RunRows *rows, const Job *job)
{
    for (int row = 0; row < rows->waiting_count; row++) {
        if (rows->waiting[row].cells[FIELD_number].number == job->number
            && rows->waiting[row].cells[FIELD_task].number == known_or(job->task, NO_TASK)) {
            return true;
        }
    }
    return false;
}

static void bind_search(Statement *find, const Job *job)
{
    statement_bind_text(find, ":scheduler", text_of(scheduler_name(job->scheduler)));
    statement_bind_integer(find, ":number", job->number);
    statement_bind_integer(find, ":task", known_or(job->task, NO_TASK));
    statement_offer_integer(find, ":most", FEW_RUNS + 1);
    statement_offer_integer(find, ":stamp", run_stamp(job));
    statement_offer_integer(find, ":start_time", job->start_time);
    statement_offer_integer(find, ":end_time", job->end_time);
    statement_offer_text(find, ":cluster", job->cluster);
    statement_offer_text(find, ":pe_task", job->pe_task);
}

bool run_rows_find(RunRows *rows, RunSearch search, const Job *job, GArray *found,
                   GStringChunk *texts, GError **error)
{
    g_array_set_size(found, 0);
    bool by_twins = search == FIND_RAW_ID_TWINS;
    if ((search == FIND_SOME_RUNS && !may_be_stored(rows, job))
        || (by_twins && !rows->has_raw_ids && !(job->flags & JOB_RAW_ID))) {
        return true;
    }
    if ((by_twins || is_waiting(rows, job)) && !run_rows_flush(rows, error)) {
        return false;
    }
    if (!prepare_select(rows, searches[search].table, searches[search].condition,
                        &rows->find[search], error)) {
        return false;
    }
    Statement *find = rows->find[search];
    bind_search(find, job);
    Step step;
    while ((step = statement_step(find, error)) == STEP_ROW) {
        StoredRun run = run_columns_read(find, rows->interner, rows->stem, texts);
        g_array_append_val(found, run);
    }
    return step == STEP_DONE;
}

bool run_rows_read(RunRows *rows, RunTable table, int64_t id, StoredRun *run, GStringChunk *texts,
                   GError **error)
{
    if (!prepare_select(rows, table, "runs/with_id", &rows->read[table], error)) {
        return false;
    }
    statement_bind_integer(rows->read[table], ":id", id);
    if (statement_step(rows->read[table], error) == STEP_FAILED) {
        return false;
    }
    *run = run_columns_read(rows->read[table], rows->interner, rows->stem, texts);
    sqlite3_reset(rows->read[table]);
    return true;
}

static bool note_raw_ids(RunRows *rows, int64_t origin, GError **error)
{
    if (origin == rows->raw_id_origin) {
        return true;
    }
    rows->has_raw_ids = true;
    rows->raw_id_origin = origin;
    g_autoptr(Statement) note = statement_new(rows->store, "runs/note_raw_ids", error);
    if (note == NULL) {
        return false;
    }
    statement_bind_integer(note, ":origin", origin);
    return statement_run(note, error);
}

static bool insert(RunRows *rows, RunTable table, const StoredRun *run, const RunDigest *digest,
                   GError **error)
{
    RunColumns *row = &rows->waiting[rows->waiting_count];
    if (!run_columns_fill(row, run, digest, rows->interner, error)
        || (run->job.flags & JOB_RAW_ID
            && !note_raw_ids(rows, row->cells[RUN_COLUMN_ORIGIN].number, error))) {
        return false;
    }
    if (table == TABLE_PARTS) {
        return run_insert_send(&rows->insert_one[table], row, error);
    }
    /* Straight after the highest id, SQLite gives the next by itself, and saves a search. */
    bool is_new = run->id == 0;
    rows->last_id += is_new;
    if (is_new && !(rows->waiting_count > 0 && rows->last_waiting_is_new)) {
        row->cells[RUN_COLUMN_ID].number = rows->last_id;
    }
    rows->last_waiting_is_new = is_new;
    size_t bit = seen_bit(&run->job);
    rows->seen[bit / 8] |= (uint8_t)(1U << bit % 8);
    count_change(rows, &run->job, &digest->amounts, 1);
    return ++rows->waiting_count < RUN_INSERT_MOST_ROWS || run_rows_flush(rows, error);
}

bool run_rows_insert(RunRows *rows, RunTable table, const StoredRun *run, GError **error)
{
    RunDigest digest;
    run_digest_make(&digest, &run->job, rows->stem);
    return insert(rows, table, run, &digest, error);
}

void run_rows_expect(const RunRows *rows, const RunDigest *digest)
{
    interner_expect(rows->interner, &digest->hashes);
}

bool run_rows_insert_digested(RunRows *rows, const StoredRun *run, const RunDigest *digest,
                              GError **error)
{
    return insert(rows, TABLE_RUNS, run, digest, error);
}

bool run_rows_delete(RunRows *rows, RunTable table, const StoredRun *run, GError **error)
{
    if (table == TABLE_RUNS) {
        RunFigures amounts;
        run_figures_of(&run->job, &amounts);
        count_change(rows, &run->job, &amounts, -1);
    }
    statement_bind_integer(rows->delete[table], ":id", run->id);
    return statement_run(rows->delete[table], error);
}
