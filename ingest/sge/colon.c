/* The accounting file in its colon format, and the reporting file, which repeats its records. */
#include "ingest/format.h"
#include "ingest/sge/record.h"
#include "ingest/split.h"

#include <stddef.h>

/* Counted from 0. */
enum {
    COLUMN_QNAME = 0,
    COLUMN_HOSTNAME = 1,
    COLUMN_GROUP = 2,
    COLUMN_OWNER = 3,
    COLUMN_JOB_NAME = 4,
    COLUMN_JOB_NUMBER = 5,
    COLUMN_ACCOUNT = 6,
    COLUMN_SUBMISSION_TIME = 8,
    COLUMN_START_TIME = 9,
    COLUMN_END_TIME = 10,
    COLUMN_FAILED = 11,
    COLUMN_EXIT_STATUS = 12,
    COLUMN_RU_WALLCLOCK = 13,
    COLUMN_RU_UTIME = 14,
    COLUMN_RU_STIME = 15,
    COLUMN_RU_MAXRSS = 16,
    COLUMN_PROJECT = 31,
    COLUMN_GRANTED_PE = 33,
    COLUMN_SLOTS = 34,
    COLUMN_TASK_NUMBER = 35,
    COLUMN_CPU = 36,
    COLUMN_MEM = 37,
    COLUMN_IO = 38,
    COLUMN_CATEGORY = 39,
    COLUMN_IOW = 40,
    COLUMN_PE_TASKID = 41,
    COLUMN_MAXVMEM = 42,
    COLUMN_QDEL_INFO = 46,
    COLUMN_MAXRSS = 47,
    COLUMN_CWD = 50,
    COLUMN_SUBMIT_CMD = 51,
};

enum {
    COLUMNS_SUN_6_0 = 43,
    COLUMNS_SUN_6_2 = 45,
    COLUMNS_UNIVA_8_2 = 52,
    COLUMNS_KEPT = 128, /* room for the colons of a category */
};

/* A prompt or a title may stand on this many lines before the first record. */
#define PREAMBLE_LINES 10
#define EARLIEST_TIME 1e8

typedef struct {
    Text at[COLUMNS_KEPT];
    size_t count;
} Columns;

typedef struct {
    const char *name;
    size_t column;
    size_t offset;
} NumberColumn;

#define NUMBER(name, column, member)              \
    {                                             \
        name, column, offsetof(SgeRecord, member) \
    }

static const NumberColumn number_columns[] = {
    NUMBER("job_number", COLUMN_JOB_NUMBER, job_number),
    NUMBER("submission_time", COLUMN_SUBMISSION_TIME, submission_time),
    NUMBER("start_time", COLUMN_START_TIME, start_time),
    NUMBER("end_time", COLUMN_END_TIME, end_time),
    NUMBER("failed", COLUMN_FAILED, failed),
    NUMBER("exit_status", COLUMN_EXIT_STATUS, exit_status),
    NUMBER("ru_utime", COLUMN_RU_UTIME, ru_utime),
    NUMBER("ru_stime", COLUMN_RU_STIME, ru_stime),
    NUMBER("ru_maxrss", COLUMN_RU_MAXRSS, ru_maxrss_kib),
    NUMBER("slots", COLUMN_SLOTS, slots),
    NUMBER("task_number", COLUMN_TASK_NUMBER, task_number),
    NUMBER("cpu", COLUMN_CPU, cpu_s),
    NUMBER("mem", COLUMN_MEM, mem_gib_s),
    NUMBER("io", COLUMN_IO, io_gib),
    NUMBER("maxvmem", COLUMN_MAXVMEM, maxvmem_bytes),
};

static void split(Text line, Columns *columns)
{
    columns->count = split_text(line, text_of(":"), columns->at, COLUMNS_KEPT);
}

/* Without its empty fraction, a size in bytes is short enough for the quick way. */
static bool parse_number(Text text, double *value)
{
    return text_to_number(text_ends(text, ".000000") ? text_head(text, text.length - 7) : text,
                          value);
}

static bool is_number(Text text)
{
    double value = 0;
    return parse_number(text, &value);
}

static bool is_pe_taskid(Text text)
{
    return text_is(text, "NONE") || text.length == 0
           || (g_ascii_isdigit(text.data[0]) && text_contains(text, ".") && !is_number(text));
}

/* Widens the category over the colons in its values, until iow, pe_taskid and maxvmem follow. */
static bool mend_category(Columns *columns)
{
    Text *category = &columns->at[COLUMN_CATEGORY];
    for (size_t extra = 0; COLUMN_MAXVMEM + extra < columns->count; extra++) {
        const Text *shifted = columns->at + extra;
        if (is_pe_taskid(shifted[COLUMN_PE_TASKID]) && is_number(shifted[COLUMN_IOW])) {
            category->length = (size_t)(shifted[COLUMN_IOW].data - 1 - category->data);
            columns->count -= extra;
            memmove(category + 1, category + 1 + extra,
                    (columns->count - COLUMN_IOW) * sizeof(Text));
            return true;
        }
    }
    return false;
}

