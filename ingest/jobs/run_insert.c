#include "ingest/jobs/run_insert.h"

#include "core/statement_fill.h"

/* What the table gives a column that is left out. */
static int64_t default_of(const RunInsert *insert, int column)
{
    bool is_0 = column == FIELD_cause || column == FIELD_gpu_use_basis
                || (column == RUN_COLUMN_PROVENANCE && !insert->is_part);
    return is_0 ? 0 : UNKNOWN;
}

/* Moves the columns that have their first value to those named. True if there were any. */
static bool name_new_columns(RunInsert *insert, const RunColumns *rows)
{
    int named_before = insert->named_count;
    for (int i = insert->left_out_count; i-- > 0;) {
        int column = insert->left_out[i];
        int row = 0;
        while (row < insert->row_count
               && rows[row].cells[column].number == default_of(insert, column)) {
            row++;
        }
        if (row < insert->row_count) {
            insert->named[insert->named_count++] = column;
            insert->left_out[i] = insert->left_out[--insert->left_out_count];
        }
    }
    return insert->named_count > named_before;
}

static bool prepare(RunInsert *insert, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (int i = 0; i < insert->named_count; i++) {
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "",
                               run_column_name(insert->named[i], insert->is_part));
        g_string_append(marks, i > 0 ? ", ?" : "?");
    }
    g_autoptr(GString) lists = g_string_new(NULL);
    for (int row = 0; row < insert->row_count; row++) {
        g_string_append_printf(lists, "%s(%s)", row > 0 ? ", " : "", marks->str);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(insert->bound); i++) {
        insert->bound[i] = (RunCell){UNKNOWN, NULL};
    }
    run_insert_clear(insert);
    insert->statement = statement_filled(insert->store, "runs/insert", error, "{table}",
                                         insert->is_part ? "run_parts" : "runs", "{columns}",
                                         names->str, "{rows}", lists->str, NULL);
    return insert->statement != NULL;
}

bool run_insert_send(RunInsert *insert, const RunColumns *rows, GError **error)
{
    for (int column = 0; insert->named_count == 0 && column < RUN_COLUMN_COUNT; column++) {
        if (run_column_name(column, insert->is_part) != NULL) {
            insert->left_out[insert->left_out_count++] = column;
        }
    }
    if ((name_new_columns(insert, rows) || insert->statement == NULL) && !prepare(insert, error)) {
        return false;
    }
    /* Half of the numbers are those that were sent last time, and keep their bindings. */
    int position = 0;
    for (const RunColumns *row = rows; row < rows + insert->row_count; row++) {
        for (int i = 0; i < insert->named_count; i++) {
            RunCell cell = row->cells[insert->named[i]];
            RunCell *bound = &insert->bound[position++];
            if (cell.number != bound->number || cell.bytes != NULL || bound->bytes != NULL) {
                run_columns_bind(row, insert->named[i], insert->statement, position);
                *bound = cell;
            }
        }
    }
    return statement_run(insert->statement, error);
}

void run_insert_clear(RunInsert *insert)
{
    g_clear_pointer(&insert->statement, sqlite3_finalize);
}
