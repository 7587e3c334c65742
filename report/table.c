#include "report/table.h"

#include "report/spool.h"
#include "report/table_aligned.h"

#include <jansson.h>
#include <math.h>

struct Table {
    TableOutput output;
    GStrv columns;
    size_t column_count;
    size_t cell_count;
    AlignedTable *aligned;
};

static void write_csv_text(FILE *stream, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    /* A spreadsheet would run such a cell as a formula. */
    char first = text[strspn(text, " \t\r\n")];
    bool needs_guard = first != '\0' && strchr("=+-@", first) != NULL;
    const char *quote = needs_guard || strpbrk(text, ",;\"\n") != NULL ? "\"" : "";
    fprintf(stream, "%s%s", quote, needs_guard ? "'" : "");
    for (GStrv line = lines; *line != NULL; line++) {
        g_autofree char *printable = text_printable(text_of(*line));
        g_auto(GStrv) parts = g_strsplit(printable, "\"", -1);
        g_autofree char *doubled = g_strjoinv("\"\"", parts);
        fprintf(stream, "%s%s", line != lines ? "\n" : "", doubled);
    }
    fputs(quote, stream);
}

static void write_json_text(FILE *stream, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_auto_t *string = json_string(valid);
    json_dumpf(string, stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

static void write_cell(Table *table, const Cell *cell)
{
    FILE *stream = table->output.stream;
    bool is_json = table->output.format == TABLE_JSON;
    switch (cell->kind) {
    case CELL_UNKNOWN:
        fputs(is_json ? "null" : "", stream);
        break;
    case CELL_INTEGER:
        fprintf(stream, "%" G_GINT64_FORMAT, cell->integer);
        break;
    case CELL_NUMBER:
        fprintf(stream, "%.15g", cell->number);
        break;
    case CELL_TEXT:
        (is_json ? write_json_text : write_csv_text)(stream, cell->text);
        break;
    }
}

static void add_cell(Table *table, Cell cell)
{
    FILE *stream = table->output.stream;
    size_t column = table->cell_count % table->column_count;
    bool ends_row = column + 1 == table->column_count;
    switch (table->output.format) {
    case TABLE_ALIGNED:
        aligned_table_add(table->aligned, &cell);
        break;
    case TABLE_CSV:
        write_cell(table, &cell);
        fputc(ends_row ? '\n' : ',', stream);
        break;
    case TABLE_JSON:
        if (column == 0) {
            fputs(table->cell_count == 0 ? "\n{" : ",\n{", stream);
        }
        write_json_text(stream, table->columns[column]);
        fputs(": ", stream);
        write_cell(table, &cell);
        fputs(ends_row ? "}" : ", ", stream);
        break;
    }
    table->cell_count++;
}

Table *table_new(const TableOutput *output, const char *const *columns)
{
    Table *table = g_new0(Table, 1);
    table->output = *output;
    table->columns = g_strdupv((GStrv)columns);
    table->column_count = g_strv_length(table->columns);
    switch (output->format) {
    case TABLE_ALIGNED:
        table->aligned = aligned_table_new(table->columns, output->zone);
        break;
    case TABLE_CSV:
        for (size_t i = 0; i < table->column_count; i++) {
            table_add_text(table, columns[i]);
        }
        break;
    case TABLE_JSON:
        fputc('[', output->stream);
        break;
    }
    return table;
}

void table_add_integer(Table *table, int64_t value)
{
    add_cell(table, (Cell){.kind = is_known(value) ? CELL_INTEGER : CELL_UNKNOWN,
                           .integer = value,
                           .number = (double)value});
}

void table_add_number(Table *table, double value)
{
    add_cell(table, (Cell){.kind = isfinite(value) ? CELL_NUMBER : CELL_UNKNOWN, .number = value});
}

void table_add_text(Table *table, const char *value)
{
    add_cell(table, (Cell){.kind = value != NULL ? CELL_TEXT : CELL_UNKNOWN, .text = value});
}

void table_finish(Table *table)
{
    if (table->output.format == TABLE_ALIGNED) {
        aligned_table_finish(table->aligned, table->output.stream);
    } else if (table->output.format == TABLE_JSON) {
        fputs(table->cell_count > 0 ? "\n]\n" : "]\n", table->output.stream);
    }
    g_strfreev(table->columns);
    g_free(table);
}

static void add_column(Table *table, Statement *statement, int column)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        table_add_integer(table, statement_integer(statement, column));
        break;
    case SQLITE_FLOAT:
        table_add_number(table, statement_number(statement, column));
        break;
    default:
        table_add_text(table, statement_string(statement, column));
    }
}

bool table_write_statement(const TableOutput *output, Statement *statement, GError **error)
{
    Step step = statement_step(statement, error);
    int count = sqlite3_column_count(statement);
    if (step == STEP_FAILED || count == 0) {
        return step != STEP_FAILED;
    }
    g_autofree const char **columns = g_new0(const char *, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        columns[i] = sqlite3_column_name(statement, i);
    }
    Spool *spool = spool_new(output->stream);
    Table *table =
        table_new(&(TableOutput){spool_stream(spool), output->format, output->zone}, columns);
    for (; step == STEP_ROW; step = statement_step(statement, error)) {
        for (int i = 0; i < count; i++) {
            add_column(table, statement, i);
        }
    }
    table_finish(table);
    return spool_finish(spool, step == STEP_DONE ? error : NULL) && step == STEP_DONE;
}
