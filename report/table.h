/* Rows for a terminal, a spreadsheet or a script.
 *
 * The aligned form takes its units from the ends of column names: _bytes, _s, _pct and _time (also
 * period_start and period_end). CSV and JSON keep plain numbers, and are written row by row. */
#pragma once

#include "core/statement.h"

#include <stdio.h>

typedef enum {
    TABLE_ALIGNED,
    TABLE_CSV,
    TABLE_JSON, /* one array of objects */
} TableFormat;

typedef struct {
    FILE *stream;
    TableFormat format;
    GTimeZone *zone;
} TableOutput;

typedef struct Table Table;

/* `columns` ends with NULL, and is copied. */
Table *table_new(const TableOutput *output, const char *const *columns);

/* Cells fill the rows from left to right. UNKNOWN, NAN and NULL are unknown. */
void table_add_integer(Table *table, int64_t value);
void table_add_number(Table *table, double value);
void table_add_text(Table *table, const char *value);

/* Writes what is left, and frees the table. */
void table_finish(Table *table);

/* Writes all the rows of a statement, which ends without waiting for a slow reader. */
bool table_write_statement(const TableOutput *output, Statement *statement, GError **error);
