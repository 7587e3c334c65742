/* Lmod's usage log: "... user=U module=gcc/5.4.0 path=P host=H time=1682580177.622180". */
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/signal_row.h"

#include <math.h>

#define TAG "ModuleUsageTracking"
#define LINES_TO_BID_ON 200

typedef struct {
    Text user;
    Text module;
    Text host;
    Text time;
} ModuleLoad;

static ModuleLoad parse_line(Text line)
{
    ModuleLoad load = {0};
    for (Text value = text_word(&line); value.length > 0; value = text_word(&line)) {
        Text key = text_cut(&value, '=');
        Text *field = text_is_caseless(key, "user")     ? &load.user
                      : text_is_caseless(key, "module") ? &load.module
                      : text_is_caseless(key, "host")   ? &load.host
                      : text_is_caseless(key, "time")   ? &load.time
                                                        : NULL;
        if (field != NULL && value.length > 0) {
            *field = value;
        }
    }
    return load;
}

/* The log may be a syslog that others write to as well. */
static bool is_load(Text line, const ModuleLoad *load)
{
    return text_contains(line, TAG) || (load->module.length > 0 && load->user.length > 0);
}

static const char *missing_key(const ModuleLoad *load)
{
    return load->user.length == 0     ? "user"
           : load->module.length == 0 ? "module"
           : load->host.length == 0   ? "host"
           : load->time.length == 0   ? "time"
                                      : NULL;
}

static bool fits_pattern(Text text, const char *pattern)
{
    for (size_t i = 0; pattern[i] != '\0'; i++) {
        if (i == text.length
            || (pattern[i] == '0' ? !g_ascii_isdigit(text.data[i])
                                  : pattern[i] != '?' && pattern[i] != text.data[i])) {
            return false;
        }
    }
    return true;
}

/* "Nov  3 12:00:00 host tag: ..." or "2026-11-03T12:00:00.123+01:00 host tag: ..." */
static bool is_syslog(Text line)
{
    return (fits_pattern(line, "??? ?0 00:00:00 ") || fits_pattern(line, "0000-00-00T00:00:00"))
           && text_contains(line, ": ");
}

static Bid bid_on_line(Text line)
{
    ModuleLoad load = parse_line(line);
    if (!is_load(line, &load) || load.module.length == 0) {
        return BID_NONE;
    }
    return missing_key(&load) == NULL ? BID_LIKELY : BID_POSSIBLE;
}

/* In a syslog the first load can stand behind any number of other lines. */
static Bid lmod_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    bool has_more = head.length >= FORMAT_HEAD_BYTES;
    bool has_tag = text_contains(head, TAG);
    Text rest = head;
    bool is_log = is_syslog(text_cut(&rest, '\n'));
    for (int i = 0; (i < LINES_TO_BID_ON || has_tag || is_log) && head.length > 0; i++) {
        Bid bid = bid_on_line(text_cut(&head, '\n'));
        if (bid != BID_NONE) {
            return bid;
        }
    }
    return is_log && has_more ? BID_POSSIBLE : BID_NONE;
}

static bool take_line(Reading *reading, const Line *line, GError **error)
{
    ModuleLoad load = parse_line(line->text);
    double time = 0;
    if (!is_load(line->text, &load)) {
        reading_skip(reading);
    } else if (missing_key(&load) != NULL) {
        reading_reject(reading, line->number, "the line has no %s=", missing_key(&load));
    } else if (!text_to_number(load.time, &time) || !(time > 0 && time < 1e12)
               || !is_plausible_time((int64_t)time)) {
        reading_reject(reading, line->number, "time=%.*s is not in Unix seconds",
                       QUOTED(load.time));
    } else {
        g_autofree char *host = field_host(load.host);
        const RowValue values[] = {
            {":user", .text = load.user},
            {":module", .text = load.module},
            {":host", .text = text_of(host)},
            {":time_us", .number = llround(time * 1e6)},
            {0},
        };
        SignalRow row = {ROW_MODULE_LOAD, values, NULL};
        return reading_fact(reading, &row, (int64_t)time, line->number, error);
    }
    return true;
}

/* A line cut inside its last value would be stored as another load than the whole line. */
static bool is_whole(const Line *line)
{
    ModuleLoad load = parse_line(line->text);
    Text fraction = load.time;
    text_cut(&fraction, '.');
    return missing_key(&load) == NULL && fraction.length == strlen("622180");
}

static bool lmod_read(Reading *reading, GError **error)
{
    for (Line line; reading_line(reading, &line);) {
        if (text_trim(line.text).length == 0) {
            continue;
        }
        if (!line.terminated && !is_whole(&line)) {
            reading_unfinished(reading, line.number);
        } else if (!take_line(reading, &line, error)) {
            return false;
        }
        if (line.terminated) {
            reading_checkpoint(reading);
        }
    }
    return true;
}

const Format lmod_format = {
    .name = "lmod",
    .bid = lmod_bid,
    .read = lmod_read,
    .writer = &signal_row_writer,
};
