/* The columns that sacct can print, from Slurm 17.11 to 25.11. */
#pragma once

#include "core/text.h"

/* Those that jobaudit reads. */
typedef enum {
    COLUMN_UNUSED,
    COLUMN_JOB_ID,
    COLUMN_JOB_ID_RAW,
    COLUMN_CLUSTER,
    COLUMN_USER,
    COLUMN_UID,
    COLUMN_GROUP,
    COLUMN_ACCOUNT,
    COLUMN_PARTITION,
    COLUMN_QOS,
    COLUMN_JOB_NAME,
    COLUMN_NODE_LIST,
    COLUMN_WORK_DIR,
    COLUMN_SUBMIT_LINE,
    COLUMN_COMMENT,
    COLUMN_ADMIN_COMMENT,
    COLUMN_STDOUT,
    COLUMN_STDERR,
    COLUMN_STATE,
    COLUMN_EXIT_CODE,
    COLUMN_DERIVED_EXIT_CODE,
    COLUMN_REASON,
    COLUMN_FAILED_NODE,
    COLUMN_SUBMIT,
    COLUMN_ELIGIBLE,
    COLUMN_START,
    COLUMN_END,
    COLUMN_ELAPSED,
    COLUMN_ELAPSED_RAW,
    COLUMN_SUSPENDED,
    COLUMN_TIMELIMIT,
    COLUMN_TIMELIMIT_RAW,
    COLUMN_NODES,
    COLUMN_REQ_NODES,
    COLUMN_TASKS,
    COLUMN_REQ_CPUS,
    COLUMN_ALLOC_CPUS,
    COLUMN_REQ_MEM,
    COLUMN_REQ_TRES,
    COLUMN_ALLOC_TRES,
    COLUMN_REQ_GRES,
    COLUMN_ALLOC_GRES,
    COLUMN_TOTAL_CPU,
    COLUMN_USER_CPU,
    COLUMN_SYSTEM_CPU,
    COLUMN_MAX_RSS,
    COLUMN_AVE_RSS,
    COLUMN_MAX_DISK_READ,
    COLUMN_MAX_DISK_WRITE,
    COLUMN_AVE_DISK_READ,
    COLUMN_AVE_DISK_WRITE,
    COLUMN_USAGE_IN_TOTAL,
    COLUMN_USAGE_IN_AVE,
    COLUMN_USAGE_IN_MAX,
    COLUMN_USAGE_OUT_TOTAL,
    COLUMN_COUNT,
} SacctColumn;

/* What a column's values look like. From KIND_TEXT on they are typed by users, and may hold the
 * delimiter and newlines. */
typedef enum {
    KIND_OTHER, /* of a release that we do not know */
    KIND_EMPTY, /* what follows the closing delimiter of -p */
    KIND_WORD,
    KIND_ID,
    KIND_STATE,
    KIND_EXIT_CODE,
    KIND_DATE,
    KIND_DURATION,
    KIND_COUNT,
    KIND_SIZE,
    KIND_LIST, /* words with commas */
    KIND_HOSTS,
    KIND_TRES,
    KIND_TEXT,
    KIND_PATH,
    KIND_COMMAND,
} ColumnKind;

typedef struct {
    const char *name;
    ColumnKind kind;
    SacctColumn column;
} ColumnType;

/* Ignores case and spaces. NULL if sacct has no such column. */
const ColumnType *column_type_find(Text name);

static inline bool kind_is_free_text(ColumnKind kind)
{
    return kind >= KIND_TEXT;
}

/* Whether a column of this kind could hold `value`. */
bool kind_accepts(ColumnKind kind, Text value);

/* "a size", for messages. */
const char *kind_description(ColumnKind kind);
