/* Lustre's job_stats, from "lctl get_param" or /proc. It only resembles YAML:
 *
 *     # EPOCH HOST                           (optional)
 *     mdt.scratch-MDT0000.job_stats=         (optional)
 *     job_stats:
 *     - job_id:          123
 *       snapshot_time:   1510781837          (of the entry's last activity)
 *       open:            { samples: 93, unit: reqs }
 *
 * What one target printed at one time is a listing. A record is one entry of it. */
#include "core/nfs_samples.h"
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/signal_row.h"

#define OPENING "job_stats:"
#define TARGET_MARK ".job_stats="
#define LINES_TO_BID_ON 20
#define NAME_LIMIT_BYTES 255
#define COUNTER_LIMIT (INT64_C(1) << 58)

typedef struct {
    int64_t line;
    const char *job;
    int64_t active_time;
    int64_t start_time;
    int64_t counters[NFS_COUNTERS];
    bool has_counters;
    bool is_damaged;
} JobEntry;

typedef struct {
    Reading *reading;
    int64_t header_time; /* UNKNOWN without a header */
    char *host;
    int unnamed_listings; /* under that header */

    char *target; /* of the listing at hand, or NULL if it is not named */
    bool in_listing;
    bool is_of_metadata;
    GArray *entries; /* of JobEntry */
    GStringChunk *texts;
} LustreParser;

/* The value of "KEY:" in "{ samples: 5, unit: bytes, sum: 4096, hist: { 4K: 1 } }". */
static Text field_of(Text fields, const char *key)
{
    text_cut(&fields, '{');
    while (fields.length > 0) {
        Text value = text_cut(&fields, ',');
        if (text_is(text_trim(text_cut(&value, ':')), key)) {
            return text_trim(text_cut(&value, '}'));
        }
    }
    return text_of("");
}

/* Renames are counted again by kind, and new servers count each read and write a second time, for
 * its duration. */
static bool is_counted_elsewhere(Text name, Text unit)
{
    return (text_contains(name, "rename") && !text_is(name, "rename"))
           || ((text_is(name, "read") || text_is(name, "write")) && !text_is(unit, "bytes"));
}

static bool add_count(int64_t *counter, int64_t count)
{
    *counter += count;
    return *counter < COUNTER_LIMIT;
}

static bool take_counter(JobEntry *entry, Text name, Text fields)
{
    int64_t samples = 0;
    int64_t bytes = 0;
    Text unit = field_of(fields, "unit");
    if (!text_ends(fields, "}") || !field_count(field_of(fields, "samples"), &samples)) {
        return false;
    }
    entry->has_counters = true;
    if (is_counted_elsewhere(name, unit)) {
        return true;
    }
    int64_t *counters = entry->counters;
    if (!text_is(unit, "bytes")) {
        return add_count(&counters[NFS_OPS], samples)
               && add_count(&counters[NFS_META_OPS], samples);
    }
    return add_count(&counters[NFS_OPS], samples)
           && (samples == 0 || field_count(field_of(fields, "sum"), &bytes))
           && add_count(&counters[text_starts(name, "read") ? NFS_READ_BYTES : NFS_WRITE_BYTES],
                        bytes);
}

/* "1510781837" or "1723114647.887515895 secs.nsecs". UNKNOWN unless it is in Unix seconds. */
static int64_t parse_time(Text value)
{
    Text word = text_word(&value);
    int64_t time = 0;
    return field_count(text_cut(&word, '.'), &time) && is_plausible_time(time) ? time : UNKNOWN;
}

static void take_field(LustreParser *parser, JobEntry *entry, const Line *line)
{
    Text value = text_trim(line->text);
    Text name = text_cut(&value, ':');
    value = text_trim(value);
    if (text_is(name, "snapshot_time")) {
        entry->active_time = parse_time(value);
    } else if (text_is(name, "start_time")) {
        entry->start_time = parse_time(value);
    } else if (!text_is(name, "elapsed_time") && !entry->is_damaged
               && !take_counter(entry, name, value)) {
        entry->is_damaged = true;
        reading_reject(parser->reading, line->number,
                       "\"%.*s\" is not a counter of job_stats, so this entry is left out",
                       QUOTED(text_trim(line->text)));
    }
    parser->is_of_metadata |= text_is(name, "open");
}

