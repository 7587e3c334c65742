/* Stores job records so that nothing is lost or counted twice, whatever their order. */
#pragma once

#include "ingest/fact_writer.h"
#include "ingest/jobs/digest.h"
#include "ingest/jobs/run.h"

typedef struct JobWriter JobWriter;

/* What the writer knows of the input that the records come from. Begin with all but the first
 * three zero. */
typedef struct {
    const char *cluster; /* for records that name none; may be NULL */
    LoadCounts *counts;
    bool is_reread;

    bool begun;
    int64_t last_earlier_id;
    int64_t pruned;  /* records that were skipped because `prune` had removed their days */
    int64_t renamed; /* runs moved here from the cluster that is named after the scheduler */
    bool may_differ_next_time; /* a record was rejected for what else is stored */
} JobSource;

JobWriter *job_writer_new(Store *store, GTimeZone *zone, GError **error);
void job_writer_free(JobWriter *writer);

/* A batch of records lies between these two, inside a transaction that the caller owns. The
 * records' texts are valid UTF-8, and last until the batch has ended. */
bool job_writer_begin(JobWriter *writer, JobSource *source, GError **error);
bool job_writer_end(JobWriter *writer, GError **error);

/* A record on its way from a reader to the database. */
typedef struct {
    StoredRun run;
    bool names_cluster;
    bool has_local_times;
    bool has_digest;
    RunDigest digest;
} JobArrival;

/* These two may be called on any thread. The second is optional, and needs the texts in their last
 * form. `cluster` is the JobSource's; `stem` is room to work in. */
void job_arrival_fill(JobArrival *arrival, const Job *job, const char *cluster);
void job_arrival_digest(JobArrival *arrival, GString *stem);

/* Says which record follows the one that is added next, which makes it quicker to add. */
void job_writer_expect(JobWriter *writer, JobArrival *arrival);

/* Counts the record or, if it is impossible or would double a run, sets `rejection` (free with
 * g_free). */
bool job_writer_add(JobWriter *writer, JobArrival *arrival, char **rejection, GError **error);

/* Finishes what is put off to be done once for many batches. Call it before a commit, and at the
 * end of an input. */
bool job_writer_settle(JobWriter *writer, GError **error);

/* Call after a rollback. */
void job_writer_forget(JobWriter *writer);