/* Takes "TIME:TYPE:" off a line of the reporting file. Empty for any other line. */
static Text take_report_type(Text *line)
{
    if (line->length == 0 || !g_ascii_isdigit(line->data[0])) {
        return text_of(NULL);
    }
    static const char *const types[] = {
        "acct",    "job_log",         "new_job",  "queue",  "queue_consumable",
        "host",    "host_consumable", "sharelog", "new_ar", "ar_log",
        "ar_acct", "ar_attribute",    "job_done",
    };
    Text rest = *line;
    bool timed = is_number(text_cut(&rest, ':'));
    Text type = text_cut(&rest, ':');
    for (size_t i = 0; timed && i < G_N_ELEMENTS(types); i++) {
        if (text_is(type, types[i])) {
            *line = rest;
            return type;
        }
    }
    return text_of(NULL);
}

static void fill_texts(const Columns *columns, SgeRecord *record)
{
    const Text *at = columns->at;
    record->qname = at[COLUMN_QNAME];
    record->hostname = at[COLUMN_HOSTNAME];
    record->group = at[COLUMN_GROUP];
    record->owner = at[COLUMN_OWNER];
    record->job_name = at[COLUMN_JOB_NAME];
    record->account = at[COLUMN_ACCOUNT];
    record->project = at[COLUMN_PROJECT];
    record->granted_pe = at[COLUMN_GRANTED_PE];
    record->category = at[COLUMN_CATEGORY];
    record->pe_taskid = at[COLUMN_PE_TASKID];
    if (columns->count >= COLUMNS_UNIVA_8_2) {
        record->deleted_by = at[COLUMN_QDEL_INFO];
        record->cwd = at[COLUMN_CWD];
        record->submit_cmd = at[COLUMN_SUBMIT_CMD];
        record->has_maxrss = parse_number(at[COLUMN_MAXRSS], &record->maxrss_bytes);
    }
}

/* Returns the column that is not a number, or NULL. */
static const NumberColumn *fill_numbers(const Columns *columns, SgeRecord *record)
{
    for (size_t i = 0; i < G_N_ELEMENTS(number_columns); i++) {
        const NumberColumn *number = &number_columns[i];
        if (!parse_number(columns->at[number->column], (void *)((char *)record + number->offset))) {
            return number;
        }
    }
    return NULL;
}

static bool is_in_milliseconds(const SgeRecord *record)
{
    double time = MAX(record->submission_time, record->end_time);
    return sge_time_to_seconds(time) < time;
}

typedef struct {
    Reading *reading;
    SgeSite site;
    bool may_be_soge; /* by the last version line */
    char last_queue[64];
    size_t last_count; /* of the previous record's columns; 0 before the first */
} ColonReader;

/* Whether a line with no newline has every column that it should. */
static bool is_whole(const ColonReader *reader, const Columns *columns, const SgeRecord *record)
{
    size_t usual = is_in_milliseconds(record) ? COLUMNS_UNIVA_8_2 : COLUMNS_SUN_6_2;
    Text last = columns->at[columns->count - 1];
    return columns->count >= (reader->last_count > 0 ? MIN(reader->last_count, usual) : usual)
           && (columns->count == COLUMNS_SUN_6_0 ? text_ends(last, ".000000") : last.length > 0);
}

static void reject_line(ColonReader *reader, const Line *line, const Columns *columns,
                        const NumberColumn *faulty)
{
    bool is_preamble = reader->last_count == 0 && line->number <= PREAMBLE_LINES
                       && columns->count <= COLUMN_SUBMISSION_TIME;
    if (is_preamble || text_is_caseless(columns->at[COLUMN_QNAME], "qname")) {
        return;
    }
    if (!line->terminated) {
        reading_unfinished(reader->reading, line->number);
    } else if (faulty != NULL) {
        reading_reject(reader->reading, line->number, "%s is not a number: \"%.*s\"", faulty->name,
                       TEXT_ARGS(text_head(columns->at[faulty->column], 20)));
    } else if (columns->count < COLUMNS_SUN_6_0) {
        reading_reject(reader->reading, line->number,
                       "%zu columns, but an accounting record has at least 43", columns->count);
    } else {
        reading_reject(reader->reading, line->number,
                       "iow, pe_taskid and maxvmem do not follow the category");
    }
}

/* Of the writers of 45 columns, only Son of Grid Engine and early Univa have a version 8. */
static void note_version(ColonReader *reader, Text line)
{
    if (text_starts(line, "# Version: ")) {
        reader->may_be_soge = text_starts(line, "# Version: 8.");
    }
}