static void begin_entry(LustreParser *parser, Text id, int64_t line)
{
    id = text_trim(id);
    if (id.length >= 2 && text_starts(id, "\"") && text_ends(id, "\"")) {
        id = text_after(text_head(id, id.length - 1), 1);
    }
    id = text_head(id, NAME_LIMIT_BYTES);
    JobEntry entry = {line, g_string_chunk_insert_len(parser->texts, id.data, (gssize)id.length),
                      .active_time = UNKNOWN, .start_time = UNKNOWN};
    g_array_append_val(parser->entries, entry);
}

/* The header's time, else that of the latest activity. */
static int64_t listing_time(const LustreParser *parser)
{
    int64_t time = UNKNOWN;
    for (guint i = 0; i < parser->entries->len; i++) {
        time = MAX(time, g_array_index(parser->entries, JobEntry, i).active_time);
    }
    return known_or(parser->header_time, time);
}

/* "scratch-OST0001". Output that names no target is told apart by its host, kind and order. */
static char *target_name(LustreParser *parser)
{
    if (parser->target != NULL) {
        return g_strdup(parser->target);
    }
    parser->unnamed_listings += is_known(parser->header_time);
    return g_strdup_printf("lustre-%s%d@%s", parser->is_of_metadata ? "MDT" : "OST",
                           parser->unnamed_listings, text_of(parser->host).data);
}

static Text filesystem_of(Text target)
{
    target = text_cut(&target, '@');
    const char *dash = memrchr(target.data, '-', target.length);
    return dash != NULL && dash > target.data ? text_head(target, (size_t)(dash - target.data))
                                              : target;
}

static bool hand_over(const LustreParser *parser, const char *target, int64_t time,
                      const JobEntry *entry, GError **error)
{
    const RowValue values[] = {
        {":target", .text = text_of(target)},
        {":filesystem", .text = filesystem_of(text_of(target))},
        {":time", .number = time},
        {":job", .text = text_of(entry->job)},
        /* Some servers count their times from their own start. */
        {":active_time", .number = known_or(entry->active_time, time)},
        {":start_time", .number = entry->start_time},
        {":ops", .number = entry->counters[NFS_OPS]},
        {":meta_ops", .number = entry->counters[NFS_META_OPS]},
        {":read_bytes", .number = entry->counters[NFS_READ_BYTES]},
        {":write_bytes", .number = entry->counters[NFS_WRITE_BYTES]},
        {0},
    };
    SignalRow sample = {ROW_LUSTRE_SAMPLE, values, NULL};
    SignalRow listing = {ROW_LUSTRE_LISTING, values, NULL};
    SignalRow first = {ROW_LUSTRE_TARGET, values, &listing};
    listing.next = entry->has_counters ? &sample : NULL;
    return reading_fact(parser->reading, &first, MAX(time, entry->active_time), entry->line, error);
}

/* Even an empty listing is stored, since it shows that the entries before it have expired. */
static bool end_listing(LustreParser *parser, int64_t line, GError **error)
{
    if (!parser->in_listing) {
        return true;
    }
    g_autofree char *target = target_name(parser);
    int64_t time = listing_time(parser);
    bool is_stored = parser->entries->len > 0 || !is_known(time) || parser->target == NULL
                     || hand_over(parser, target, time, &(JobEntry){.line = line}, error);
    for (guint i = 0; is_stored && i < parser->entries->len; i++) {
        const JobEntry *entry = &g_array_index(parser->entries, JobEntry, i);
        if (entry->is_damaged) {
            continue;
        }
        if (!entry->has_counters) {
            reading_reject(parser->reading, entry->line, "the entry has no counters");
        } else if (!is_known(entry->active_time) && !is_known(parser->header_time)) {
            reading_reject(parser->reading, entry->line,
                           "snapshot_time is not in Unix seconds: take snapshots with "
                           "jobaudit-lustre-snapshot");
        } else {
            is_stored = hand_over(parser, target, time, entry, error);
        }
    }
    g_clear_pointer(&parser->target, g_free);
    g_array_set_size(parser->entries, 0);
    g_string_chunk_clear(parser->texts);
    parser->in_listing = parser->is_of_metadata = false;
    return is_stored;
}

