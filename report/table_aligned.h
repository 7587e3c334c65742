/* The form of a table that people read: aligned columns and human units. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    CELL_UNKNOWN,
    CELL_INTEGER,
    CELL_NUMBER,
    CELL_TEXT,
} CellKind;

typedef struct {
    CellKind kind;
    int64_t integer;
    double number; /* set for an integer too */
    const char *text;
} Cell;

typedef struct AlignedTable AlignedTable;

/* `names` must outlive the table. */
AlignedTable *aligned_table_new(GStrv names, GTimeZone *zone);
void aligned_table_add(AlignedTable *table, const Cell *cell);

/* Writes the table and frees it. */
void aligned_table_finish(AlignedTable *table, FILE *stream);
