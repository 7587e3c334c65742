/* Keeps the records of one job id on one cluster: merges those of one run, and makes runs afresh
 * from `run_parts` where records belong together only in the light of others. */
#pragma once

#include "ingest/jobs/run_rows.h"

typedef enum {
    RUN_UNCHANGED,
    RUN_UPDATED,
    RUN_ADDED,
} RunChange;

typedef struct {
    RunRows *rows;
    GStringChunk *texts; /* of the rows that are read, which must last until the next flush */
    bool corrects;       /* what older readers gave: see run_correct */
} RunKeeper;

static inline GArray *runs_new(void)
{
    return g_array_new(false, false, sizeof(StoredRun));
}

static inline StoredRun *runs_at(const GArray *runs, guint index)
{
    return &g_array_index(runs, StoredRun, index);
}

/* NULL if none has the job's key. */
const StoredRun *runs_with_key(const GArray *runs, const Job *job);
void runs_keep_cluster(GArray *runs, Text cluster);

/* A search among the rows of the job's cluster. */
bool keeper_find(const RunKeeper *keeper, RunSearch search, const Job *job, GArray *found,
                 GError **error);

/* Merges `run` into the row `old` of `runs`, or adds a row if that is NULL. */
bool keeper_add_run(const RunKeeper *keeper, const StoredRun *old, const StoredRun *run,
                    RunChange *change, GError **error);

/* Merges it into `run_parts`. It counts for nothing until its id is refolded. */
bool keeper_add_part(const RunKeeper *keeper, const StoredRun *run, RunChange *change,
                     GError **error);

/* Makes the runs of the job's id afresh from its parts, among which those runs now count that had
 * been stored as they came. `added` is how many more runs it has than before. */
bool keeper_refold(const RunKeeper *keeper, const Job *job, RunChange *change, int64_t *added,
                   GError **error);

/* Moves all that has the id and cluster of `run` to another cluster. If `is_alone`, that is known
 * to be the one row. */
bool keeper_move(const RunKeeper *keeper, const StoredRun *run, bool is_alone, Text cluster,
                 GError **error);
