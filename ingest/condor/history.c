/* Ads as "Name = value" lines. In the history file a banner ends each; from -long, a blank line;
 * in a per-job file, nothing. */
#include "ingest/condor/job_ad.h"
#include "ingest/condor/seam.h"
#include "ingest/format.h"

/* A prompt or a title may stand on this many lines before the first ad. */
#define PREAMBLE_LINES 10

typedef enum {
    END_NONE, /* the bytes at hand ran out */
    END_BLANK_LINE,
    END_BANNER,
    END_OTHER_BANNER, /* of an epoch or a transfer */
    END_STRAY_LINE,   /* a line that stands before an ad and is no part of it */
} AdEnding;

typedef struct {
    AdEnding ending;
    size_t length;      /* with what ends it */
    int64_t line_count; /* likewise */
    bool has_attributes;
    bool run_together;  /* it names two jobs */
    bool repeats;       /* it has twice what an ad has once */
    int ids;            /* its ClusterId lines */
    int64_t stray_line; /* counted from 1; 0 if all are attributes */
    size_t gap;         /* the offset of the last blank line after ClusterId */
} AdRecord;

typedef struct {
    Reading *reading;
    Ad *ad;
    bool has_banners;
    uint32_t usual; /* which of `landmarks` the previous ad had */
} HistoryReader;

/* If one ad of a dump has one of these, all do. So a last ad that lacks one is cut short. */
static const Attribute landmarks[] = {
    ATTR_CLUSTER_ID,    ATTR_PROC_ID,        ATTR_OWNER,          ATTR_STATUS, ATTR_Q_DATE,
    ATTR_TOTAL_WALL,    ATTR_USER_CPU,       ATTR_REQUEST_CPUS,   ATTR_IWD,    ATTR_USER,
    ATTR_GLOBAL_JOB_ID, ATTR_REQUEST_MEMORY, ATTR_ENTERED_STATUS,
};

static uint32_t landmarks_in(const Ad *ad)
{
    uint32_t found = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(landmarks); i++) {
        found |= (uint32_t)ad_has(ad, landmarks[i]) << i;
    }
    return found;
}

/* "*** Offset = 0 ...", and not "*** EPOCH ClusterId=1 ...". */
static bool is_history_banner(Text line)
{
    Text rest = text_after(line, 3);
    text_word(&rest);
    Text second = text_word(&rest);
    return second.length == 0 || text_is(second, "=");
}

/* HTCondor 7 repeated the attributes that change as a job runs. */
static bool is_set_once(Attribute attribute)
{
    return attribute == ATTR_CLUSTER_ID || attribute == ATTR_PROC_ID
           || attribute == ATTR_GLOBAL_JOB_ID || attribute == ATTR_Q_DATE || attribute == ATTR_OWNER
           || attribute == ATTR_CMD || attribute == ATTR_IWD || attribute == ATTR_MY_TYPE;
}

static void take_attribute(Ad *ad, AdRecord *record, Attribute attribute, Text value)
{
    record->has_attributes = true;
    if (attribute == ATTR_NONE) {
        return;
    }
    value = g_ascii_isspace(value.data[value.length - 1]) ? text_trim(value) : value;
    bool identifies = attribute == ATTR_CLUSTER_ID || attribute == ATTR_PROC_ID
                      || attribute == ATTR_GLOBAL_JOB_ID;
    if (ad_has(ad, attribute)) {
        record->run_together |= identifies && !text_equal(ad->values[attribute], value);
        record->repeats |= is_set_once(attribute);
    }
    record->ids += attribute == ATTR_CLUSTER_ID;
    ad->values[attribute] = value;
}

static void take_other_line(HistoryReader *reader, AdRecord *record, Text line)
{
    Text name;
    Text value;
    if (text_starts(line, "***")) {
        record->ending = is_history_banner(line) ? END_BANNER : END_OTHER_BANNER;
    } else if (ad_split_line(line, &name, &value)) {
        take_attribute(reader->ad, record, attribute_find(&reader->ad->index, name),
                       value.length > 0 ? value : text_of("undefined"));
    } else if (text_trim(line).length > 0) {
        record->stray_line = record->stray_line > 0 ? record->stray_line : record->line_count;
        record->ending = record->has_attributes ? END_NONE : END_STRAY_LINE;
    } else if (!reader->has_banners || !record->has_attributes) {
        record->ending = END_BLANK_LINE;
    } else if (ad_has(reader->ad, ATTR_CLUSTER_ID) && !record->run_together) {
        record->gap = record->length;
    }
}

