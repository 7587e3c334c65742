/* Logs in the Standard Workload Format of the Parallel Workloads Archive. */
#include "ingest/format.h"
#include "ingest/swf/record.h"

#define LOOK_AHEAD_BYTES ((size_t)(2 * MIB))
#define BID_LINES 20
#define LATEST_START_TIME INT64_C(100000000000)

typedef struct {
    Reading *reading;
    int64_t start_time;

    /* Some logs copy a request into the field for used memory. */
    int64_t memory_pairs;
    int64_t equal_memory_pairs;

    /* The last job is held back, since more of its parts may follow. */
    SwfRecord held;
    int64_t held_line; /* 0 if there is none */
} SwfLog;

static bool parse_quietly(Text line, SwfRecord *record)
{
    g_autofree char *fault = swf_record_parse(line, record);
    return fault == NULL;
}

/* The value of a header line such as "; UnixStartTime: 781275672". */
static bool header_value(Text line, const char *key, Text *value)
{
    Text rest = text_after(line, 1);
    bool found = text_starts(line, ";") && text_is_caseless(text_trim(text_cut(&rest, ':')), key);
    *value = text_word(&rest);
    return found;
}

static Bid swf_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    for (int others = 0; head.length > 0 && others < BID_LINES;) {
        Text line = text_trim(text_cut(&head, '\n'));
        Text value;
        SwfRecord record;
        if (header_value(line, "UnixStartTime", &value) || header_value(line, "MaxProcs", &value)) {
            return BID_CERTAIN;
        }
        if (line.length > 0 && !text_starts(line, ";")) {
            if (parse_quietly(line, &record)) {
                return others == 0 ? BID_LIKELY : BID_POSSIBLE;
            }
            others++;
        }
    }
    return BID_NONE;
}

static void count_memory_pair(SwfLog *log, const SwfRecord *record)
{
    double used = record->values[SWF_MEM_USED_KIB];
    double asked = record->values[SWF_MEM_REQ_KIB];
    if (used > 0 && asked > 0) {
        log->memory_pairs++;
        log->equal_memory_pairs += used == asked;
    }
}

/* Learns early whether the log copies requests into used memory, so that its first jobs are read
 * like the rest. */
static void look_ahead(SwfLog *log)
{
    Text ahead = text_head(input_peek(log->reading->input, LOOK_AHEAD_BYTES), LOOK_AHEAD_BYTES);
    while (ahead.length > 0) {
        SwfRecord record;
        if (parse_quietly(text_cut(&ahead, '\n'), &record)) {
            count_memory_pair(log, &record);
        }
    }
}

static bool release_held(SwfLog *log, GError **error)
{
    int64_t line = log->held_line;
    if (line == 0) {
        return true;
    }
    log->held_line = 0;
    count_memory_pair(log, &log->held);
    if (2 * log->equal_memory_pairs > log->memory_pairs) {
        log->held.values[SWF_MEM_USED_KIB] = -1;
    }
    SwfNames names;
    Job job = swf_record_job(&log->held, log->start_time, &names);
    return reading_job(log->reading, &job, line, error);
}

/* A job's parts follow each other, with or without a line for the whole, which then wins. */
static bool take_record(SwfLog *log, const SwfRecord *record, int64_t line, GError **error)
{
    bool same_job =
        log->held_line != 0 && log->held.values[SWF_NUMBER] == record->values[SWF_NUMBER];
    bool holds_parts = same_job && swf_record_is_part(&log->held);
    if (!holds_parts && !(same_job && swf_record_is_part(record))) {
        bool released = release_held(log, error);
        log->held = *record;
        log->held_line = line;
        return released;
    }
    if (!swf_record_is_part(record)) {
        log->held = *record;
    } else if (holds_parts) {
        swf_record_add_part(&log->held, record);
    }
    reading_skip(log->reading);
    return true;
}

static bool take_comment(SwfLog *log, Text comment, int64_t line, GError **error)
{
    Text value;
    if (!header_value(comment, "UnixStartTime", &value)) {
        return true;
    }
    /* Logs may have been joined: the held job belongs to the one before. */
    return release_held(log, error)
           && ((text_to_integer(value, &log->start_time) && log->start_time >= 0
                && log->start_time < LATEST_START_TIME)
               || failure(error, "line %" G_GINT64_FORMAT ": UnixStartTime is not in Unix seconds",
                          line));
}

static bool take_line(SwfLog *log, const Line *line, GError **error)
{
    Text text = text_trim(line->text);
    if (text.length == 0 || text_starts(text, ";")) {
        return take_comment(log, text, line->number, error);
    }
    SwfRecord record;
    g_autofree char *fault = swf_record_parse(text, &record);
    if (fault != NULL) {
        reading_reject(log->reading, line->number, "%s", fault);
        return true;
    }
    return take_record(log, &record, line->number, error);
}

static bool swf_read(Reading *reading, GError **error)
{
    SwfLog log = {.reading = reading};
    look_ahead(&log);
    for (Line line; reading_line(reading, &line);) {
        if (!take_line(&log, &line, error)) {
            return false;
        }
    }
    return release_held(&log, error);
}

const Format swf_format = {
    .name = "swf",
    .bid = swf_bid,
    .read = swf_read,
};
