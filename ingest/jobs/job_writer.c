#include "ingest/jobs/job_writer.h"

#include "ingest/jobs/identity.h"
#include "ingest/jobs/impossible.h"
#include "ingest/jobs/pruned.h"
#include "ingest/jobs/run_keeper.h"
#include "ingest/jobs/stem.h"
#include "ingest/removed_names.h"

#include <stdlib.h>

struct JobWriter {
    Store *store;
    RunKeeper keeper;
    PrunedSpans *pruned; /* this and the next are read for each input */
    RemovedNames *removed;
    JobSource *source;
    int64_t now;
    GString *stem;
    GArray *stored;       /* the StoredRuns with the id at hand */
    bool has_many;        /* runs under that id, of which `stored` holds only the telling ones */
    GHashTable *unfolded; /* a set of UnfoldedId */
};

/* An id with new parts. It may have thousands, so they are folded once, when the writer settles. */
typedef struct {
    Scheduler scheduler;
    const char *cluster; /* interned */
    int64_t number;
    int64_t task;
    int64_t records; /* new ones, apart from parallel tasks */
} UnfoldedId;

static guint hash_unfolded(const void *data)
{
    const UnfoldedId *id = data;
    return (guint)id->number * 65599 + (guint)id->task;
}

static gboolean is_same_unfolded(const void *first, const void *second)
{
    const UnfoldedId *a = first;
    const UnfoldedId *b = second;
    return a->number == b->number && a->task == b->task && a->cluster == b->cluster
           && a->scheduler == b->scheduler;
}

JobWriter *job_writer_new(Store *store, GTimeZone *zone, GError **error)
{
    RunRows *rows = run_rows_new(store, zone, error);
    if (rows == NULL) {
        return NULL;
    }
    JobWriter *writer = g_new(JobWriter, 1);
    *writer = (JobWriter){
        .store = store,
        .keeper = {.rows = rows, .texts = g_string_chunk_new(64 * KIB)},
        .stem = g_string_new(NULL),
        .stored = runs_new(),
        .unfolded = g_hash_table_new_full(hash_unfolded, is_same_unfolded, g_free, NULL),
    };
    return writer;
}

static void forget_deletions(JobWriter *writer)
{
    g_clear_pointer(&writer->pruned, pruned_spans_free);
    g_clear_pointer(&writer->removed, removed_names_free);
}

void job_writer_free(JobWriter *writer)
{
    forget_deletions(writer);
    run_rows_free(writer->keeper.rows);
    g_string_chunk_free(writer->keeper.texts);
    g_string_free(writer->stem, true);
    g_array_unref(writer->stored);
    g_hash_table_unref(writer->unfolded);
    g_free(writer);
}

void job_writer_forget(JobWriter *writer)
{
    run_rows_forget(writer->keeper.rows);
    g_hash_table_remove_all(writer->unfolded);
}

/* Fills `stored`, from all clusters. */
static bool find_stored(JobWriter *writer, const Job *job, GError **error)
{
    const RunKeeper *keeper = &writer->keeper;
    if (!run_rows_find(keeper->rows, FIND_SOME_RUNS, job, writer->stored, keeper->texts, error)) {
        return false;
    }
    writer->has_many = writer->stored->len > FEW_RUNS;
    return !writer->has_many
           || run_rows_find(keeper->rows, FIND_TELLING_RUNS, job, writer->stored, keeper->texts,
                            error);
}

static UnfoldedId *fold_later(JobWriter *writer, const Job *job)
{
    g_autofree char *cluster = text_copy(job->cluster);
    UnfoldedId wanted = {job->scheduler, g_intern_string(cluster), job->number, job->task, 0};
    UnfoldedId *id = g_hash_table_lookup(writer->unfolded, &wanted);
    if (id == NULL) {
        id = g_new(UnfoldedId, 1);
        *id = wanted;
        g_hash_table_add(writer->unfolded, id);
    }
    return id;
}

static bool needs_folding(const GArray *stored, const Job *job)
{
    for (guint i = 0; i < stored->len; i++) {
        const Job *other = &runs_at(stored, i)->job;
        if (other->flags & JOB_FOLDED
            || !(identity_same_key(other, job)
                 || (identity_is_firm(other) && identity_is_firm(job)))) {
            return true;
        }
    }
    return false;
}

static bool store_record(JobWriter *writer, const StoredRun *run, const RunDigest *digest,
                         RunChange *change, GError **error)
{
    const RunKeeper *keeper = &writer->keeper;
    if (writer->stored->len == 0) {
        *change = RUN_ADDED;
        return run_rows_insert_digested(keeper->rows, run, digest, error);
    }
    if (!needs_folding(writer->stored, &run->job)) {
        return keeper_add_run(keeper, runs_with_key(writer->stored, &run->job), run, change, error);
    }
    if (!keeper_add_part(keeper, run, change, error)) {
        return false;
    }
    if (*change != RUN_UNCHANGED && writer->has_many) {
        /* It counts as an update unless folding shows it to be a run of its own. */
        fold_later(writer, &run->job)->records++;
        *change = RUN_UPDATED;
        return true;
    }
    int64_t added;
    return *change == RUN_UNCHANGED || keeper_refold(keeper, &run->job, change, &added, error);
}

