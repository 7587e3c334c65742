/* Runs a reader on bytes in memory and keeps what it gives, with no database. */
#pragma once

#include "ingest/format.h"

typedef struct {
    const Format *format; /* the highest bidder, or NULL */
    GArray *jobs;         /* of Job */
    GPtrArray *rejects;   /* of "LINE: reason" */
    int64_t skipped;
    int64_t checkpoint; /* the last offset, or 0 */
    char *failure;      /* the refusal or the reader's error, or NULL */
    GStringChunk *texts;
} ReadJobs;

/* `columns` and `zone` may be NULL, for none and UTC. */
ReadJobs *read_jobs(Text bytes, const char *columns, const char *zone);

void read_jobs_free(ReadJobs *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ReadJobs, read_jobs_free)

/* The last record with this number and task (UNKNOWN for none). Fails the test if there is none. */
const Job *read_jobs_find(const ReadJobs *result, int64_t number, int64_t task);
