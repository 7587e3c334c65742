#include "ingest/jobs/run_rows.h"

#include "ingest/jobs/interner.h"
#include "ingest/jobs/run_columns.h"

/* As many as SQLite's 999 parameters allow. */
#define ROWS_PER_INSERT (999 / COLUMN_PE_TASK)
#define SEEN_BITS_LOG2 26

struct RunRows {
    Store *store;
    Interner *interner;
    Statement *insert_many;
    Statement *insert[TABLE_PARTS + 1];
    Statement *delete[TABLE_PARTS + 1];
    Statement *find[FIND_RAW_ID_TWINS + 1];
    Statement *data_version;
    Statement *count_changes;
    GString *stem;

    RunColumns waiting[ROWS_PER_INSERT];
    int waiting_count;
    RunColumns sent[ROWS_PER_INSERT]; /* by the last `insert_many` */
    bool has_sent;
    GHashTable *changes_by_day;

    /* These spare most new jobs a search. They hold as long as `version` does. */
    int64_t version;
    int64_t last_id;
    int64_t highest_old_number;
    uint8_t *seen; /* a bit is set, by a hash of the id, for each run inserted since */
    bool has_raw_ids;
    int64_t raw_id_origin; /* the last one marked so */
};

static void substitute(GString *sql, const char *mark, Text value)
{
    gssize at = strstr(sql->str, mark) - sql->str;
    g_string_erase(sql, at, (gssize)strlen(mark));
    g_string_insert_len(sql, at, value.data, (gssize)value.length);
}

static GString *sql_for(const char *name, RunTable table)
{
    Text text = statement_sql(name);
    GString *sql = g_string_new_len(text.data, (gssize)text.length);
    substitute(sql, "{table}", text_of(table == TABLE_RUNS ? "runs" : "run_parts"));
    return sql;
}

static bool prepare(RunRows *rows, const GString *sql, Statement **statement, GError **error)
{
    *statement = statement_from_sql(rows->store, (Text){sql->str, sql->len}, "runs", error);
    return *statement != NULL;
}

static int column_count(RunTable table)
{
    return table == TABLE_RUNS ? COLUMN_PE_TASK : COLUMN_PE_TASK + 1;
}

static bool prepare_insert(RunRows *rows, RunTable table, int row_count, Statement **statement,
                           GError **error)
{
    g_autoptr(GString) lists = g_string_new(NULL);
    for (int row = 0; row < row_count; row++) {
        g_string_append(lists, row == 0 ? "(?" : ", (?");
        for (int column = 1; column < column_count(table); column++) {
            g_string_append(lists, ", ?");
        }
        g_string_append_c(lists, ')');
    }
    g_autoptr(GString) sql = sql_for("runs/insert", table);
    substitute(sql, "{rows}", text_of(lists->str));
    return prepare(rows, sql, statement, error);
}

static bool prepare_changes(RunRows *rows, RunTable table, GError **error)
{
    g_autoptr(GString) sql = sql_for("runs/delete", table);
    return prepare(rows, sql, &rows->delete[table], error)
           && prepare_insert(rows, table, 1, &rows->insert[table], error);
}

static bool prepare_find(RunRows *rows, RunSearch search, RunTable table, const char *condition,
                         GError **error)
{
    g_autoptr(GString) sql = sql_for("runs/select", table);
    substitute(sql, "{pe_task}", text_of(table == TABLE_RUNS ? "''" : "r.pe_task"));
    substitute(sql, "{condition}", statement_sql(condition));
    return prepare(rows, sql, &rows->find[search], error);
}

RunRows *run_rows_new(Store *store, GError **error)
{
    RunRows *rows = g_new(RunRows, 1);
    *rows = (RunRows){
        .store = store,
        .stem = g_string_new(NULL),
        .changes_by_day = g_hash_table_new(NULL, NULL),
        .version = UNKNOWN,
    };
    if ((rows->interner = interner_new(store, error)) != NULL
        && (rows->data_version = statement_new(store, "runs/data_version", error)) != NULL
        && (rows->count_changes = statement_new(store, "runs/count_changes", error)) != NULL
        && prepare_insert(rows, TABLE_RUNS, ROWS_PER_INSERT, &rows->insert_many, error)
        && prepare_changes(rows, TABLE_RUNS, error) && prepare_changes(rows, TABLE_PARTS, error)
        && prepare_find(rows, FIND_RUNS, TABLE_RUNS, "runs/of_job", error)
        && prepare_find(rows, FIND_PARTS, TABLE_PARTS, "runs/of_job", error)
        && prepare_find(rows, FIND_PE_TASK, TABLE_PARTS, "runs/of_pe_task", error)
        && prepare_find(rows, FIND_RAW_ID_TWINS, TABLE_RUNS, "runs/raw_id_twins", error)) {
        return rows;
    }
    run_rows_free(rows);
    return NULL;
}

void run_rows_free(RunRows *rows)
{
    for (RunTable table = 0; table <= TABLE_PARTS; table++) {
        sqlite3_finalize(rows->insert[table]);
        sqlite3_finalize(rows->delete[table]);
    }
    for (RunSearch search = 0; search <= FIND_RAW_ID_TWINS; search++) {
        sqlite3_finalize(rows->find[search]);
    }
    sqlite3_finalize(rows->insert_many);
    sqlite3_finalize(rows->data_version);
    sqlite3_finalize(rows->count_changes);
    g_clear_pointer(&rows->interner, interner_free);
    g_string_free(rows->stem, true);
    g_hash_table_unref(rows->changes_by_day);
    g_free(rows->seen);
    g_free(rows);
}

