#include "ingest/nodes/gpu_sample.h"

#include "core/statement.h"

/* After a longer gap in a host's snapshots, another file may hold those in between. */
#define LONGEST_GAP_S HOUR_S

enum {
    FIND_SPAN,
    SAVE_SPAN,
    ADD_TO_STAY,
    FIND_STAY,
    ADD_TO_DEVICE,
    STATEMENTS
};

static const char *const statement_names[STATEMENTS] = {
    [FIND_SPAN] = "gpu_samples/find_span",         [SAVE_SPAN] = "gpu_samples/save_span",
    [ADD_TO_STAY] = "gpu_samples/add_to_stay",     [FIND_STAY] = "gpu_samples/find_stay",
    [ADD_TO_DEVICE] = "gpu_samples/add_to_device",
};

typedef struct {
    int64_t first_time;
    int64_t last_time;
} GpuSpan;

typedef struct {
    LoadCounts *counts;
    Statement *statements[STATEMENTS];
    GHashTable *spans; /* host -> the GpuSpan that this input is extending */
} GpuWriter;

static void writer_free(void *state)
{
    GpuWriter *writer = state;
    for (int i = 0; i < STATEMENTS; i++) {
        sqlite3_finalize(writer->statements[i]);
    }
    g_hash_table_unref(writer->spans);
    g_free(writer);
}

static void *writer_open(Store *store, const ReadOptions *options, LoadCounts *counts,
                         GError **error)
{
    GpuWriter *writer = g_new0(GpuWriter, 1);
    writer->counts = counts;
    writer->spans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = 0; i < STATEMENTS; i++) {
        writer->statements[i] = statement_new(store, statement_names[i], error);
        if (writer->statements[i] == NULL) {
            writer_free(writer);
            return NULL;
        }
    }
    statement_bind_text(writer->statements[ADD_TO_STAY], ":cluster", text_of(options->cluster));
    return writer;
}

/* The column of the statement's only row; UNKNOWN if there is no row. */
static bool read_one(Statement *statement, const char *column, int64_t *value, GError **error)
{
    Step step = statement_step(statement, error);
    *value = step == STEP_ROW ? row_integer(statement, column) : UNKNOWN;
    sqlite3_reset(statement);
    return step != STEP_FAILED;
}

static void bind_stay(Statement *statement, const GpuSample *sample, const GpuJob *job)
{
    statement_bind_text(statement, ":host", text_of(sample->host));
    statement_bind_text(statement, ":scheduler", text_of(job->scheduler));
    statement_bind_integer(statement, ":number", job->number);
    statement_bind_integer(statement, ":task", job->task);
    statement_bind_text(statement, ":schedd", text_of(job->schedd));
    statement_bind_text(statement, ":start", text_of(job->start));
}

static bool add_job(GpuWriter *writer, const GpuSample *sample, const GpuJob *job, GError **error)
{
    Statement *add = writer->statements[ADD_TO_STAY];
    Statement *find = writer->statements[FIND_STAY];
    Statement *device = writer->statements[ADD_TO_DEVICE];
    bind_stay(add, sample, job);
    statement_bind_integer(add, ":time", sample->time);
    bind_stay(find, sample, job);
    int64_t stay = UNKNOWN;
    bool added = statement_run(add, error) && read_one(find, "id", &stay, error);
    statement_bind_integer(device, ":stay", stay);
    for (guint i = 0; added && i < job->readings->len; i++) {
        const GpuReading *reading = &g_array_index(job->readings, GpuReading, i);
        statement_bind_integer(device, ":device", reading->index);
        statement_bind_integer(device, ":use_pct", reading->use_pct);
        statement_bind_integer(device, ":mem_bytes", reading->mem_bytes);
        added = statement_run(device, error);
    }
    return added;
}

/* `covered_until` is where the stored span before the sample ends. A span never grows over another.
 */
static bool extend_span(GpuWriter *writer, const GpuSample *sample, int64_t covered_until,
                        GError **error)
{
    GpuSpan *span = g_hash_table_lookup(writer->spans, sample->host);
    if (span == NULL || span->last_time != covered_until
        || sample->time - span->last_time > LONGEST_GAP_S) {
        span = g_new(GpuSpan, 1);
        span->first_time = sample->time;
        g_hash_table_insert(writer->spans, g_strdup(sample->host), span);
    }
    span->last_time = sample->time;
    Statement *save = writer->statements[SAVE_SPAN];
    statement_bind_text(save, ":host", text_of(sample->host));
    statement_bind_integer(save, ":first_time", span->first_time);
    statement_bind_integer(save, ":last_time", span->last_time);
    return statement_run(save, error);
}

static bool writer_add(void *state, const void *fact, GError **error)
{
    GpuWriter *writer = state;
    const GpuSample *sample = fact;
    Statement *find = writer->statements[FIND_SPAN];
    statement_bind_text(find, ":host", text_of(sample->host));
    statement_bind_integer(find, ":time", sample->time);
    int64_t covered_until = UNKNOWN;
    if (!read_one(find, "last_time", &covered_until, error)) {
        return false;
    }
    if (sample->time <= covered_until) {
        writer->counts->known++;
        return true;
    }
    writer->counts->loaded++;
    bool added = extend_span(writer, sample, covered_until, error);
    for (guint i = 0; added && i < sample->jobs->len; i++) {
        added = add_job(writer, sample, sample->jobs->pdata[i], error);
    }
    return added;
}

const FactWriter gpu_sample_writer = {writer_open, writer_add, NULL, writer_free};

bool gpu_samples_apply(Store *store, bool all, GError **error)
{
    return (!all || store_run(store, "gpu_samples/renew", error))
           && store_run(store, "gpu_samples/apply", error);
}