static bool store_task(JobWriter *writer, const StoredRun *run, GError **error)
{
    RunChange change;
    if (!keeper_add_part(&writer->keeper, run, &change, error)) {
        return false;
    }
    if (change == RUN_UNCHANGED) {
        writer->source->counts->known++;
    } else {
        writer->source->counts->skipped++;
        fold_later(writer, &run->job);
    }
    return true;
}

static bool check_not_named(const GArray *stored, const Job *job, GError **error)
{
    for (guint i = 0; i < stored->len; i++) {
        const Job *other = &runs_at(stored, i)->job;
        if (identity_is_elsewhere(other, job) || identity_zone_shift(other, job) != 0) {
            return text_equal(other->cluster, job->cluster)
                   || failure(error,
                              "it names no cluster, and its job %s is already stored for the "
                              "cluster %.*s: say which cluster it is from with --cluster",
                              job_id_label(job).text, TEXT_ARGS(other->cluster));
        }
    }
    return true;
}

/* Moves the job to its cluster if it was first loaded from a file that named none. */
static bool claim_unnamed(JobWriter *writer, const Job *job, RunChange *change, GError **error)
{
    for (guint i = 0; i < writer->stored->len; i++) {
        const StoredRun *other = runs_at(writer->stored, i);
        if (text_is(other->job.cluster, scheduler_name(job->scheduler))
            && identity_is_elsewhere(&other->job, job)) {
            writer->source->renamed++;
            *change = RUN_UPDATED;
            bool is_alone = writer->stored->len == 1 && !writer->has_many;
            return keeper_move(&writer->keeper, other, is_alone, job->cluster, error)
                   && find_stored(writer, job, error);
        }
    }
    return true;
}

/* A job that scrontab repeats under one id also has like runs a whole hour apart. */
static bool is_repeated(const JobWriter *writer, const Job *job)
{
    const GArray *stored = writer->stored;
    for (guint i = 0; i < stored->len; i++) {
        const Job *one = &runs_at(stored, i)->job;
        if (identity_repeats(one, job) || identity_repeats(job, one)) {
            return true;
        }
        for (guint j = 0; j < stored->len; j++) {
            const Job *other = &runs_at(stored, j)->job;
            if (identity_repeats(one, other) || identity_zone_shift(one, other) != 0) {
                return true;
            }
        }
    }
    return writer->has_many;
}

/* Within one input, a double shows only by equal CPU times, and needs times that have a zone. */
static char *zone_rejection(const JobWriter *writer, const Job *job, bool is_local)
{
    const GArray *stored = writer->stored;
    for (guint i = 0; i < stored->len && runs_with_key(stored, job) == NULL; i++) {
        const StoredRun *other = runs_at(stored, i);
        int64_t shift_s = identity_zone_shift(&other->job, job);
        bool is_telling = other->id <= writer->source->last_earlier_id
                          || (is_local && job->cpu_ms > 0 && job->cpu_ms == other->job.cpu_ms);
        if (shift_s != 0 && is_telling && !is_repeated(writer, job)) {
            return g_strdup_printf("job %s is already stored with times %g h %s: give the zone "
                                   "that this dump was written in with --timezone",
                                   job_id_label(job).text, (double)llabs(shift_s) / HOUR_S,
                                   shift_s > 0 ? "earlier" : "later");
        }
    }
    return NULL;
}

/* A task of an array has another number in a dump with only JobIDRaw, and nothing but its times
 * to know it by. The record with the real id is the one that is kept. */
static bool settle_raw_id(JobWriter *writer, const Job *job, bool *is_double, RunChange *change,
                          GError **error)
{
    bool is_raw = job->flags & JOB_RAW_ID;
    if (!scheduler_traits(job->scheduler)->has_raw_ids || writer->stored->len > 0
        || !is_known(job->end_time) || !(is_raw || is_known(job->task))) {
        return true;
    }
    g_autoptr(GArray) twins = runs_new();
    if (!keeper_find(&writer->keeper, FIND_RAW_ID_TWINS, job, twins, error)) {
        return false;
    }
    for (guint i = 0; i < twins->len; i++) {
        const StoredRun *twin = runs_at(twins, i);
        if (identity_may_match(&twin->job, job)) {
            *is_double = is_raw;
            *change = is_raw ? RUN_UNCHANGED : RUN_UPDATED;
            return is_raw || run_rows_delete(writer->keeper.rows, TABLE_RUNS, twin, error);
        }
    }
    return true;
}

