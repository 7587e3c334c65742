#include "ingest/jobs/job_writer.h"

#include "ingest/jobs/fold.h"
#include "ingest/jobs/identity.h"
#include "ingest/jobs/run_rows.h"
#include "ingest/jobs/stem.h"

#include <stdlib.h>

struct JobWriter {
    RunRows *rows;
    JobSource *source;
    GStringChunk *texts; /* of the rows read during this batch */
    GString *stem;
    GArray *stored;   /* the Runs with the id at hand */
    GArray *unfolded; /* a Job for each id that has new parallel tasks */
};

typedef enum {
    CHANGE_NONE,
    CHANGE_UPDATED,
    CHANGE_ADDED,
} Change;

static GArray *new_runs(void)
{
    return g_array_new(false, false, sizeof(Run));
}

static Run *run_at(const GArray *runs, guint index)
{
    return &g_array_index(runs, Run, index);
}

JobWriter *job_writer_new(Store *store, GError **error)
{
    RunRows *rows = run_rows_new(store, error);
    if (rows == NULL) {
        return NULL;
    }
    JobWriter *writer = g_new(JobWriter, 1);
    *writer = (JobWriter){
        .rows = rows,
        .texts = g_string_chunk_new(64 * KIB),
        .stem = g_string_new(NULL),
        .stored = new_runs(),
        .unfolded = g_array_new(false, false, sizeof(Job)),
    };
    return writer;
}

void job_writer_free(JobWriter *writer)
{
    run_rows_free(writer->rows);
    g_string_chunk_free(writer->texts);
    g_string_free(writer->stem, true);
    g_array_unref(writer->stored);
    g_array_unref(writer->unfolded);
    g_free(writer);
}

void job_writer_forget(JobWriter *writer)
{
    run_rows_forget(writer->rows);
    g_array_set_size(writer->unfolded, 0);
}

static bool find(JobWriter *writer, RunSearch search, const Job *job, GArray *found, GError **error)
{
    return run_rows_find(writer->rows, search, job, found, writer->texts, error);
}

static void keep_cluster(GArray *runs, Text cluster)
{
    for (guint i = runs->len; i-- > 0;) {
        if (!text_equal(run_at(runs, i)->job.cluster, cluster)) {
            g_array_remove_index_fast(runs, i);
        }
    }
}

static bool find_in_cluster(JobWriter *writer, RunSearch search, const Job *job, GArray *found,
                            GError **error)
{
    bool searched = find(writer, search, job, found, error);
    keep_cluster(found, job->cluster);
    return searched;
}

static const Run *with_key(const GArray *runs, const Job *job)
{
    for (guint i = 0; i < runs->len; i++) {
        if (identity_same_key(&run_at(runs, i)->job, job)) {
            return run_at(runs, i);
        }
    }
    return NULL;
}

/* Makes `run` the content of the row `old`, or of a new row if that is NULL. */
static bool put(JobWriter *writer, RunTable table, const Run *old, Run run, Change *change,
                GError **error)
{
    if (old != NULL && run_equal(old, &run)) {
        *change = CHANGE_NONE;
        return true;
    }
    *change = old != NULL ? CHANGE_UPDATED : CHANGE_ADDED;
    run.id = old != NULL ? old->id : 0;
    return (old == NULL || run_rows_delete(writer->rows, table, old, error))
           && run_rows_insert(writer->rows, table, &run, error);
}

/* Merges `run` into the row among `rows` that has its key, or adds a row. */
static bool merge_into(JobWriter *writer, RunTable table, const GArray *rows, const Run *run,
                       Change *change, GError **error)
{
    const Run *old = with_key(rows, &run->job);
    return put(writer, table, old, old != NULL ? run_merge(old, run) : *run, change, error);
}

static bool add_part(JobWriter *writer, const Run *run, Change *change, GError **error)
{
    g_autoptr(GArray) parts = new_runs();
    return find(writer, FIND_PE_TASK, &run->job, parts, error)
           && merge_into(writer, TABLE_PARTS, parts, run, change, error);
}

static bool replace_runs(JobWriter *writer, const GArray *old, const GArray *runs, Change *change,
                         GError **error)
{
    *change = runs->len > old->len ? CHANGE_ADDED : CHANGE_NONE;
    for (guint i = 0; i < old->len; i++) {
        if (with_key(runs, &run_at(old, i)->job) == NULL) {
            *change = MAX(*change, CHANGE_UPDATED);
            if (!run_rows_delete(writer->rows, TABLE_RUNS, run_at(old, i), error)) {
                return false;
            }
        }
    }
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = run_at(runs, i);
        const Run *before = with_key(old, &run->job);
        Run marked = before != NULL ? *before : *run;
        marked.job.flags |= JOB_FOLDED;
        if (before == NULL || !run_equal(&marked, run)) {
            *change = MAX(*change, CHANGE_UPDATED);
        }
        Change of_row;
        if (!put(writer, TABLE_RUNS, before, *run, &of_row, error)) {
            return false;
        }
    }
    return true;
}

