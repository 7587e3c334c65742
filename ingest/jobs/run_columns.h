/* Turns a StoredRun into the columns of its row, and back. */
#pragma once

#include "ingest/jobs/digest.h"
#include "ingest/jobs/run.h"

#define NO_TASK (-1)

/* A column is known by its field's id, or by one of these. */
enum {
    RUN_COLUMN_ID = JOB_FIELD_COUNT,
    RUN_COLUMN_ORIGIN,
    RUN_COLUMN_STAMP,
    RUN_COLUMN_WORKLOAD,
    RUN_COLUMN_CONTEXT,
    RUN_COLUMN_WORKDIR_REST,
    RUN_COLUMN_PROVENANCE,
    RUN_COLUMN_READERS_VERSION,
    RUN_COLUMN_COUNT,
};

/* A number, NULL (the number is UNKNOWN), or borrowed bytes (the number is their length). */
typedef struct {
    int64_t number;
    const char *bytes;
} RunCell;

typedef struct {
    RunCell cells[RUN_COLUMN_COUNT];
    uint8_t provenance[JOB_FIELD_COUNT];
} RunColumns;

/* NULL for a field that is stored in another table. */
const char *run_column_name(int column, bool is_part);

bool run_columns_fill(RunColumns *columns, const StoredRun *run, const RunDigest *digest,
                      Interner *interner, GError **error);

void run_columns_bind(const RunColumns *columns, int column, Statement *insert, int position);

/* What "runs/select" must give for run_columns_read. Free with g_free. */
char *run_columns_to_select(bool is_part);

/* Reads the current row. The run's texts are kept in `texts`. */
StoredRun run_columns_read(Statement *row, Interner *interner, GString *stem, GStringChunk *texts);
