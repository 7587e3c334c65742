/* Rows as values for templates, which give numbers their units (core/template.h). */
#pragma once

#include "core/statement.h"

#include <jansson.h>

/* Users' text as a value: as text_printable leaves it, on one line. NULL gives null. */
json_t *values_text(const char *text);

/* The same, but line ends and tabs are kept: for lines to paste. */
json_t *values_lines(const char *text);

/* The current row, as an object keyed by column names. Text goes through `values_text`, or through
 * `values_lines` in a column whose name ends in _lines. */
json_t *values_of_row(Statement *statement);

/* Steps to the end, and gives the list of rows; NULL on failure. */
json_t *values_of_rows(Statement *statement, GError **error);

/* Sets `key` of `object` to the rows of a named statement that takes no parameters. */
bool values_add_rows(json_t *object, const char *key, Store *store, const char *statement_name,
                     GError **error);

/* A string of an object; NULL if it is null or absent. */
const char *values_string(const json_t *object, const char *name);

/* A number of an object; NAN if it is null or absent. */
double values_number(const json_t *object, const char *name);
