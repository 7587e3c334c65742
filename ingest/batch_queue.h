/* Carries records from the thread that parses to a thread that stores them. */
#pragma once

#include "core/error.h"
#include "ingest/jobs/job_writer.h"

/* A job or, if `reason` is set, a record that was rejected. */
typedef struct {
    JobArrival job;
    int64_t line;
    Text reason;
    int64_t fingerprint;
} QueuedRecord;

/* Gets the records in order, on one thread at a time. After it fails it gets no more. */
typedef bool (*BatchConsumer)(void *state, QueuedRecord *records, size_t count, GError **error);

typedef struct BatchQueue BatchQueue;

/* Unless `threaded`, the consumer is called from within the functions below. `cluster` is for
 * job_arrival_fill. */
BatchQueue *batch_queue_new(BatchConsumer consume, void *state, bool threaded, const char *cluster);

/* These copy the texts, as valid UTF-8. False once the consumer is known to have failed. */
bool batch_queue_add_job(BatchQueue *queue, const Job *job, int64_t line);
bool batch_queue_add_reject(BatchQueue *queue, const char *reason, int64_t fingerprint,
                            int64_t line);

/* Waits until all that was added has been consumed. False if the consumer has failed. */
bool batch_queue_drain(BatchQueue *queue);

/* Waits until all is consumed, and frees the queue. Fails with the consumer's error. */
bool batch_queue_finish(BatchQueue *queue, GError **error);
