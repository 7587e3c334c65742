/* Open Cluster Scheduler's accounting.jsonl, and its reporting.jsonl, which repeats the records. */
#include "ingest/format.h"
#include "ingest/json_records.h"
#include "ingest/sge/record.h"

typedef struct {
    Reading *reading;
    SgeSite site;
} SgeJsonReader;

static Text text_at(const json_t *object, const char *key)
{
    return json_text(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void fill_usage(const json_t *usage, SgeRecord *record)
{
    const json_t *kernel = json_object_get(usage, "rusage");
    record->ru_wallclock = number_at(kernel, "ru_wallclock");
    record->ru_utime = number_at(kernel, "ru_utime");
    record->ru_stime = number_at(kernel, "ru_stime");
    record->ru_maxrss_kib = number_at(kernel, "ru_maxrss");

    const json_t *sampled = json_object_get(usage, "eusage");
    sampled = sampled != NULL ? sampled : json_object_get(usage, "usage"); /* up to 9.0.5 */
    record->cpu_s = number_at(sampled, "cpu");
    record->mem_gib_s = number_at(sampled, "mem");
    record->io_gib = number_at(sampled, "io");
    record->maxvmem_bytes = number_at(sampled, "maxvmem");
    record->maxrss_bytes = number_at(sampled, "maxrss");
    record->has_maxrss = true;
}

/* The first of the keys that every record has, and this one lacks; or NULL. */
static const char *missing_number(const json_t *object)
{
    static const char *const keys[] = {"job_number", "start_time", "end_time", "failed",
                                       "exit_status"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (!json_is_number(json_object_get(object, keys[i]))) {
            return keys[i];
        }
    }
    return NULL;
}

static bool take_record(void *state, json_t *object, int64_t line, GError **error)
{
    SgeJsonReader *reader = state;
    Text type = text_at(object, "type");
    if (type.length > 0 && !text_is(type, "acct")) {
        reading_skip(reader->reading);
        return true;
    }
    const char *missing = missing_number(object);
    if (missing != NULL) {
        reading_reject(reader->reading, line, "%s is missing or not a number", missing);
        return true;
    }
    SgeRecord record = {
        .qname = text_at(object, "qname"),
        .hostname = text_at(object, "hostname"),
        .group = text_at(object, "group"),
        .owner = text_at(object, "owner"),
        .job_name = text_at(object, "job_name"),
        .account = text_at(object, "account"),
        .project = text_at(object, "project"),
        .granted_pe = text_at(object, "granted_pe"),
        .category = text_at(object, "category"),
        .pe_taskid = text_at(object, "pe_taskid"),
        .deleted_by = text_at(object, "deleted_by"),
        .submit_cmd = text_at(object, "submit_cmd_line"),
        .job_number = number_at(object, "job_number"),
        .task_number = number_at(object, "task_number"),
        .slots = number_at(object, "slots"),
        .failed = number_at(object, "failed"),
        .exit_status = number_at(object, "exit_status"),
        .submission_time = number_at(object, "submission_time"),
        .start_time = number_at(object, "start_time"),
        .end_time = number_at(object, "end_time"),
        .maxvmem_resident = reader->site.maxvmem == MAXVMEM_RESIDENT,
    };
    fill_usage(json_object_get(object, "usage"), &record);
    if (type.length > 0) {
        sge_record_undo_midnight(&record);
    }
    return sge_record_submit(&record, &reader->site, reader->reading, line, error);
}

static bool json_lines_read(Reading *reading, GError **error)
{
    SgeJsonReader reader = {reading, sge_site_load(reading->options)};
    bool fine = json_records_read(reading, NULL, take_record, &reader, error);
    sge_site_clear(&reader.site);
    return fine;
}

static Bid json_lines_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    Text json = json_records_start(head);
    return text_contains(json, "\"job_number\"") && text_contains(json, "\"submission_time\"")
               ? BID_CERTAIN
               : BID_NONE;
}

const Format sge_json_format = {
    .name = "sge-json",
    .bid = json_lines_bid,
    .read = json_lines_read,
};