/* Reads one record from the start of `bytes` into the ad. A last line with no newline counts only
 * if `is_last`. */
static AdRecord scan(HistoryReader *reader, Text bytes, bool is_last)
{
    AdRecord record = {0};
    Ad *ad = reader->ad;
    ad_reset(ad);
    while (record.ending == END_NONE && record.length < bytes.length) {
        const char *start = bytes.data + record.length;
        const char *end = memchr(start, '\n', bytes.length - record.length);
        if (end == NULL && !is_last) {
            break;
        }
        Text line = {start, end != NULL ? (size_t)(end - start) : bytes.length - record.length};
        record.line_count++;
        const char *space = memchr(start, ' ', line.length);
        size_t name_length = space != NULL ? (size_t)(space - start) : 0;
        if (name_length > 0 && name_length + 3 < line.length && memcmp(space, " = ", 3) == 0) {
            take_attribute(ad, &record, attribute_find(&ad->index, text_head(line, name_length)),
                           text_after(line, name_length + 3));
        } else {
            take_other_line(reader, &record, line);
        }
        record.length += line.length + (end != NULL);
        if (record.run_together && record.gap > 0) {
            /* A -long dump was joined to a history file. */
            record = scan(reader, text_head(bytes, record.gap), true);
            record.ending = END_BLANK_LINE;
        }
    }
    ad->lines = text_head(bytes, record.length);
    /* The schedd writes no blank line, so an ad that ends in one is whole, and from -long. */
    if (record.ending == END_NONE && is_last && record.gap > 0
        && text_trim(text_after(bytes, record.gap)).length == 0) {
        record.ending = END_BLANK_LINE;
    }
    return record;
}

/* Stops early at a record that is too long. */
static AdRecord next_record(HistoryReader *reader)
{
    for (size_t wanted = 1;;) {
        Text bytes = input_peek(reader->reading->input, wanted);
        bool is_last = bytes.length < wanted;
        AdRecord record = scan(reader, bytes, is_last);
        if (record.ending != END_NONE || is_last) {
            return record;
        }
        if (bytes.length > RECORD_LIMIT_BYTES) {
            return (AdRecord){.length = bytes.length};
        }
        wanted = MIN(2 * bytes.length, RECORD_LIMIT_BYTES) + 1;
    }
}

static void pass_over_record(const HistoryReader *reader)
{
    Input *input = reader->reading->input;
    reading_reject(reader->reading, input_line_number(input),
                   "the record is longer than the limit of 16 MiB");
    for (Line line; input_line(input, '\n', &line);) {
        bool blank = !line.too_long && text_trim(line.text).length == 0;
        if (text_starts(line.text, "***") || (blank && !reader->has_banners)) {
            return;
        }
    }
}

/* Whether an ad that only the end of the input ends is whole. The schedd may be writing it. */
static bool is_whole(const HistoryReader *reader, const AdRecord *record)
{
    const Ad *ad = reader->ad;
    const char *name = reader->reading->name;
    bool is_live = strcmp(name, "history") == 0 || g_str_has_suffix(name, "/history");
    return !reader->has_banners && !is_live && record->stray_line == 0
           && (landmarks_in(ad) & reader->usual) == reader->usual
           && (ad_has(ad, ATTR_GLOBAL_JOB_ID) || ad_has(ad, ATTR_PROC_ID));
}

/* A prompt, a comment, or the heading that the tools print for each schedd. */
static bool is_remark(Text line, int64_t number)
{
    return number <= PREAMBLE_LINES || !text_ends(line, "\n") || text_starts(line, "-- ")
           || text_starts(line, "#") || text_contains(line, "condor_");
}

