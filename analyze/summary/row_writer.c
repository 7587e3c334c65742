#include "analyze/summary/row_writer.h"

struct RowWriter {
    Statement *insert;
    const RowField *fields;
};

RowWriter *row_writer_new(Store *store, const char *table, const RowField *fields, GError **error)
{
    g_autoptr(GString) columns = g_string_new(fields[0].column);
    g_autoptr(GString) marks = g_string_new("?");
    for (const RowField *field = fields + 1; field->column != NULL; field++) {
        g_string_append_printf(columns, ", %s", field->column);
        g_string_append(marks, ", ?");
    }
    g_autofree char *sql =
        g_strdup_printf("INSERT INTO temp.%s (%s) VALUES (%s)", table, columns->str, marks->str);
    Statement *insert = statement_from_sql(store, text_of(sql), table, error);
    if (insert == NULL) {
        return NULL;
    }
    RowWriter *writer = g_new(RowWriter, 1);
    *writer = (RowWriter){insert, fields};
    return writer;
}

void row_writer_free(RowWriter *writer)
{
    sqlite3_finalize(writer->insert);
    g_free(writer);
}

bool row_writer_add(RowWriter *writer, const void *row, GError **error)
{
    int index = 1;
    for (const RowField *field = writer->fields; field->column != NULL; field++, index++) {
        const void *member = (const char *)row + field->offset;
        switch (field->type) {
        case FIELD_NUMBER:
            sqlite3_bind_double(writer->insert, index, *(const double *)member);
            break;
        case FIELD_INTEGER:
            sqlite3_bind_int64(writer->insert, index, *(const int64_t *)member);
            break;
        case FIELD_FLAG:
            sqlite3_bind_int(writer->insert, index, *(const bool *)member);
            break;
        case FIELD_TEXT:
            sqlite3_bind_text(writer->insert, index, *(const char *const *)member, -1,
                              SQLITE_STATIC);
            break;
        }
    }
    return statement_run(writer->insert, error);
}
