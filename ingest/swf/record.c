#include "ingest/swf/record.h"

#include "ingest/reader_values.h"

#include <math.h>

/* Keeps the product of a per-core figure, its unit and the cores inside 63 bits. */
#define VALUE_LIMIT 1e12
#define PRODUCT_LIMIT 1e15

/* A scheduler takes a moment to notice that a limit has passed, and to kill. */
#define KILL_DELAY_S 120
#define KILL_DELAY_SHARE 0.1

typedef enum {
    SWF_STATUS_FAILED = 0,
    SWF_STATUS_COMPLETED = 1,
    SWF_STATUS_PART = 2,
    SWF_STATUS_LAST_PART_COMPLETED = 3,
    SWF_STATUS_LAST_PART_FAILED = 4,
    SWF_STATUS_CANCELLED = 5,
} SwfStatus;

static double record_cores(const SwfRecord *record)
{
    const double *values = record->values;
    return values[SWF_CORES] >= 1 ? values[SWF_CORES] : values[SWF_CORES_REQ];
}

static char *check_values(const SwfRecord *record)
{
    const double *values = record->values;
    if (values[SWF_NUMBER] < 0 || values[SWF_NUMBER] != floor(values[SWF_NUMBER])) {
        return g_strdup_printf("%g is not a job number", values[SWF_NUMBER]);
    }
    double per_core =
        fmax(values[SWF_CPU_S], fmax(values[SWF_MEM_USED_KIB], values[SWF_MEM_REQ_KIB]));
    if (per_core * record_cores(record) > PRODUCT_LIMIT) {
        return g_strdup("CPU time or memory, times the processors, is impossibly large");
    }
    return NULL;
}

char *swf_record_parse(Text line, SwfRecord *record)
{
    int count = 0;
    for (Text word; (word = text_word(&line)).length > 0; count++) {
        if (count == SWF_FIELD_COUNT) {
            return g_strdup_printf("more than the %d fields of an SWF record", SWF_FIELD_COUNT);
        }
        double *value = &record->values[count];
        if (!text_to_number(word, value) || fabs(*value) > VALUE_LIMIT) {
            return g_strdup_printf("field %d is \"%.*s\", not a number up to %g", count + 1,
                                   QUOTED(word), VALUE_LIMIT);
        }
    }
    if (count < SWF_FIELD_COUNT) {
        return g_strdup_printf("%d fields, where an SWF record has %d", count, SWF_FIELD_COUNT);
    }
    return check_values(record);
}

bool swf_record_is_part(const SwfRecord *record)
{
    double status = record->values[SWF_STATUS];
    return status >= SWF_STATUS_PART && status <= SWF_STATUS_LAST_PART_FAILED;
}

static double known_sum(double a, double b)
{
    return a >= 0 && b >= 0 ? fmin(a + b, VALUE_LIMIT) : -1;
}

void swf_record_add_part(SwfRecord *whole, const SwfRecord *part)
{
    static const SwfField summed[] = {SWF_WAIT_S, SWF_RUN_S, SWF_CPU_S};
    double *values = whole->values;
    for (size_t i = 0; i < G_N_ELEMENTS(summed); i++) {
        values[summed[i]] = known_sum(values[summed[i]], part->values[summed[i]]);
    }
    values[SWF_MEM_USED_KIB] = fmax(values[SWF_MEM_USED_KIB], part->values[SWF_MEM_USED_KIB]);
    values[SWF_STATUS] = part->values[SWF_STATUS];
}

static int64_t whole_number(double value)
{
    return value >= 0 ? llround(value) : UNKNOWN;
}

/* Logs write 0, as well as -1, for a request or a peak that they do not have. */
static int64_t positive_number(double value)
{
    return value >= 1 ? llround(value) : UNKNOWN;
}

static int64_t job_total(const SwfRecord *record, SwfField field, double unit)
{
    double cores = record_cores(record);
    double total = record->values[field] * cores;
    return cores >= 1 && total >= 0 && total <= PRODUCT_LIMIT ? llround(total * unit) : UNKNOWN;
}

static int64_t job_memory(const SwfRecord *record, SwfField field)
{
    return record->values[field] > 0 ? job_total(record, field, (double)KIB) : UNKNOWN;
}

static Text name_of(double value, Label *label)
{
    label->text[0] = '\0';
    if (value >= 0) {
        g_snprintf(label->text, sizeof label->text, "%" G_GINT64_FORMAT, whole_number(value));
    }
    return text_of(label->text);
}

static bool stopped_at_limit(const SwfRecord *record)
{
    double limit_s = record->values[SWF_TIME_REQ_S];
    double over_s = record->values[SWF_RUN_S] - limit_s;
    return limit_s >= 1 && over_s >= 0 && over_s <= fmax(KILL_DELAY_S, limit_s * KILL_DELAY_SHARE);
}

static JobState record_state(const SwfRecord *record)
{
    switch (whole_number(record->values[SWF_STATUS])) {
    case SWF_STATUS_COMPLETED:
    case SWF_STATUS_LAST_PART_COMPLETED:
        return JOB_COMPLETED;
    case SWF_STATUS_FAILED:
    case SWF_STATUS_LAST_PART_FAILED:
        return stopped_at_limit(record) ? JOB_TIMEOUT : JOB_FAILED;
    case SWF_STATUS_CANCELLED:
        return stopped_at_limit(record) ? JOB_TIMEOUT : JOB_CANCELLED;
    case SWF_STATUS_PART:
        return JOB_PREEMPTED;
    default:
        return JOB_STATE_UNKNOWN;
    }
}

static void set_times(const SwfRecord *record, int64_t log_start_time, Job *job)
{
    const double *values = record->values;
    bool ran = values[SWF_RUN_S] > 0 || (values[SWF_RUN_S] == 0 && job->state != JOB_CANCELLED);
    job->wall_s = ran ? whole_number(values[SWF_RUN_S]) : UNKNOWN;
    if (values[SWF_SUBMIT_S] < 0) {
        return;
    }
    job->submit_time = log_start_time + whole_number(values[SWF_SUBMIT_S]);
    /* A log with no waits, such as a model's, dates its jobs by their start. */
    int64_t left_queue = job->submit_time + known_or(whole_number(values[SWF_WAIT_S]), 0);
    job->start_time = ran ? left_queue : UNKNOWN;
    job->end_time = left_queue + known_or(job->wall_s, 0);
}

Job swf_record_job(const SwfRecord *record, int64_t log_start_time, SwfNames *names)
{
    const double *values = record->values;
    Job job = job_blank(SCHEDULER_SWF);
    job.number = whole_number(values[SWF_NUMBER]);
    job.user = name_of(values[SWF_USER], &names->user);
    job.group = name_of(values[SWF_GROUP], &names->group);
    job.queue = name_of(values[SWF_QUEUE], &names->queue);
    job.name = job.stem = name_of(values[SWF_EXECUTABLE], &names->executable);
    job.state = record_state(record);
    set_times(record, log_start_time, &job);

    job.cores = positive_number(values[SWF_CORES]);
    job.cores_req = positive_number(values[SWF_CORES_REQ]);
    job.wall_req_s = positive_number(values[SWF_TIME_REQ_S]);
    job.mem_req_bytes = job_memory(record, SWF_MEM_REQ_KIB);
    job.cpu_ms = job_total(record, SWF_CPU_S, 1000);
    job.mem_peak_bytes = job_memory(record, SWF_MEM_USED_KIB);
    job.peak_basis = is_known(job.mem_peak_bytes) ? PEAK_TOTAL : PEAK_UNKNOWN;
    return job;
}
