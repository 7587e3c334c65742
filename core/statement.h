/* Named SQL. "mail/forget" is what follows the line "-- name: forget" in sql/statements/mail.sql,
 * up to the next such line. */
#pragma once

#include "core/sql_visit.h"
#include "core/store.h"
#include "core/text.h"
#include "core/units.h"

#include <math.h>

typedef sqlite3_stmt Statement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, sqlite3_finalize)

typedef enum {
    STEP_ROW,
    STEP_DONE,
    STEP_FAILED,
} Step;

/* An unknown name is a bug, and aborts. */
Text statement_sql(const char *name);

Statement *statement_new(Store *store, const char *name, GError **error);

/* For SQL from elsewhere, such as a rule's file. `origin` names it in an error. */
Statement *statement_from_sql(Store *store, Text sql, const char *origin, GError **error);

/* Runs every statement under a name. They take no parameters. */
bool store_run(Store *store, const char *name, GError **error);

/* The same for statements that share one integer parameter. */
bool store_run_with(Store *store, const char *name, const char *parameter, int64_t value,
                    GError **error);

/* The first column of the first row; UNKNOWN if there is none. */
bool store_read_integer(Store *store, const char *name, int64_t *value, GError **error);

/* These bind a parameter such as ":user". One that the statement does not take is a bug, and
 * aborts. UNKNOWN, NAN and an empty text are NULL. Text is copied. */
void statement_bind_integer(Statement *statement, const char *parameter, int64_t value);
void statement_bind_number(Statement *statement, const char *parameter, double value);
void statement_bind_text(Statement *statement, const char *parameter, Text value);

/* The same, if the statement takes it: for one set of values that serves several statements. */
void statement_offer_integer(Statement *statement, const char *parameter, int64_t value);
void statement_offer_number(Statement *statement, const char *parameter, double value);
void statement_offer_text(Statement *statement, const char *parameter, Text value);

/* After STEP_DONE or STEP_FAILED the statement is reset, with its parameters kept. */
Step statement_step(Statement *statement, GError **error);

/* Steps to the end. */
bool statement_run(Statement *statement, GError **error);

/* The same for one that hands each row to `visit` from its WHERE clause, which over a million runs
 * costs far less than rows of results: "SELECT 1 FROM runs WHERE visit(:visitor, id, workload)". */
bool statement_visit(Statement *statement, RowVisit visit, void *state, GError **error);

/* NULL is UNKNOWN or NAN. Only a 0 can be NULL, which spares most values a second call. */
static inline int64_t value_integer(sqlite3_value *value)
{
    int64_t number = sqlite3_value_int64(value);
    return number != 0 || sqlite3_value_type(value) != SQLITE_NULL ? number : UNKNOWN;
}

static inline double value_number(sqlite3_value *value)
{
    double number = sqlite3_value_double(value);
    return number != 0 || sqlite3_value_type(value) != SQLITE_NULL ? number : NAN;
}

/* Columns of the current row, by name. NULL is UNKNOWN, NAN, NULL or empty. Text lasts until the
 * next step. A name that the statement does not give is a bug, and aborts. */
int64_t row_integer(Statement *row, const char *column);
double row_number(Statement *row, const char *column);
const char *row_string(Statement *row, const char *column);
Text row_text(Statement *row, const char *column);

/* The same for a loop over many rows, which looks each name up once. */
int statement_column(Statement *statement, const char *name);
int64_t statement_integer(Statement *statement, int column);
double statement_number(Statement *statement, int column);
const char *statement_string(Statement *statement, int column);
Text statement_text(Statement *statement, int column);
