/* SQL that a person typed. It may read, and nothing else: even a read-only connection would
 * create files through ATTACH and VACUUM INTO. */
#pragma once

#include "report/table.h"

/* What an analysis could supply. */
typedef struct {
    bool reads_findings;
    bool lacks_table; /* it names one that does not exist yet */
} RawQueryNeeds;

RawQueryNeeds raw_query_needs(Store *store, const char *sql);

/* Runs one statement and writes its rows. */
bool raw_query_write(Store *store, const char *sql, const TableOutput *output, GError **error);
