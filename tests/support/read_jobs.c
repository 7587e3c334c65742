#include "tests/support/read_jobs.h"

#include "tests/support/unit.h"

static void keep_text(ReadJobs *result, Text *text)
{
    if (text != NULL) {
        const char *data = text->length > 0 ? text->data : "";
        text->data = g_string_chunk_insert_len(result->texts, data, (gssize)text->length);
    }
}

static bool keep_job(void *state, const Job *job, int64_t line G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
    ReadJobs *result = state;
    Job copy = *job;
#define JOB_FIELD(type, name, ...) \
    keep_text(result, _Generic(copy.name, Text : &copy.name, default : NULL));
#include "core/job_fields.h"
#undef JOB_FIELD
    g_array_append_val(result->jobs, copy);
    return true;
}

static void keep_reject(void *state, int64_t line, const char *reason)
{
    ReadJobs *result = state;
    g_ptr_array_add(result->rejects, g_strdup_printf("%" G_GINT64_FORMAT ": %s", line, reason));
}

static void count_skip(void *state)
{
    ((ReadJobs *)state)->skipped++;
}

static void keep_checkpoint(void *state, int64_t offset, int64_t line G_GNUC_UNUSED)
{
    ((ReadJobs *)state)->checkpoint = offset;
}

static const Sink keeping_sink = {
    .job = keep_job,
    .reject = keep_reject,
    .skip = count_skip,
    .checkpoint = keep_checkpoint,
};

ReadJobs *read_jobs(Text bytes, const char *columns, const char *zone)
{
    g_autoptr(Config) config = config_load(NULL, NULL);
    g_autoptr(GTimeZone) time_zone = zone_new(zone != NULL ? zone : "UTC", NULL);
    g_autoptr(Input) input = input_new_memory(bytes);
    ReadOptions options = {
        .columns = columns, .zone = time_zone, .config = config, .section = "site"};
    ReadJobs *result = g_new(ReadJobs, 1);
    *result = (ReadJobs){
        .format = format_detect(bytes, &options),
        .jobs = g_array_new(FALSE, FALSE, sizeof(Job)),
        .rejects = g_ptr_array_new_with_free_func(g_free),
        .texts = g_string_chunk_new(4096),
    };
    Reading reading = {input,         "memory", &options,
                       &keeping_sink, result,   .head = text_head(bytes, READING_HEAD_BYTES)};
    g_autoptr(GError) error = NULL;
    if (result->format == NULL || result->format->writer != NULL) {
        result->failure = g_strdup("not job records");
    } else if (result->format->refusal != NULL) {
        result->failure = g_strdup(result->format->refusal);
    } else if (!result->format->read(&reading, &error)) {
        result->failure = g_strdup(error->message);
    }
    return result;
}

void read_jobs_free(ReadJobs *result)
{
    g_array_unref(result->jobs);
    g_ptr_array_unref(result->rejects);
    g_string_chunk_free(result->texts);
    g_free(result->failure);
    g_free(result);
}

const Job *read_jobs_find(const ReadJobs *result, int64_t number, int64_t task)
{
    for (guint i = result->jobs->len; i > 0; i--) {
        const Job *job = &g_array_index(result->jobs, Job, i - 1);
        if (job->number == number && job->task == task) {
            return job;
        }
    }
    fail_msg("job %" G_GINT64_FORMAT " was not read", number);
    return NULL;
}