/* Makes the runs of the job's id afresh from its parts, among which those runs now count that had
 * been stored as they came. */
static bool refold(JobWriter *writer, const Job *job, Change *change, GError **error)
{
    g_autoptr(GArray) old = new_runs();
    g_autoptr(GArray) parts = new_runs();
    if (!find_in_cluster(writer, FIND_RUNS, job, old, error)) {
        return false;
    }
    for (guint i = 0; i < old->len; i++) {
        if (!(run_at(old, i)->job.flags & JOB_FOLDED)
            && !add_part(writer, run_at(old, i), change, error)) {
            return false;
        }
    }
    if (!find_in_cluster(writer, FIND_PARTS, job, parts, error)) {
        return false;
    }
    g_autoptr(GArray) runs = fold_parts(parts, writer->texts);
    return replace_runs(writer, old, runs, change, error);
}

static bool needs_folding(const GArray *stored, const Job *job)
{
    for (guint i = 0; i < stored->len; i++) {
        const Job *other = &run_at(stored, i)->job;
        if (other->flags & JOB_FOLDED
            || !(identity_same_key(other, job)
                 || (identity_is_firm(other) && identity_is_firm(job)))) {
            return true;
        }
    }
    return false;
}

/* `stored` holds the runs of its id and cluster. */
static bool store_record(JobWriter *writer, const GArray *stored, const Run *run, Change *change,
                         GError **error)
{
    if (!needs_folding(stored, &run->job)) {
        return merge_into(writer, TABLE_RUNS, stored, run, change, error);
    }
    return add_part(writer, run, change, error)
           && (*change == CHANGE_NONE || refold(writer, &run->job, change, error));
}

/* A job can have thousands of tasks, so they are folded once a batch. */
static bool store_task(JobWriter *writer, const Run *run, GError **error)
{
    Change change;
    if (!add_part(writer, run, &change, error)) {
        return false;
    }
    if (change == CHANGE_NONE) {
        writer->source->counts->known++;
        return true;
    }
    writer->source->counts->skipped++;
    GArray *unfolded = writer->unfolded;
    const Job *last = unfolded->len > 0 ? &g_array_index(unfolded, Job, unfolded->len - 1) : NULL;
    if (last == NULL || last->number != run->job.number || last->task != run->job.task) {
        g_array_append_vals(unfolded, &run->job, 1);
    }
    return true;
}

static bool is_same_run_elsewhere(const Job *a, const Job *b)
{
    if (text_equal(a->cluster, b->cluster)) {
        return false;
    }
    bool has_dates = run_stamp(a) > 0 && run_stamp(b) > 0;
    bool walls_differ = job_state_is_final(a->state) && job_state_is_final(b->state)
                        && is_known(a->wall_s) && is_known(b->wall_s) && a->wall_s != b->wall_s;
    return identity_may_match(a, b) && (has_dates || !walls_differ);
}

static bool check_not_named(const GArray *stored, const Job *job, GError **error)
{
    for (guint i = 0; i < stored->len; i++) {
        const Job *other = &run_at(stored, i)->job;
        if (is_same_run_elsewhere(other, job) || identity_zone_shift(other, job) != 0) {
            return text_equal(other->cluster, job->cluster)
                   || failure(error,
                              "it names no cluster, and its job %s is already stored for the "
                              "cluster %.*s: say which cluster it is from with --cluster",
                              job_id_label(job).text, TEXT_ARGS(other->cluster));
        }
    }
    return true;
}

static bool move_rows(JobWriter *writer, RunTable table, const Job *from, Text cluster,
                      GError **error)
{
    g_autoptr(GArray) rows = new_runs();
    if (!find_in_cluster(writer, table == TABLE_RUNS ? FIND_RUNS : FIND_PARTS, from, rows, error)) {
        return false;
    }
    for (guint i = 0; i < rows->len; i++) {
        Run run = *run_at(rows, i);
        run.job.cluster = cluster;
        Change change;
        if (!run_rows_delete(writer->rows, table, &run, error)
            || (!(run.job.flags & JOB_FOLDED) && !add_part(writer, &run, &change, error))) {
            return false;
        }
    }
    return true;
}

/* Moves the job to its cluster if it was first loaded from a file that named none. */
static bool claim_unnamed(JobWriter *writer, const Job *job, Change *change, GError **error)
{
    for (guint i = 0; i < writer->stored->len; i++) {
        Run other = *run_at(writer->stored, i);
        if (!text_is(other.job.cluster, scheduler_name(job->scheduler))
            || !is_same_run_elsewhere(&other.job, job)) {
            continue;
        }
        writer->source->renamed++;
        bool moved;
        if (writer->stored->len == 1 && !(other.job.flags & JOB_FOLDED)) {
            Run named = other;
            named.job.cluster = job->cluster;
            moved = put(writer, TABLE_RUNS, &other, named, change, error);
        } else {
            moved = move_rows(writer, TABLE_RUNS, &other.job, job->cluster, error)
                    && move_rows(writer, TABLE_PARTS, &other.job, job->cluster, error)
                    && refold(writer, job, change, error);
        }
        *change = CHANGE_UPDATED;
        return moved && find(writer, FIND_RUNS, job, writer->stored, error);
    }
    return true;
}

