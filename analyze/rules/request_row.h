/* Reads what a job asked for from the first columns of a row. */
#pragma once

#include "analyze/dialect/dialect.h"
#include "core/statement.h"

enum {
    REQUEST_SCHEDULER,
    REQUEST_FLAGS,
    REQUEST_CORES,
    REQUEST_MEM_BYTES,
    REQUEST_WALL_S,
    REQUEST_NODES,
    REQUEST_TASKS,
    REQUEST_GPUS,
    REQUEST_STEM,
    REQUEST_PE,
    REQUEST_RESOURCES,
    REQUEST_MEM_RESOURCE,
    REQUEST_COLUMN_COUNT,
};

/* Texts are borrowed from the row. */
FixRequest request_row_read(Statement *row);
