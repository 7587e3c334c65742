#include "ingest/jobs/run_keeper.h"

#include "ingest/jobs/fold.h"
#include "ingest/jobs/identity.h"

const StoredRun *runs_with_key(const GArray *runs, const Job *job)
{
    for (guint i = 0; i < runs->len; i++) {
        if (identity_same_key(&runs_at(runs, i)->job, job)) {
            return runs_at(runs, i);
        }
    }
    return NULL;
}

void runs_keep_cluster(GArray *runs, Text cluster)
{
    for (guint i = runs->len; i-- > 0;) {
        if (!text_equal(runs_at(runs, i)->job.cluster, cluster)) {
            g_array_remove_index_fast(runs, i);
        }
    }
}

bool keeper_find(const RunKeeper *keeper, RunSearch search, const Job *job, GArray *found,
                 GError **error)
{
    bool searched = run_rows_find(keeper->rows, search, job, found, keeper->texts, error);
    runs_keep_cluster(found, job->cluster);
    return searched;
}

static bool replace_row(const RunKeeper *keeper, RunTable table, const StoredRun *old,
                        StoredRun run, RunChange *change, GError **error)
{
    *change = run_equal(old, &run) ? RUN_UNCHANGED : RUN_UPDATED;
    run.id = old->id;
    return (*change == RUN_UNCHANGED && run.readers_version == old->readers_version)
           || (run_rows_delete(keeper->rows, table, old, error)
               && run_rows_insert(keeper->rows, table, &run, error));
}

static bool merge_into(const RunKeeper *keeper, RunTable table, const StoredRun *old,
                       const StoredRun *run, RunChange *change, GError **error)
{
    if (old == NULL) {
        *change = RUN_ADDED;
        return run_rows_insert(keeper->rows, table, run, error);
    }
    bool corrects = keeper->corrects && old->readers_version < run->readers_version;
    if (!corrects && run_equal(old, run)) {
        *change = RUN_UNCHANGED;
        return true;
    }
    return replace_row(keeper, table, old, corrects ? run_correct(old, run) : run_merge(old, run),
                       change, error);
}

bool keeper_add_run(const RunKeeper *keeper, const StoredRun *old, const StoredRun *run,
                    RunChange *change, GError **error)
{
    return merge_into(keeper, TABLE_RUNS, old, run, change, error);
}

bool keeper_add_part(const RunKeeper *keeper, const StoredRun *run, RunChange *change,
                     GError **error)
{
    g_autoptr(GArray) parts = runs_new();
    StoredRun part = *run;
    part.id = 0;
    if (!keeper_find(keeper, FIND_SAME_PART, &run->job, parts, error)) {
        return false;
    }
    /* A run that becomes a part may meet its own record, read afresh. */
    const StoredRun *old = runs_with_key(parts, &run->job);
    if (old != NULL && keeper->corrects && part.readers_version < old->readers_version) {
        return replace_row(keeper, TABLE_PARTS, old, run_correct(&part, old), change, error);
    }
    return merge_into(keeper, TABLE_PARTS, old, &part, change, error);
}

static guint hash_key(const void *run)
{
    return (guint)run_stamp(&((const StoredRun *)run)->job);
}

static gboolean have_same_key(const void *a, const void *b)
{
    return identity_same_key(&((const StoredRun *)a)->job, &((const StoredRun *)b)->job);
}

static GHashTable *index_by_key(const GArray *runs)
{
    GHashTable *index = g_hash_table_new(hash_key, have_same_key);
    for (guint i = 0; i < runs->len; i++) {
        g_hash_table_add(index, runs_at(runs, i));
    }
    return index;
}

static bool replace_runs(const RunKeeper *keeper, const GArray *old, const GArray *runs,
                         RunChange *change, GError **error)
{
    g_autoptr(GHashTable) old_by_key = index_by_key(old);
    g_autoptr(GHashTable) new_by_key = index_by_key(runs);
    *change = runs->len > old->len ? RUN_ADDED : RUN_UNCHANGED;
    for (guint i = 0; i < old->len; i++) {
        if (!g_hash_table_contains(new_by_key, runs_at(old, i))) {
            *change = MAX(*change, RUN_UPDATED);
            if (!run_rows_delete(keeper->rows, TABLE_RUNS, runs_at(old, i), error)) {
                return false;
            }
        }
    }
    for (guint i = 0; i < runs->len; i++) {
        const StoredRun *run = runs_at(runs, i);
        const StoredRun *before = g_hash_table_lookup(old_by_key, run);
        StoredRun marked = before != NULL ? *before : *run;
        marked.job.flags |= JOB_FOLDED;
        if (before == NULL || !run_equal(&marked, run)) {
            *change = MAX(*change, RUN_UPDATED);
        }
        RunChange of_row;
        if (!(before != NULL ? replace_row(keeper, TABLE_RUNS, before, *run, &of_row, error)
                             : run_rows_insert(keeper->rows, TABLE_RUNS, run, error))) {
            return false;
        }
    }
    return true;
}

bool keeper_refold(const RunKeeper *keeper, const Job *job, RunChange *change, int64_t *added,
                   GError **error)
{
    g_autoptr(GArray) old = runs_new();
    g_autoptr(GArray) parts = runs_new();
    if (!keeper_find(keeper, FIND_RUNS, job, old, error)) {
        return false;
    }
    for (guint i = 0; i < old->len; i++) {
        if (!(runs_at(old, i)->job.flags & JOB_FOLDED)
            && !keeper_add_part(keeper, runs_at(old, i), change, error)) {
            return false;
        }
    }
    if (!keeper_find(keeper, FIND_PARTS, job, parts, error)) {
        return false;
    }
    g_autoptr(GArray) runs = fold_parts(parts, keeper->texts);
    *added = runs->len > old->len ? runs->len - old->len : 0;
    return replace_runs(keeper, old, runs, change, error);
}

static bool move_rows(const RunKeeper *keeper, RunTable table, const Job *from, Text cluster,
                      GError **error)
{
    g_autoptr(GArray) rows = runs_new();
    if (!keeper_find(keeper, table == TABLE_RUNS ? FIND_RUNS : FIND_PARTS, from, rows, error)) {
        return false;
    }
    for (guint i = 0; i < rows->len; i++) {
        StoredRun *run = runs_at(rows, i);
        if (!run_rows_delete(keeper->rows, table, run, error)) {
            return false;
        }
        run->job.cluster = cluster;
        RunChange change;
        if (!(run->job.flags & JOB_FOLDED) && !keeper_add_part(keeper, run, &change, error)) {
            return false;
        }
    }
    return true;
}

bool keeper_move(const RunKeeper *keeper, const StoredRun *run, bool is_alone, Text cluster,
                 GError **error)
{
    StoredRun moved = *run;
    moved.job.cluster = cluster;
    RunChange change;
    int64_t added;
    if (is_alone && !(run->job.flags & JOB_FOLDED)) {
        return replace_row(keeper, TABLE_RUNS, run, moved, &change, error);
    }
    return move_rows(keeper, TABLE_RUNS, &run->job, cluster, error)
           && move_rows(keeper, TABLE_PARTS, &run->job, cluster, error)
           && keeper_refold(keeper, &moved.job, &change, &added, error);
}