/* A job that scrontab repeats under one id also has runs a whole hour apart. Those come in one
 * input, where only equal CPU times show a double, and are then a precedent. */
static char *zone_rejection(const JobWriter *writer, const Job *job)
{
    const GArray *stored = writer->stored;
    for (guint i = 0; i < stored->len && with_key(stored, job) == NULL; i++) {
        const Run *other = run_at(stored, i);
        int64_t shift_s = identity_zone_shift(&other->job, job);
        if (shift_s == 0
            || (other->id > writer->source->last_earlier_id
                && (job->cpu_ms <= 0 || job->cpu_ms != other->job.cpu_ms))) {
            continue;
        }
        for (guint j = 0; j < stored->len; j++) {
            if (identity_zone_shift(&other->job, &run_at(stored, j)->job) != 0) {
                return NULL;
            }
        }
        return g_strdup_printf("job %s is already stored with times %g h %s: give the zone that "
                               "this dump was written in with --timezone",
                               job_id_label(job).text, (double)llabs(shift_s) / HOUR_S,
                               shift_s > 0 ? "earlier" : "later");
    }
    return NULL;
}

/* A task of an array has another number in a dump with only JobIDRaw, and nothing but its times
 * to know it by. The record with the real id is the one that is kept. */
static bool settle_raw_id(JobWriter *writer, const Job *job, bool *is_double, Change *change,
                          GError **error)
{
    bool is_raw = job->flags & JOB_RAW_ID;
    if (job->scheduler != SCHEDULER_SLURM || writer->stored->len > 0 || !is_known(job->end_time)
        || !(is_raw || is_known(job->task))) {
        return true;
    }
    g_autoptr(GArray) twins = new_runs();
    if (!find_in_cluster(writer, FIND_RAW_ID_TWINS, job, twins, error)) {
        return false;
    }
    for (guint i = 0; i < twins->len; i++) {
        const Run *twin = run_at(twins, i);
        if (identity_may_match(&twin->job, job)) {
            *is_double = is_raw;
            *change = is_raw ? CHANGE_NONE : CHANGE_UPDATED;
            return is_raw || run_rows_delete(writer->rows, TABLE_RUNS, twin, error);
        }
    }
    return true;
}

static Run prepare_run(JobWriter *writer, const Job *record)
{
    Run run = run_of(record);
    Job *job = &run.job;
    if (job->cluster.length == 0) {
        const char *cluster = writer->source->cluster;
        job->cluster = text_of(cluster != NULL ? cluster : scheduler_name(job->scheduler));
    }
    if (job->stem.length > 0 && text_equal(job->stem, stem_of(job->name, writer->stem))) {
        job->stem.length = 0;
    }
    return run;
}

static void count(LoadCounts *counts, Change change)
{
    counts->loaded += change == CHANGE_ADDED;
    counts->updated += change == CHANGE_UPDATED;
    counts->known += change == CHANGE_NONE;
}

bool job_writer_add(JobWriter *writer, const Job *job, char **rejection, GError **error)
{
    Run run = prepare_run(writer, job);
    if (job->pe_task.length > 0) {
        return store_task(writer, &run, error);
    }
    bool is_named = job->cluster.length > 0 || writer->source->cluster != NULL;
    Change of_others = CHANGE_NONE;
    if (!find(writer, FIND_RUNS, &run.job, writer->stored, error)
        || !(is_named ? claim_unnamed(writer, &run.job, &of_others, error)
                      : check_not_named(writer->stored, &run.job, error))) {
        return false;
    }
    keep_cluster(writer->stored, run.job.cluster);
    if ((*rejection = zone_rejection(writer, &run.job)) != NULL) {
        return true;
    }
    bool is_double = false;
    Change change = CHANGE_NONE;
    if (!settle_raw_id(writer, &run.job, &is_double, &of_others, error)
        || !(is_double || store_record(writer, writer->stored, &run, &change, error))) {
        return false;
    }
    count(writer->source->counts, of_others != CHANGE_NONE ? of_others : change);
    return true;
}

bool job_writer_begin(JobWriter *writer, JobSource *source, GError **error)
{
    g_string_chunk_clear(writer->texts);
    writer->source = source;
    if (!run_rows_begin(writer->rows, error)) {
        return false;
    }
    if (!source->begun) {
        source->begun = true;
        source->last_earlier_id = run_rows_last_id(writer->rows);
    }
    return true;
}

bool job_writer_end(JobWriter *writer, GError **error)
{
    for (guint i = 0; i < writer->unfolded->len; i++) {
        Change change;
        if (!refold(writer, &g_array_index(writer->unfolded, Job, i), &change, error)) {
            return false;
        }
        /* One of the tasks is what brought the run. */
        writer->source->counts->loaded += change == CHANGE_ADDED;
        writer->source->counts->skipped -= change == CHANGE_ADDED;
    }
    g_array_set_size(writer->unfolded, 0);
    return run_rows_flush(writer->rows, error);
}
