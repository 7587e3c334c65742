#include "ingest/batch_queue.h"

#include "ingest/jobs/fields.h"

#define BATCH_RECORDS 2048
#define BATCH_TEXT_BYTES ((size_t)(512 * KIB))
/* Enough for parsing to go on during a commit. */
#define BATCH_LIMIT 12

typedef struct {
    QueuedRecord records[BATCH_RECORDS];
    size_t count;
    GPtrArray *own_texts; /* those that are long, or had to be mended */
    size_t own_bytes;
    size_t text_bytes;
    char text[BATCH_TEXT_BYTES];
    bool is_last;
} Batch;

struct BatchQueue {
    BatchConsumer consume;
    void *state;
    bool threaded;
    GThread *thread; /* started by the first full batch: most files have none */
    GAsyncQueue *full;
    GAsyncQueue *empty;
    int batch_count;
    Batch *filling;
    bool is_ahead; /* of the consumer, so that this thread has time to make digests */
    const char *cluster;
    GString *stem;
    gint failed;
    GError *error;
};

static Batch *batch_new(BatchQueue *queue)
{
    Batch *batch = g_new(Batch, 1);
    batch->count = batch->own_bytes = batch->text_bytes = 0;
    batch->own_texts = g_ptr_array_new_with_free_func(g_free);
    batch->is_last = false;
    queue->batch_count++;
    return batch;
}

static void batch_free(void *data)
{
    Batch *batch = data;
    g_ptr_array_unref(batch->own_texts);
    g_free(batch);
}

BatchQueue *batch_queue_new(BatchConsumer consume, void *state, bool threaded, const char *cluster)
{
    BatchQueue *queue = g_new(BatchQueue, 1);
    *queue = (BatchQueue){
        .consume = consume,
        .state = state,
        .threaded = threaded,
        .cluster = cluster,
        .stem = g_string_new(NULL),
        .full = g_async_queue_new(),
        .empty = g_async_queue_new_full(batch_free),
    };
    queue->filling = batch_new(queue);
    return queue;
}

static void consume_batch(BatchQueue *queue, Batch *batch)
{
    if (queue->error == NULL && batch->count > 0
        && !queue->consume(queue->state, batch->records, batch->count, &queue->error)) {
        g_atomic_int_set(&queue->failed, true);
    }
    batch->count = batch->own_bytes = batch->text_bytes = 0;
    g_ptr_array_set_size(batch->own_texts, 0);
    g_async_queue_push(queue->empty, batch);
}

static void *consume_all(void *data)
{
    BatchQueue *queue = data;
    for (bool is_last = false; !is_last;) {
        Batch *batch = g_async_queue_pop(queue->full);
        is_last = batch->is_last;
        consume_batch(queue, batch);
    }
    return NULL;
}

/* With `waits`, it returns once every batch has been consumed. */
static void send_batch(BatchQueue *queue, bool waits)
{
    if (queue->threaded && queue->thread == NULL) {
        queue->thread = g_thread_try_new("store", consume_all, queue, NULL);
    }
    if (queue->thread != NULL) {
        queue->is_ahead = g_async_queue_length(queue->full) > 0;
        g_async_queue_push(queue->full, queue->filling);
    } else {
        consume_batch(queue, queue->filling);
    }
    for (; waits && queue->batch_count > 1; queue->batch_count--) {
        batch_free(g_async_queue_pop(queue->empty));
    }
    queue->filling = waits || queue->batch_count == BATCH_LIMIT
                         ? g_async_queue_pop(queue->empty)
                         : g_async_queue_try_pop(queue->empty);
    queue->filling = queue->filling != NULL ? queue->filling : batch_new(queue);
}

static bool finish_record(BatchQueue *queue)
{
    Batch *batch = queue->filling;
    if (++batch->count == BATCH_RECORDS
        || batch->text_bytes + batch->own_bytes > BATCH_TEXT_BYTES - 16 * KIB) {
        /* Huge records are stored before more are read, or they would fill the memory. */
        send_batch(queue, batch->own_bytes > 2 * BATCH_TEXT_BYTES);
    }
    return !g_atomic_int_get(&queue->failed);
}

/* True if every byte is ASCII and none is NUL. */
static bool is_plain(const char *bytes, size_t length)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t marks = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        marks |= word | (word - ones);
    }
    for (; at < length; at++) {
        marks |= (uint8_t)bytes[at] | (uint8_t)(bytes[at] - 1);
    }
    return (marks & ones * 0x80) == 0;
}

static Text own_text(Batch *batch, Text text)
{
    char *valid = g_utf8_make_valid(text.data, (gssize)text.length);
    g_ptr_array_add(batch->own_texts, valid);
    text = text_of(valid);
    batch->own_bytes += text.length;
    return text;
}

static Text copy_text(Batch *batch, Text text)
{
    if (text.length > BATCH_TEXT_BYTES - batch->text_bytes) {
        return own_text(batch, text);
    }
    text.data = memcpy(batch->text + batch->text_bytes, text.data, text.length);
    batch->text_bytes += text.length;
    return text;
}

static void mend_texts(Batch *batch, Job *job)
{
    for (JobFieldId field = 0; field < JOB_FIELD_COUNT; field++) {
        Text text = field_text(job, field);
        if (!g_utf8_validate(text.data, (gssize)text.length, NULL)) {
            field_set(job, field, UNKNOWN, own_text(batch, text));
        }
    }
}

bool batch_queue_add_job(BatchQueue *queue, const Job *job, int64_t line)
{
    Batch *batch = queue->filling;
    QueuedRecord *record = &batch->records[batch->count];
    job_arrival_fill(&record->job, job, queue->cluster);
    record->line = line;
    record->reason.length = 0;
    Job *own = &record->job.run.job;
    size_t start = batch->text_bytes;
    FOR_EACH_FIELD (field) {
        Text text = field_text(own, field);
        if (job_fields[field].type == FIELD_IS_TEXT) {
            field_set(own, field, UNKNOWN,
                      text.length > 0 ? copy_text(batch, text) : (Text){"", 0});
        }
    }
    if (!is_plain(batch->text + start, batch->text_bytes - start)) {
        mend_texts(batch, own);
    }
    if (queue->is_ahead) {
        job_arrival_digest(&record->job, queue->stem);
    }
    return finish_record(queue);
}

bool batch_queue_add_reject(BatchQueue *queue, const char *reason, int64_t fingerprint,
                            int64_t line)
{
    Batch *batch = queue->filling;
    batch->records[batch->count] = (QueuedRecord){
        .line = line,
        .reason = own_text(batch, text_of(reason)),
        .fingerprint = fingerprint,
    };
    return finish_record(queue);
}

bool batch_queue_drain(BatchQueue *queue)
{
    send_batch(queue, true);
    return !g_atomic_int_get(&queue->failed);
}

bool batch_queue_finish(BatchQueue *queue, GError **error)
{
    queue->filling->is_last = true;
    if (queue->thread != NULL) {
        g_async_queue_push(queue->full, queue->filling);
        g_thread_join(queue->thread);
    } else {
        consume_batch(queue, queue->filling);
    }
    bool consumed = queue->error == NULL;
    if (!consumed) {
        g_propagate_error(error, queue->error);
    }
    g_async_queue_unref(queue->full);
    g_async_queue_unref(queue->empty);
    g_string_free(queue->stem, true);
    g_free(queue);
    return consumed;
}
