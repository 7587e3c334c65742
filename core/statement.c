#include "core/statement.h"

#include "core/resource.h"

#define NAME_MARK "-- name: "

Text statement_sql(const char *name)
{
    Text label = text_of(name);
    Text file = text_cut(&label, '/');
    g_autofree char *path = g_strdup_printf("sql/statements/%.*s.sql", TEXT_ARGS(file));
    g_autofree char *mark = g_strdup_printf(NAME_MARK "%.*s\n", TEXT_ARGS(label));
    const char *text = resource_text(path);
    const char *start = text != NULL ? strstr(text, mark) : NULL;
    if (start == NULL) {
        g_error("there is no statement named %s", name);
    }
    start += strlen(mark);
    const char *end = strstr(start, NAME_MARK);
    return end != NULL ? (Text){start, (size_t)(end - start)} : text_of(start);
}

static bool fail_in(Store *store, const char *origin, GError **error)
{
    sqlite_failure(store_connection(store), error);
    /* Only a fault in the SQL needs its name; a full disk does not. */
    if (sqlite3_errcode(store_connection(store)) == SQLITE_ERROR) {
        g_prefix_error(error, "%s: ", origin);
    }
    return false;
}

Statement *statement_new(Store *store, const char *name, GError **error)
{
    return statement_from_sql(store, statement_sql(name), name, error);
}

Statement *statement_from_sql(Store *store, Text sql, const char *origin, GError **error)
{
    Statement *statement = NULL;
    if (sqlite3_prepare_v2(store_connection(store), sql.data, (int)sql.length, &statement, NULL)
        != SQLITE_OK) {
        fail_in(store, origin, error);
    } else if (statement == NULL) {
        failure(error, "%s: there is no SQL statement", origin);
    }
    return statement;
}

bool store_run(Store *store, const char *name, GError **error)
{
    return store_run_with(store, name, "", UNKNOWN, error);
}

bool store_run_with(Store *store, const char *name, const char *parameter, int64_t value,
                    GError **error)
{
    Text sql = statement_sql(name);
    for (const char *rest = sql.data, *end = sql.data + sql.length; rest < end;) {
        g_autoptr(Statement) statement = NULL;
        if (sqlite3_prepare_v2(store_connection(store), rest, (int)(end - rest), &statement, &rest)
            != SQLITE_OK) {
            return fail_in(store, name, error);
        }
        if (statement == NULL) {
            continue;
        }
        statement_offer_integer(statement, parameter, value);
        if (!statement_run(statement, error)) {
            return false;
        }
    }
    return true;
}

bool store_read_integer(Store *store, const char *name, int64_t *value, GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, name, error);
    Step step = statement != NULL ? statement_step(statement, error) : STEP_FAILED;
    *value = step == STEP_ROW ? statement_integer(statement, 0) : UNKNOWN;
    return step != STEP_FAILED;
}

static int parameter_index(Statement *statement, const char *parameter)
{
    int index = sqlite3_bind_parameter_index(statement, parameter);
    if (index == 0) {
        g_error("there is no parameter %s in: %s", parameter, sqlite3_sql(statement));
    }
    return index;
}

void statement_bind_integer(Statement *statement, const char *parameter, int64_t value)
{
    int index = parameter_index(statement, parameter);
    if (is_known(value)) {
        sqlite3_bind_int64(statement, index, value);
    } else {
        sqlite3_bind_null(statement, index);
    }
}

void statement_bind_number(Statement *statement, const char *parameter, double value)
{
    sqlite3_bind_double(statement, parameter_index(statement, parameter), value);
}

void statement_bind_text(Statement *statement, const char *parameter, Text value)
{
    sqlite3_bind_text(statement, parameter_index(statement, parameter),
                      value.length > 0 ? value.data : NULL, (int)value.length, SQLITE_TRANSIENT);
}

void statement_offer_integer(Statement *statement, const char *parameter, int64_t value)
{
    if (sqlite3_bind_parameter_index(statement, parameter) != 0) {
        statement_bind_integer(statement, parameter, value);
    }
}

void statement_offer_number(Statement *statement, const char *parameter, double value)
{
    if (sqlite3_bind_parameter_index(statement, parameter) != 0) {
        statement_bind_number(statement, parameter, value);
    }
}

void statement_offer_text(Statement *statement, const char *parameter, Text value)
{
    if (sqlite3_bind_parameter_index(statement, parameter) != 0) {
        statement_bind_text(statement, parameter, value);
    }
}

Step statement_step(Statement *statement, GError **error)
{
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        return STEP_ROW;
    }
    if (result != SQLITE_DONE) {
        sqlite_failure(sqlite3_db_handle(statement), error);
    }
    sqlite3_reset(statement);
    return result == SQLITE_DONE ? STEP_DONE : STEP_FAILED;
}

bool statement_run(Statement *statement, GError **error)
{
    Step step = STEP_ROW;
    while (step == STEP_ROW) {
        step = statement_step(statement, error);
    }
    return step == STEP_DONE;
}

bool statement_visit(Statement *statement, RowVisit visit, void *state, GError **error)
{
    RowVisitor visitor = {visit, state, NULL};
    int parameter = parameter_index(statement, ":visitor");
    sql_visit_bind(statement, parameter, &visitor);
    bool visited = statement_run(statement, error);
    sql_visit_bind(statement, parameter, NULL);
    if (visitor.error != NULL) {
        g_clear_error(error);
        g_propagate_error(error, visitor.error);
    }
    return visited;
}

int statement_column(Statement *statement, const char *name)
{
    int count = sqlite3_column_count(statement);
    for (int column = 0; column < count; column++) {
        if (strcmp(sqlite3_column_name(statement, column), name) == 0) {
            return column;
        }
    }
    g_error("there is no column %s in: %s", name, sqlite3_sql(statement));
}

int64_t statement_integer(Statement *statement, int column)
{
    return value_integer(sqlite3_column_value(statement, column));
}

double statement_number(Statement *statement, int column)
{
    return value_number(sqlite3_column_value(statement, column));
}

const char *statement_string(Statement *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}

Text statement_text(Statement *statement, int column)
{
    const char *data = statement_string(statement, column);
    return (Text){data, (size_t)sqlite3_column_bytes(statement, column)};
}

int64_t row_integer(Statement *row, const char *column)
{
    return statement_integer(row, statement_column(row, column));
}

double row_number(Statement *row, const char *column)
{
    return statement_number(row, statement_column(row, column));
}

const char *row_string(Statement *row, const char *column)
{
    return statement_string(row, statement_column(row, column));
}

Text row_text(Statement *row, const char *column)
{
    return statement_text(row, statement_column(row, column));
}