static void take_header(LustreParser *parser, Text rest)
{
    parser->header_time = parse_time(text_word(&rest));
    parser->unnamed_listings = 0;
    g_free(parser->host);
    parser->host = is_known(parser->header_time) ? field_host(text_word(&rest)) : NULL;
}

/* "obdfilter.scratch-OST0001.job_stats=", with "job_stats:" after it if no entry follows. */
static void take_target(LustreParser *parser, Text line)
{
    Text parameter = text_cut(&line, '=');
    text_cut(&parameter, '.');
    g_free(parser->target);
    parser->target = text_copy(text_head(text_cut(&parameter, '.'), NAME_LIMIT_BYTES));
    parser->in_listing = text_is(line, OPENING);
    if (parser->target[0] == '\0') {
        g_clear_pointer(&parser->target, g_free);
    }
}

static JobEntry *last_entry(const LustreParser *parser)
{
    guint count = parser->entries->len;
    return count > 0 ? &g_array_index(parser->entries, JobEntry, count - 1) : NULL;
}

static bool take_line(LustreParser *parser, const Line *line, GError **error)
{
    Text text = text_trim(line->text);
    if (text_starts(text, "- job_id:")) {
        parser->in_listing = true;
        begin_entry(parser, text_after(text, strlen("- job_id:")), line->number);
    } else if (text_starts(text, "#") || text_is(text, OPENING)
               || text_contains(text, TARGET_MARK)) {
        if (!end_listing(parser, line->number, error)) {
            return false;
        }
        if (text_starts(text, "#")) {
            take_header(parser, text_after(text, 1));
        } else if (text_is(text, OPENING)) {
            parser->in_listing = true;
        } else {
            take_target(parser, text);
        }
    } else if (text.length > 0 && last_entry(parser) != NULL) {
        take_field(parser, last_entry(parser), line);
    }
    return true;
}

static bool read_lines(LustreParser *parser, GError **error)
{
    Reading *reading = parser->reading;
    Line line = {0};
    for (;;) {
        if (text_starts(input_peek(reading->input, 1), "#")) {
            if (!end_listing(parser, line.number, error)) {
                return false;
            }
            reading_checkpoint(reading);
        }
        if (!reading_line(reading, &line)) {
            break;
        }
        Text text = text_trim(line.text);
        if (!line.terminated && text.length > 0 && !text_ends(text, "}")) {
            /* An entry with only half of its counters would look as if they had been reset. */
            if (last_entry(parser) != NULL && !text_starts(text, "-")) {
                last_entry(parser)->is_damaged = true;
            }
            reading_unfinished(reading, line.number);
        } else if (!take_line(parser, &line, error)) {
            return false;
        }
    }
    return end_listing(parser, line.number, error);
}

static bool lustre_read(Reading *reading, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(JobEntry));
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    LustreParser parser = {reading, UNKNOWN, .entries = entries, .texts = texts};
    bool was_read = read_lines(&parser, error);
    g_free(parser.host);
    g_free(parser.target);
    return was_read;
}

static Bid lustre_bid(Text head, const ReadOptions *options G_GNUC_UNUSED)
{
    for (int i = 0; i < LINES_TO_BID_ON && head.length > 0; i++) {
        Text line = text_trim(text_cut(&head, '\n'));
        if (text_is(line, OPENING) || text_ends(line, TARGET_MARK OPENING)) {
            return BID_LIKELY;
        }
    }
    return BID_NONE;
}

const Format lustre_format = {
    .name = "lustre",
    .bid = lustre_bid,
    .read = lustre_read,
    .writer = &signal_row_writer,
};