static bool take_record(HistoryReader *reader, const AdRecord *record, GError **error)
{
    Reading *reading = reader->reading;
    int64_t line = input_line_number(reading->input);
    if (!record->has_attributes) {
        if (record->ending == END_STRAY_LINE && !is_remark(reader->ad->lines, line)) {
            reading_reject(reading, line, "the line is not \"Name = value\"");
        }
    } else if (record->run_together) {
        reading_reject(reading, line,
                       "ads of several jobs run together, with no banner or blank line between "
                       "them; dump with condor_history -long, or load per-job files unjoined");
    } else if (record->ending == END_OTHER_BANNER) {
        reading_skip(reading);
    } else if (record->ending == END_NONE && !is_whole(reader, record)) {
        reading_unfinished(reading, line);
    } else if (record->stray_line > 0) {
        reading_reject(reading, line + record->stray_line - 1,
                       "the line is not \"Name = value\", so its ad is damaged");
    } else {
        reader->usual = landmarks_in(reader->ad);
        return job_ad_submit(reader->ad, reading, line, error);
    }
    return true;
}

/* Where in the record the next dump was appended to an ad that is cut short; 0 if nowhere. */
static size_t find_seam(const HistoryReader *reader, const AdRecord *record)
{
    const Ad *ad = reader->ad;
    int64_t id;
    bool lacks_id = record->ending != END_NONE && record->ending != END_OTHER_BANNER
                    && ad_has(ad, ATTR_PROC_ID)
                    && !text_to_integer(ad->values[ATTR_CLUSTER_ID], &id);
    bool is_damaged = record->stray_line > 0 && reader->usual != 0;
    return (record->repeats || lacks_id || is_damaged) && record->ids <= 2
               ? ad_seam_find(&ad->index, ad->lines)
               : 0;
}

static bool read_ads(Reading *reading, bool has_banners, GError **error)
{
    g_autoptr(Ad) ad = ad_new(reading->options);
    HistoryReader reader = {.reading = reading, .ad = ad, .has_banners = has_banners};
    for (AdRecord record; (record = next_record(&reader)).length > 0;) {
        if (record.length > RECORD_LIMIT_BYTES) {
            pass_over_record(&reader);
            continue;
        }
        if (record.ending == END_NONE && !input_check(reading->input, error)) {
            return false;
        }
        size_t seam = find_seam(&reader, &record);
        if (seam > 0 && seam < record.length) {
            reading_reject_cut(reading, input_line_number(reading->input));
            input_skip(reading->input, seam);
            continue;
        }
        if (!take_record(&reader, &record, error)) {
            return false;
        }
        bool settled = record.ending != END_NONE && text_ends(ad->lines, "\n");
        input_skip(reading->input, record.length);
        if (settled) {
            reading_checkpoint(reading);
        }
    }
    return true;
}

static bool history_read(Reading *reading, GError **error)
{
    return read_ads(reading, true, error);
}

static bool long_read(Reading *reading, GError **error)
{
    return read_ads(reading, false, error);
}

/* Whether the first lines, after any title, are a job ad's. A submit file has none of these. */
static bool holds_ads(Text head)
{
    int strays = 0;
    for (Text name, value; head.length > 0 && strays <= PREAMBLE_LINES;) {
        Text line = text_cut(&head, '\n');
        if (!ad_split_line(line, &name, &value)) {
            strays += text_trim(line).length > 0;
        } else if (text_is_caseless(name, "ClusterId") || text_is_caseless(name, "GlobalJobId")
                   || text_is_caseless(name, "JobStatus") || text_is_caseless(name, "QDate")
                   || text_is_caseless(name, "ActivationDuration")) {
            return true;
        }
    }
    return false;
}

static Bid history_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return text_contains(head, "\n***") && holds_ads(head) ? BID_LIKELY : BID_NONE;
}

static Bid long_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    return !text_contains(head, "\n***") && holds_ads(head) ? BID_LIKELY : BID_NONE;
}

const Format condor_history_format = {
    .name = "condor",
    .bid = history_bid,
    .read = history_read,
};

const Format condor_long_format = {
    .name = "condor-long",
    .bid = long_bid,
    .read = long_read,
};
