#include "core/values.h"

#include <math.h>

json_t *values_text(const char *text)
{
    if (text == NULL) {
        return json_null();
    }
    g_autofree char *printable = text_printable(text_of(text));
    return json_string_nocheck(printable);
}

json_t *values_lines(const char *text)
{
    if (text == NULL) {
        return json_null();
    }
    g_autoptr(GString) lines = g_string_new("");
    while (*text != '\0') {
        size_t length = strcspn(text, "\n\t");
        g_autofree char *printable = text_printable((Text){text, length});
        g_string_append(lines, printable);
        text += length;
        if (*text != '\0') {
            g_string_append_c(lines, *text++);
        }
    }
    return json_string_nocheck(lines->str);
}

static json_t *column_value(Statement *statement, int column, const char *name)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER) {
        return json_integer(statement_integer(statement, column));
    }
    if (type == SQLITE_FLOAT) {
        double number = statement_number(statement, column);
        return isfinite(number) ? json_real(number) : json_null();
    }
    const char *text = statement_string(statement, column);
    return g_str_has_suffix(name, "_lines") ? values_lines(text) : values_text(text);
}

json_t *values_of_row(Statement *statement)
{
    json_t *row = json_object();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        json_object_set_new_nocheck(row, name, column_value(statement, i, name));
    }
    return row;
}

json_t *values_of_rows(Statement *statement, GError **error)
{
    json_auto_t *rows = json_array();
    Step step = statement_step(statement, error);
    for (; step == STEP_ROW; step = statement_step(statement, error)) {
        json_array_append_new(rows, values_of_row(statement));
    }
    return step == STEP_DONE ? json_incref(rows) : NULL;
}

bool values_add_rows(json_t *object, const char *key, Store *store, const char *statement_name,
                     GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, statement_name, error);
    json_t *rows = statement != NULL ? values_of_rows(statement, error) : NULL;
    return rows != NULL && json_object_set_new(object, key, rows) == 0;
}

const char *values_string(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

double values_number(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}
