/* The libFuzzer target of the reader that $FUZZ_READER names. */
#include "ingest/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Reads every byte, so that the sanitizer sees a text that points outside its record. */
static void read_text(const Text *text)
{
    g_free(text_copy(*text));
}

static void read_nothing(const void *number G_GNUC_UNUSED)
{
}

static bool take_job(void *state G_GNUC_UNUSED, const Job *job, int64_t line G_GNUC_UNUSED,
                     GError **error G_GNUC_UNUSED)
{
#define JOB_FIELD(type, name, ...) \
    _Generic(job->name, Text : read_text, default : read_nothing)(&job->name);
#include "core/job_fields.h"
#undef JOB_FIELD
    return true;
}

static bool take_fact(void *state G_GNUC_UNUSED, const void *fact G_GNUC_UNUSED,
                      int64_t line G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static void take_reject(void *state G_GNUC_UNUSED, int64_t line, const char *reason)
{
    g_assert(line >= 0 && reason[0] != '\0');
}

static void take_skip(void *state G_GNUC_UNUSED)
{
}

static void take_checkpoint(void *state, int64_t offset, int64_t line G_GNUC_UNUSED)
{
    g_assert(offset >= 0 && (size_t)offset <= ((const Text *)state)->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Sink sink = {take_job, take_fact, take_reject, take_skip, take_checkpoint};
    static ReadOptions options = {.section = "site"};
    if (options.config == NULL) {
        options.config = config_load(NULL, NULL);
        options.zone = g_time_zone_new("America/Chicago");
    }
    Text bytes = {(const char *)data, size};
    g_autoptr(Input) input = input_new_memory(bytes);
    Reading reading = {input, "fuzz", &options,
                       &sink, &bytes, .head = text_head(bytes, READING_HEAD_BYTES)};
    g_autoptr(GError) error = NULL;
    const Format *format = format_find(g_getenv("FUZZ_READER"));
    format->bid(bytes, &options);
    /* All the bids together cost far more than one reader, so they see only some inputs. */
    if (size % 32 == 0) {
        format_detect(bytes, &options);
    }
    bool is_read = format->read(&reading, &error);
    g_assert(is_read == (error == NULL));
    return 0;
}
