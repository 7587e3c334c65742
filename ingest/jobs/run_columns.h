/* Turns a Run into the columns of its row, and back. */
#pragma once

#include "ingest/jobs/interner.h"
#include "ingest/jobs/run.h"

#define NO_TASK (-1)

/* In the order of the table `run_parts`; `runs` lacks the last. */
typedef enum {
    COLUMN_ID,
    COLUMN_NUMBER,
    COLUMN_TASK,
    COLUMN_ORIGIN,
    COLUMN_STAMP,
    COLUMN_WORKLOAD,
    COLUMN_CONTEXT,
    COLUMN_STATE,
    COLUMN_FLAGS,
    COLUMN_EXIT_CODE,
    COLUMN_SUBMIT_TIME,
    COLUMN_HELD,
    COLUMN_START_TIME,
    COLUMN_END_TIME,
    COLUMN_WALL,
    COLUMN_CPU,
    COLUMN_LOST_WALL,
    COLUMN_CORES,
    COLUMN_NODES,
    COLUMN_TASKS,
    COLUMN_MEM_PEAK,
    COLUMN_PEAK_BASIS,
    COLUMN_IO,
    COLUMN_GPU_USE,
    COLUMN_HOSTS,
    COLUMN_WORKDIR,
    COLUMN_OUTPUT_DIR,
    COLUMN_LOG_DIR,
    COLUMN_NAME,
    COLUMN_WORKDIR_REST,
    COLUMN_PROVENANCE,
    COLUMN_PE_TASK,
} RunColumn;

typedef struct {
    int64_t numbers[COLUMN_PE_TASK];
    Text name; /* unless it is held as a number; borrowed, as are the next two */
    Text workdir_rest;
    Text pe_task;
} RunColumns;

/* `stem` is room to work in. */
bool run_columns_fill(RunColumns *columns, const Run *run, Interner *interner, GString *stem,
                      GError **error);

/* `bound`, unless NULL, holds the numbers that these positions were last bound to. */
void run_columns_bind(const RunColumns *columns, const RunColumns *bound, Statement *insert,
                      int first_position, bool with_pe_task);

/* Reads the current row of "runs/select". The run's texts are kept in `texts`. */
Run run_columns_read(Statement *row, Scheduler scheduler, Interner *interner, GString *stem,
                     GStringChunk *texts);