void job_arrival_fill(JobArrival *arrival, const Job *job, const char *cluster)
{
    run_fill(&arrival->run, job);
    arrival->names_cluster = job->cluster.length > 0 || cluster != NULL;
    arrival->has_local_times = !(job->flags & JOB_TIMES_IN_UTC);
    arrival->has_digest = false;
    if (job->cluster.length == 0) {
        arrival->run.job.cluster =
            text_of(cluster != NULL ? cluster : scheduler_name(job->scheduler));
    }
}

void job_arrival_digest(JobArrival *arrival, GString *stem)
{
    Job *job = &arrival->run.job;
    if (arrival->has_digest) {
        return;
    }
    if (job->stem.length > 0 && text_equal(job->stem, stem_of(job->name, stem))) {
        job->stem.length = 0;
    }
    run_digest_make(&arrival->digest, job, stem);
    arrival->has_digest = true;
}

void job_writer_expect(JobWriter *writer, JobArrival *arrival)
{
    job_arrival_digest(arrival, writer->stem);
    run_rows_expect(writer->keeper.rows, &arrival->digest);
}

static void count(LoadCounts *counts, RunChange change)
{
    counts->loaded += change == RUN_ADDED;
    counts->updated += change == RUN_UPDATED;
    counts->known += change == RUN_UNCHANGED;
}

bool job_writer_add(JobWriter *writer, JobArrival *arrival, char **rejection, GError **error)
{
    const StoredRun *run = &arrival->run;
    const Job *job = &run->job;
    if (removed_names_are_any(writer->removed)) {
        removed_names_scrub(writer->removed, &arrival->run.job, writer->keeper.texts);
        arrival->has_digest = false;
    }
    job_arrival_digest(arrival, writer->stem);
    if ((*rejection = impossible_reason(job, writer->now)) != NULL) {
        return true;
    }
    if (!writer->source->is_reread && pruned_spans_hold(writer->pruned, job)) {
        writer->source->pruned++;
        writer->source->counts->skipped++;
        return true;
    }
    if (job->pe_task.length > 0) {
        return store_task(writer, run, error);
    }
    RunChange of_others = RUN_UNCHANGED;
    if (!find_stored(writer, job, error)
        || !(arrival->names_cluster ? claim_unnamed(writer, job, &of_others, error)
                                    : check_not_named(writer->stored, job, error))) {
        return false;
    }
    runs_keep_cluster(writer->stored, job->cluster);
    if ((*rejection = zone_rejection(writer, job, arrival->has_local_times)) != NULL) {
        writer->source->may_differ_next_time = true;
        return true;
    }
    bool is_double = false;
    RunChange change = RUN_UNCHANGED;
    if (!settle_raw_id(writer, job, &is_double, &of_others, error)
        || !(is_double || store_record(writer, run, &arrival->digest, &change, error))) {
        return false;
    }
    count(writer->source->counts, of_others != RUN_UNCHANGED ? of_others : change);
    return true;
}

bool job_writer_begin(JobWriter *writer, JobSource *source, GError **error)
{
    writer->source = source;
    writer->keeper.corrects = source->is_reread;
    writer->now = time_now();
    if (!run_rows_begin(writer->keeper.rows, error)) {
        return false;
    }
    if (source->begun) {
        return true;
    }
    source->begun = true;
    source->last_earlier_id = run_rows_last_id(writer->keeper.rows);
    forget_deletions(writer);
    return (writer->pruned = pruned_spans_read(writer->store, error)) != NULL
           && (writer->removed = removed_names_read(writer->store, error)) != NULL;
}

bool job_writer_end(JobWriter *writer, GError **error)
{
    bool flushed = run_rows_flush(writer->keeper.rows, error);
    g_string_chunk_clear(writer->keeper.texts);
    return flushed;
}

static bool fold(JobWriter *writer, const UnfoldedId *id, GError **error)
{
    Job job = job_blank(id->scheduler);
    job.cluster = text_of(id->cluster);
    job.number = id->number;
    job.task = id->task;
    RunChange change;
    int64_t added;
    if (!keeper_refold(&writer->keeper, &job, &change, &added, error)) {
        return false;
    }
    /* A run that no new record accounts for was brought by a parallel task. */
    LoadCounts *counts = writer->source->counts;
    counts->loaded += added;
    counts->updated -= MIN(added, id->records);
    counts->skipped -= added - MIN(added, id->records);
    return job_writer_end(writer, error);
}

bool job_writer_settle(JobWriter *writer, GError **error)
{
    GHashTableIter ids;
    g_hash_table_iter_init(&ids, writer->unfolded);
    for (void *id; g_hash_table_iter_next(&ids, &id, NULL); g_hash_table_iter_remove(&ids)) {
        if (!fold(writer, id, error)) {
            return false;
        }
    }
    return run_rows_settle(writer->keeper.rows, error);
}
