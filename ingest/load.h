/* The state of a load, shared by the parts of the pipeline: its transaction and its reports.
 *
 * Each input is a unit that can be undone alone. Many small files share a transaction, and a large
 * plain file is committed as it goes. */
#pragma once

#include "ingest/batch_queue.h"
#include "ingest/ingest.h"
#include "ingest/jobs/job_writer.h"

struct Ingest {
    Store *store;
    const Config *config;
    const IngestOptions *options;
    IngestProgress progress;
    void *progress_state;
    JobWriter *job_writer;   /* made on first use */
    BatchQueue *queue;       /* while an input's records are being read */
    bool may_commit;         /* before the end of that input */
    int changes_before_unit; /* by the connection's count */
    GPtrArray *reports;
    guint committed_reports;
    bool has_reread;
    bool has_facts;      /* some input was not of jobs */
    bool is_unconcluded; /* something has been loaded since the last `ingest_commit` */
    bool in_transaction;
    int open_units;
    int64_t uncommitted_records;
    int64_t commit_records; /* this many make a commit due */
    int64_t began_us;
};

/* A unit's work. False undoes it, and becomes its report. */
typedef bool (*UnitWork)(Ingest *ingest, void *state, GError **error);

/* Fails only if the database has. Units nest. */
bool load_unit(Ingest *ingest, const char *name, UnitWork work, void *state, GError **error);

/* Completes the storing of the jobs that were handed over. Call it at the end of each input. */
bool load_settle(Ingest *ingest, GError **error);

/* Commits, if enough has been done since the last time. Only for work that is an outermost unit,
 * and that nothing later in its input can show to have been wrong. */
bool load_commit_if_due(Ingest *ingest, GError **error);

/* Call before reading from `descriptor`. If a pipe has nothing to give for a second, this commits
 * and waits without the lock, unless the input is one that must be stored whole or not at all. */
bool load_await_input(Ingest *ingest, int descriptor, GError **error);

/* Adds a report, which the load owns. */
InputReport *load_report(Ingest *ingest, const char *name, InputOutcome outcome);

/* Adds a message that begins with the input's name. */
void report_say(InputReport *report, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* How many of the reports from the index `first` on have that outcome. */
guint load_count_reports(const Ingest *ingest, guint first, InputOutcome outcome);