static bool is_maxvmem_resident(const ColonReader *reader, const Columns *columns,
                                const SgeRecord *record)
{
    if (reader->site.maxvmem != MAXVMEM_BY_RECORD) {
        return reader->site.maxvmem == MAXVMEM_RESIDENT;
    }
    return reader->may_be_soge && columns->count == COLUMNS_SUN_6_2 && !is_in_milliseconds(record)
           && !text_ends(record->category, "no_explicit_binding");
}

static bool read_numbers(Text line, SgeRecord *record)
{
    Columns columns;
    split(line, &columns);
    return mend_category(&columns) && fill_numbers(&columns, record) == NULL;
}

/* What was appended to a record that is cut short: a file's first comment or a whole record. Empty
 * if nothing was. The appended record's queue is glued to a cut value, so it is kept only if it is
 * the last record's. */
static Text appended_part(const ColonReader *reader, Text line, const Columns *columns)
{
    static const char comment[] = "# Version: ";
    const char *found = memmem(line.data, line.length, comment, strlen(comment));
    if (found != NULL) {
        return text_after(line, (size_t)(found - line.data));
    }
    for (size_t column = 1; column + COLUMNS_SUN_6_0 <= columns->count; column++) {
        Text glued = columns->at[column];
        size_t kept = text_is(columns->at[column - 1], "acct") ? glued.length
                      : text_ends(glued, reader->last_queue)   ? strlen(reader->last_queue)
                                                               : 0;
        Text rest = text_after(line, (size_t)(glued.data - line.data) + glued.length - kept);
        SgeRecord record;
        if (read_numbers(rest, &record) && record.submission_time >= EARLIEST_TIME) {
            return rest;
        }
    }
    return text_of(NULL);
}

static void remember(ColonReader *reader, const Columns *columns)
{
    Text queue = text_head(columns->at[COLUMN_QNAME], sizeof reader->last_queue - 1);
    *(char *)mempcpy(reader->last_queue, queue.data, queue.length) = '\0';
    reader->last_count = columns->count;
}

static bool take_line(ColonReader *reader, const Line *line, GError **error)
{
    Text text = text_trim(line->text);
    if (text.length <= 1 || text.data[0] == '#') {
        note_version(reader, text);
        return true;
    }
    Text type = take_report_type(&text);
    if (type.length > 0 && !text_is(type, "acct")) {
        reading_skip(reader->reading);
        return true;
    }
    Columns columns;
    split(text, &columns);
    Text appended =
        columns.count != reader->last_count ? appended_part(reader, text, &columns) : text_of(NULL);
    if (appended.length > 0) {
        reading_reject_cut(reader->reading, line->number);
        return take_line(reader, &(Line){appended, line->number, line->terminated, false}, error);
    }
    SgeRecord record = {0};
    const NumberColumn *faulty = NULL;
    if (!mend_category(&columns) || (faulty = fill_numbers(&columns, &record)) != NULL
        || (!line->terminated && !is_whole(reader, &columns, &record))) {
        reject_line(reader, line, &columns, faulty);
        return true;
    }
    fill_texts(&columns, &record);
    if (type.length > 0 && parse_number(columns.at[COLUMN_RU_WALLCLOCK], &record.ru_wallclock)) {
        sge_record_undo_midnight(&record);
    }
    record.maxvmem_resident = is_maxvmem_resident(reader, &columns, &record);
    remember(reader, &columns);
    return sge_record_submit(&record, &reader->site, reader->reading, line->number, error);
}

static bool colon_read(Reading *reading, GError **error)
{
    ColonReader reader = {reading, sge_site_load(reading->options), .may_be_soge = true};
    Text head = reading->head;
    for (int i = 0; i < PREAMBLE_LINES; i++) {
        note_version(&reader, text_cut(&head, '\n'));
    }
    /* A resumed load sees only the head, not the version lines of files joined to it. */
    bool by_head = reader.may_be_soge;
    bool fine = true;
    for (Line line; fine && reading_line(reading, &line);) {
        fine = take_line(&reader, &line, error);
        if (fine && line.terminated && reader.may_be_soge == by_head) {
            reading_checkpoint(reading);
        }
    }
    sge_site_clear(&reader.site);
    return fine;
}

static Bid colon_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    bool has_banner = text_starts(head, "# Version: ")
                      && text_contains(text_head(head, KIB), "# DO NOT MODIFY THIS FILE MANUALLY");
    for (int i = 0; i < 100 && head.length > 0; i++) {
        Text line = text_trim(text_cut(&head, '\n'));
        if (text_starts(line, "{")) {
            return BID_NONE;
        }
        SgeRecord record;
        if (take_report_type(&line).length > 0 || read_numbers(line, &record)) {
            return BID_CERTAIN;
        }
    }
    return has_banner ? BID_LIKELY : BID_NONE;
}

const Format sge_colon_format = {
    .name = "sge",
    .bid = colon_bid,
    .read = colon_read,
};