void run_rows_forget(RunRows *rows)
{
    rows->version = UNKNOWN;
    rows->waiting_count = 0;
    g_hash_table_remove_all(rows->changes_by_day);
}

bool run_rows_begin(RunRows *rows, GError **error)
{
    if (statement_step(rows->data_version, error) != STEP_ROW) {
        return false;
    }
    int64_t version = statement_integer(rows->data_version, 0);
    sqlite3_reset(rows->data_version);
    if (version == rows->version) {
        return true;
    }
    g_autoptr(Statement) limits = statement_new(rows->store, "runs/limits", error);
    if (limits == NULL || statement_step(limits, error) != STEP_ROW) {
        return false;
    }
    rows->version = version;
    rows->last_id = statement_integer(limits, 0);
    rows->highest_old_number = statement_integer(limits, 1);
    rows->has_raw_ids = statement_integer(limits, 2) > 0;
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

static bool send_row(RunRows *rows, RunTable table, const RunColumns *row, GError **error)
{
    run_columns_bind(row, NULL, rows->insert[table], 1, table == TABLE_PARTS);
    return statement_run(rows->insert[table], error);
}

/* Half of the columns hardly ever differ from those sent before, and keep their bindings. */
static bool send_many(RunRows *rows, GError **error)
{
    for (int row = 0; row < ROWS_PER_INSERT; row++) {
        run_columns_bind(&rows->waiting[row], rows->has_sent ? &rows->sent[row] : NULL,
                         rows->insert_many, row * column_count(TABLE_RUNS) + 1, false);
    }
    memcpy(rows->sent, rows->waiting, sizeof rows->sent);
    rows->has_sent = true;
    return statement_run(rows->insert_many, error);
}

static bool send_waiting(RunRows *rows, GError **error)
{
    int count = rows->waiting_count;
    rows->waiting_count = 0;
    if (count == ROWS_PER_INSERT) {
        return send_many(rows, error);
    }
    for (int row = 0; row < count; row++) {
        if (!send_row(rows, TABLE_RUNS, &rows->waiting[row], error)) {
            return false;
        }
    }
    return true;
}

bool run_rows_flush(RunRows *rows, GError **error)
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
    return send_waiting(rows, error);
}

static void count_change(RunRows *rows, const Job *job)
{
    if (is_known(job->end_time)) {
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
        if (rows->waiting[row].numbers[COLUMN_NUMBER] == job->number
            && rows->waiting[row].numbers[COLUMN_TASK] == known_or(job->task, NO_TASK)) {
            return true;
        }
    }
    return false;
}

bool run_rows_find(RunRows *rows, RunSearch search, const Job *job, GArray *found,
                   GStringChunk *texts, GError **error)
{
    g_array_set_size(found, 0);
    bool by_twins = search == FIND_RAW_ID_TWINS;
    if ((search == FIND_RUNS && !may_be_stored(rows, job))
        || (by_twins && !rows->has_raw_ids && !(job->flags & JOB_RAW_ID))) {
        return true;
    }
    if ((by_twins || is_waiting(rows, job)) && !send_waiting(rows, error)) {
        return false;
    }
    Statement *find = rows->find[search];
    sqlite3_bind_int64(find, 1, job->number);
    sqlite3_bind_int64(find, 2, known_or(job->task, NO_TASK));
    bind_text_at(find, 3, text_of(scheduler_name(job->scheduler)));
    if (search == FIND_PE_TASK) {
        sqlite3_bind_text(find, 4, job->pe_task.length > 0 ? job->pe_task.data : "",
                          (int)job->pe_task.length, SQLITE_STATIC);
    } else if (by_twins) {
        bind_integer_at(find, 5, job->end_time);
        bind_integer_at(find, 6, job->start_time);
    }
    Step step;
    while ((step = statement_step(find, error)) == STEP_ROW) {
        Run run = run_columns_read(find, job->scheduler, rows->interner, rows->stem, texts);
        g_array_append_val(found, run);
    }
    return step == STEP_DONE;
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

bool run_rows_insert(RunRows *rows, RunTable table, const Run *run, GError **error)
{
    RunColumns *row = &rows->waiting[rows->waiting_count];
    if (!run_columns_fill(row, run, rows->interner, rows->stem, error)
        || (run->job.flags & JOB_RAW_ID
            && !note_raw_ids(rows, row->numbers[COLUMN_ORIGIN], error))) {
        return false;
    }
    if (table == TABLE_PARTS) {
        return send_row(rows, table, row, error);
    }
    row->numbers[COLUMN_ID] = run->id != 0 ? run->id : ++rows->last_id;
    size_t bit = seen_bit(&run->job);
    rows->seen[bit / 8] |= (uint8_t)(1U << bit % 8);
    count_change(rows, &run->job);
    return ++rows->waiting_count < ROWS_PER_INSERT || send_waiting(rows, error);
}

bool run_rows_delete(RunRows *rows, RunTable table, const Run *run, GError **error)
{
    if (table == TABLE_RUNS) {
        count_change(rows, &run->job);
    }
    sqlite3_bind_int64(rows->delete[table], 1, run->id);
    return statement_run(rows->delete[table], error);
}
