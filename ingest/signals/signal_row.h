/* A record of named values, and the writer of every signal that is stored a row at a time. */
#pragma once

#include "ingest/fact_writer.h"

typedef enum {
    ROW_NFS_USER_LOAD,
    ROW_PROCESS_NAME,
    ROW_PROCESS_SAMPLE,
    ROW_SCHEDULER_REQUESTS,
    ROW_MODULE_LOAD,
    ROW_LUSTRE_TARGET,
    ROW_LUSTRE_LISTING,
    ROW_LUSTRE_SAMPLE,
    ROW_KINDS,
} RowKind;

/* A text if `text.data` is set, else a number. */
typedef struct {
    const char *name; /* a parameter of sql/statements/signals_load.sql */
    Text text;
    int64_t number;
} RowValue;

typedef struct SignalRow {
    RowKind kind;
    const RowValue *values;       /* ended by a NULL name */
    const struct SignalRow *next; /* another row of the same record, or NULL */
} SignalRow;

extern const FactWriter signal_row_writer;
