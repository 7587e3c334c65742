/* Loads files, directories, archives and the output of commands into the store. */
#pragma once

#include "ingest/fact_writer.h"

/* Each text may be NULL. */
typedef struct {
    const char *cluster;  /* for records that name none */
    const char *type;     /* the name of a format; else it is found from the content */
    const char *columns;  /* of a dump that has no header */
    const char *timezone; /* else the cluster's, from the configuration */
    bool reread;          /* even what has been read before */
} IngestOptions;

typedef enum {
    INPUT_READ,
    INPUT_PASSED_OVER, /* in a directory or an archive, and not of a form that is read */
    INPUT_FAILED,
} InputOutcome;

/* What became of a file, or of a member of an archive. */
typedef struct {
    char *name;
    InputOutcome outcome;
    const char *format; /* set if it was read */
    LoadCounts counts;
    int64_t new_rejects; /* those of `counts.rejected` that no earlier load met */
    GPtrArray *messages; /* whole lines: why it failed, warnings, the first new rejects */
} InputReport;

/* `total_bytes` is UNKNOWN for a pipe. */
typedef void (*IngestProgress)(void *state, const char *name, int64_t done_bytes,
                               int64_t total_bytes);

typedef struct Ingest Ingest;

/* Fails as wrong usage. */
bool ingest_check_options(const IngestOptions *options, GError **error);

/* `progress` may be NULL. */
Ingest *ingest_new(Store *store, const Config *config, IngestProgress progress,
                   void *progress_state);

/* Undoes what `ingest_commit` has not kept. */
void ingest_free(Ingest *ingest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ingest, ingest_free)

/* Loads a file, a directory or, for "-", standard input. A bad input only gets its report: these
 * fail when the options are wrong or the database cannot be written. */
bool ingest_path(Ingest *ingest, const char *path, const IngestOptions *options, GError **error);

/* Loads the standard output of a shell command; nothing of it, if the command fails or has not
 * ended in `deadline_s`. */
bool ingest_output(Ingest *ingest, const char *name, const char *command, int64_t deadline_s,
                   const IngestOptions *options, GError **error);

bool ingest_commit(Ingest *ingest, GError **error);

/* Of InputReport, in the order of loading. Work that a failure of the database undid has none. */
const GPtrArray *ingest_reports(const Ingest *ingest);
