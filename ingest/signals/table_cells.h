/* The cells of a small table as scripts and spreadsheets write it. */
#pragma once

#include "core/text.h"
#include "core/zone.h"

#define CELL_LIMIT 32

typedef struct {
    Text cells[CELL_LIMIT]; /* trimmed, and without their quotes */
    int count;              /* up to the last that is not empty */
    int written;            /* with the empty ones after it */
    char delimiter;
} TableCells;

/* Splits at tabs, else at whichever of comma, semicolon and bar comes first, else at spaces. */
TableCells cells_split(Text line);

/* Unix seconds, or ISO 8601 to the minute or finer: in `zone` unless it has an offset. */
bool cell_time(Text cell, GTimeZone *zone, int64_t *time);

/* A count such as 1200, 1200.0 or 1.2E+03, or 1,200 where a comma cannot be the decimal mark.
 * An empty cell, "-", "NA", "N/A", "NaN" and "NULL" are UNKNOWN. */
bool cell_count(Text cell, char delimiter, int64_t *count);
