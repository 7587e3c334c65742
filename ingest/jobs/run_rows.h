/* StoredRuns as rows of the tables `runs` and `run_parts`. Inserts are gathered and sent many at a
 * time; searches see them all the same. The caller owns the transaction. */
#pragma once

#include "core/store.h"
#include "ingest/jobs/digest.h"
#include "ingest/jobs/run.h"

typedef struct RunRows RunRows;

typedef enum {
    TABLE_RUNS,
    TABLE_PARTS,
} RunTable;

/* An id with more runs than this is a job that repeats, as under scrontab. */
#define FEW_RUNS 8

/* All search among the rows of the job's scheduler, and all but the last under its id. */
typedef enum {
    FIND_RUNS,
    FIND_SOME_RUNS,    /* all if they are few, else FEW_RUNS + 1 */
    FIND_TELLING_RUNS, /* those with its stamp, and the last of each cluster */
    FIND_PARTS,
    FIND_SAME_PART,    /* of its cluster, with its stamp and `pe_task` */
    FIND_RAW_ID_TWINS, /* runs with its start and end that may be it under the other kind of id */
} RunSearch;

/* Totals are kept by the days of `zone`. */
RunRows *run_rows_new(Store *store, GTimeZone *zone, GError **error);
void run_rows_free(RunRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunRows, run_rows_free)

/* Call before each stretch of work in a transaction, and `run_rows_flush` after it. */
bool run_rows_begin(RunRows *rows, GError **error);
bool run_rows_flush(RunRows *rows, GError **error);

/* Stores what is kept count of for each day. Call it after a flush and before a commit. */
bool run_rows_settle(RunRows *rows, GError **error);

/* Drops all that is remembered of the database, as a rollback requires. */
void run_rows_forget(RunRows *rows);

/* Rows of `runs` that are inserted from now on have higher ids than this. */
int64_t run_rows_last_id(const RunRows *rows);

/* Replaces the content of `found` by StoredRuns whose texts are kept in `texts`. */
bool run_rows_find(RunRows *rows, RunSearch search, const Job *job, GArray *found,
                   GStringChunk *texts, GError **error);

/* The row must be there, and flushed. */
bool run_rows_read(RunRows *rows, RunTable table, int64_t id, StoredRun *run, GStringChunk *texts,
                   GError **error);

/* The run keeps its id if it has one. Its texts must last until the next flush. */
bool run_rows_insert(RunRows *rows, RunTable table, const StoredRun *run, GError **error);

/* The same into `runs`, with a digest that was made of this very run. */
bool run_rows_insert_digested(RunRows *rows, const StoredRun *run, const RunDigest *digest,
                              GError **error);

/* Says which run comes next, so that what it needs is in the processor's cache by then. */
void run_rows_expect(const RunRows *rows, const RunDigest *digest);

bool run_rows_delete(RunRows *rows, RunTable table, const StoredRun *run, GError **error);
