/* The text that sacct prints: delimited or of fixed width, with or without a header. */
#include "ingest/format.h"
#include "ingest/slurm/extent.h"
#include "ingest/slurm/gatherer.h"
#include "ingest/slurm/headerless.h"
#include "ingest/slurm/row.h"
#include "ingest/slurm/seam.h"

/* How far past its first line a record may go. */
#define LOOKAHEAD_BYTES ((size_t)(64 * KIB))

typedef struct {
    Reading *reading;
    Cutter *cutter;
    Gatherer *gatherer;
    GString *joined;
    DateReader dates;
    AllocationTexts texts;
    bool has_dated_job;
    bool resumable; /* a reader started at a row would give it the layout that it has now */
} Dump;

/* One record, as far as it could be read. */
typedef struct {
    size_t length; /* of its lines in the input */
    CutVerdict cut;
    bool had_surplus;
    SacctRow row;
    SlurmId id;
    Job job;
    SlurmStep step;
} SacctRecord;

/* The next line and the whole lines in reach after it; empty at the end of the input. The last
 * lacks its newline only if the input does. */
static Text peek_lines(Reading *reading)
{
    size_t searched = 0;
    for (;;) {
        size_t wanted = searched + 2 * LOOKAHEAD_BYTES;
        Text bytes = input_peek(reading->input, searched + LOOKAHEAD_BYTES + 1);
        bool ended = bytes.length <= searched + LOOKAHEAD_BYTES;
        bytes = text_head(bytes, wanted);
        const char *last =
            ended ? NULL : memrchr(bytes.data + searched, '\n', bytes.length - searched);
        if (ended || last != NULL) {
            return ended ? bytes : text_head(bytes, (size_t)(last - bytes.data) + 1);
        }
        searched = bytes.length;
        if (searched > RECORD_LIMIT_BYTES) {
            Line line;
            input_line(reading->input, '\n', &line);
            reading_reject(reading, line.number, "the record is longer than the limit of 16 MiB");
            searched = 0;
        }
    }
}

static Text join_lines(Dump *dump, Text lines)
{
    g_string_truncate(dump->joined, 0);
    while (lines.length > 0) {
        Text line = take_line(&lines);
        g_string_append_len(dump->joined, line.data, (gssize)line.length);
        if (lines.length > 0) {
            g_string_append_c(dump->joined, '\n');
        }
    }
    return (Text){dump->joined->str, dump->joined->len};
}

static bool parse(Dump *dump, Text text, SacctRecord *record)
{
    Cutter *cutter = dump->cutter;
    SacctRow *row = &record->row;
    SlurmId *id = &record->id;
    *row = (SacctRow){.layout = &cutter->layout,
                      .fields = &cutter->fields,
                      .dates = &dump->dates,
                      .texts = &dump->texts};
    *id = (SlurmId){0};
    record->cut = cutter_cut(cutter, text);
    record->had_surplus = cutter->had_surplus;
    if (record->cut != CUT_DONE || !row_read_id(row, id)) {
        return false;
    }
    /* A spreadsheet takes the step 12.0 for a number, and saves it as 12. */
    if (!id->is_step && row_text(row, COLUMN_USER).length == 0
        && gatherer_has_just_seen(dump->gatherer, id)) {
        id->is_step = true;
        id->step = 0;
    } else if (id->is_step && id->step == 0 && row_text(row, COLUMN_USER).length > 0
               && !gatherer_has_just_seen(dump->gatherer, id)) {
        /* pandas does the reverse, and saves the job 12 as 12.0. A step's row names no user. */
        id->is_step = false;
        id->step = UNKNOWN;
    }
    return (id->is_step || row_read_job(row, id, &record->job))
           && row_read_step(row, id, &record->step);
}

/* For a row that was edited by hand, and has spaces around some value. */
static bool parse_trimmed(Dump *dump, Text line, SacctRecord *record)
{
    SacctLayout *layout = &dump->cutter->layout;
    bool padded = layout->padded;
    layout->padded = true;
    bool parsed = parse(dump, line, record);
    layout->padded = padded;
    return parsed;
}

/* With free text in the last column, a row can be whole and still go on. */
static bool may_continue(const Dump *dump, const SacctRecord *record)
{
    const SacctLayout *layout = &dump->cutter->layout;
    size_t last = layout->count - 1;
    last -= layout->types[last]->kind == KIND_EMPTY;
    return kind_is_free_text(layout->types[last]->kind) && layout->delimiter_length > 0
           && dump->cutter->fields.values[last].length > 0
           && (!record->id.is_step || record->id.step >= 0);
}

static bool parse_lines(Dump *dump, Text text, size_t length, SacctRecord *record)
{
    record->length = length;
    return parse(dump, join_lines(dump, text_head(text, length)), record);
}

/* Reads the record that `text` begins with. If there is none, `record` says why not. */
static bool find_record(Dump *dump, Text text, SacctRecord *record)
{
    const SacctLayout *layout = &dump->cutter->layout;
    Text rest = text;
    Text line = take_line(&rest);
    size_t line_length = record->length = text.length - rest.length;
    bool narrow = layout->delimiter_length == 0 && line.length + 1 < layout->starts[layout->count];
    if (narrow || !parse(dump, line, record)) {
        size_t length = extent_of_broken_record(dump->cutter, text);
        if ((length == 0 || !parse_lines(dump, text, length, record))
            && !parse_lines(dump, text, line_length, record)
            && !parse_trimmed(dump, line, record)) {
            return false;
        }
    }
    if (may_continue(dump, record)) {
        size_t length = record->length;
        size_t more = extent_of_continuation(dump->cutter, text_after(text, length));
        if (more > 0 && !parse_lines(dump, text, length + more, record)) {
            return parse_lines(dump, text, length, record);
        }
    }
    if (record->length == text.length && !text_ends(text, "\n") && narrow) {
        record->cut = CUT_TOO_FEW;
        return false;
    }
    return true;
}

static void reject(Dump *dump, Text text, const SacctRecord *record, int64_t line)
{
    static const char *const reasons[] = {
        [CUT_TOO_FEW] = "the row has fewer fields than there are columns",
        [CUT_TOO_MANY] = "the row has more fields than there are columns, and they do not fit",
        [CUT_AMBIGUOUS] = ("a value holds the delimiter, and it is unclear which; dump with "
                           "another --delimiter, or with JobName last"),
        [CUT_MISALIGNED] = "the values do not stand under the header's dashes; dump with sacct -P",
        [CUT_ID_LOST] = "sacct cut the JobID to fit its column; dump with sacct -P",
    };
    if (record->length == text.length && !text_ends(text, "\n")) {
        reading_unfinished(dump->reading, line);
    } else if (record->cut != CUT_DONE) {
        reading_reject(dump->reading, line, "%s", reasons[record->cut]);
    } else {
        g_autofree char *problem = row_problem(&record->row);
        reading_reject(dump->reading, line, "%s", problem);
    }
}

static bool take_record(Dump *dump, const SacctRecord *record, int64_t line, GError **error)
{
    if (record->id.is_range) {
        reading_skip(dump->reading);
        return true;
    }
    if (record->id.is_step) {
        return gatherer_add_step(dump->gatherer, &record->id, &record->step,
                                 row_text(&record->row, COLUMN_NODE_LIST), line, error);
    }
    dump->has_dated_job |= is_known(MAX(record->job.submit_time, record->job.start_time));
    return gatherer_add_job(dump->gatherer, &record->job, &record->step,
                            row_text(&record->row, COLUMN_ADMIN_COMMENT), line, error);
}

static bool require_id(const SacctLayout *layout, GError **error)
{
    return layout_has_id(layout)
           || failure(error, "this sacct dump has no JobID column, so its jobs cannot be told "
                             "apart; dump again with sacct -a -P -o JobID,...");
}

static bool layout_from_head(const Reading *reading, SacctLayout *layout)
{
    size_t preamble;
    return extent_of_preamble(reading->head, &preamble)
           && layout_from_header(text_after(reading->head, preamble), layout) > 0
           && layout_has_id(layout);
}

/* Takes the header that comes after `preamble` bytes of `text`. */
static bool begin_table(Dump *dump, Text text, size_t preamble, GError **error)
{
    if (!gatherer_flush(dump->gatherer, error)) {
        return false;
    }
    reading_checkpoint(dump->reading);
    Text rest = text_after(text, preamble);
    for (size_t lines = layout_from_header(rest, &dump->cutter->layout); lines > 0; lines--) {
        take_line(&rest);
    }
    input_skip(dump->reading->input, text.length - rest.length);
    SacctLayout first;
    dump->resumable =
        layout_from_head(dump->reading, &first) && layout_equal(&first, &dump->cutter->layout);
    return require_id(&dump->cutter->layout, error);
}

/* Whether a line that is no record was meant for a job's own row. */
static bool names_a_job(Dump *dump, Text line, const SacctRecord *record, SlurmId *id)
{
    *id = record->id;
    bool has_id = record->cut == CUT_DONE ? record->row.bad_column > COLUMN_JOB_ID_RAW
                                          : id_of_line(dump->cutter, line, id);
    return has_id && !id->is_step;
}

/* For a line that is no record: a blank, the next dump's header, or a fault. */
static bool pass_over(Dump *dump, Text text, const SacctRecord *record, GError **error)
{
    Input *input = dump->reading->input;
    Text rest = text;
    Text line = take_line(&rest);
    size_t preamble;
    SlurmId id;
    bool good = true;
    if (!line_is_filler(&dump->cutter->layout, line)) {
        bool begins_with_id = record->cut == CUT_DONE && record->row.bad_column > COLUMN_JOB_ID_RAW;
        if (!begins_with_id && extent_of_next_preamble(dump->cutter, text, &preamble)) {
            return begin_table(dump, text, preamble, error);
        }
        /* Every row would fail alike. */
        if (record->row.date_verdict > DATE_INVALID && !dump->has_dated_job) {
            g_autofree char *problem = row_problem(&record->row);
            return failure(error, "line %" G_GINT64_FORMAT ": %s", input_line_number(input),
                           problem);
        }
        reject(dump, text, record, input_line_number(input));
        good = !names_a_job(dump, line, record, &id)
               || gatherer_add_rejected(dump->gatherer, &id, error);
    }
    input_skip(input, text.length - rest.length);
    return good;
}

/* For a row that was cut short, with the next dump appended `offset` bytes into `text`. */
static bool pass_seam(Dump *dump, Text text, size_t offset, GError **error)
{
    Input *input = dump->reading->input;
    if (!line_is_filler(&dump->cutter->layout, text_head(text, offset))) {
        reading_reject_cut(dump->reading, input_line_number(input));
    }
    return begin_table(dump, text, offset, error);
}

/* Once, before a job's row near the end, so that a file that grows is not parsed again. */
static bool offer_checkpoint(Dump *dump, GError **error)
{
    if (!dump->resumable || !gatherer_is_in_order(dump->gatherer) || dump->dates.day_first
        || dump->dates.month_first
        || input_peek(dump->reading->input, 0).length > LOOKAHEAD_BYTES) {
        return true;
    }
    dump->resumable = false;
    if (!gatherer_flush(dump->gatherer, error)) {
        return false;
    }
    reading_checkpoint(dump->reading);
    return true;
}

static bool read_rows(Dump *dump, GError **error)
{
    Input *input = dump->reading->input;
    bool good = true;
    for (Text text = peek_lines(dump->reading); good && text.length > 0;) {
        SacctRecord record;
        bool found = find_record(dump, text, &record);
        size_t seam;
        if ((!found || record.had_surplus) && seam_find(dump->cutter, text, record.length, &seam)) {
            found = false;
            good = pass_seam(dump, text, seam, error);
        } else if (found) {
            good = (record.id.is_step || offer_checkpoint(dump, error))
                   && take_record(dump, &record, input_line_number(input), error);
            input_skip(input, record.length);
            text = text_after(text, record.length);
        } else {
            good = pass_over(dump, text, &record, error);
        }
        text = found && text.length > LOOKAHEAD_BYTES ? text : peek_lines(dump->reading);
    }
    /* The job held last may lack steps that a failed input kept back. */
    return good && input_check(input, error) && gatherer_flush(dump->gatherer, error);
}

static bool fits_columns(Cutter *cutter, const char *list, Text text)
{
    SacctLayout columns;
    return layout_from_list(list, &columns, NULL) && layout_has_id(&columns)
           && headerless_find_layout(cutter, &columns, text);
}

static void skip_titles(Dump *dump, Text text)
{
    Text rest = text;
    for (Text after = rest; after.length > 0; rest = after) {
        Text line = take_line(&after);
        if (!text_contains(line, "sacct ") || cutter_fits(dump->cutter, line)) {
            break;
        }
    }
    input_skip(dump->reading->input, text.length - rest.length);
}

static bool begin_dump(Dump *dump, GError **error)
{
    Text text = peek_lines(dump->reading);
    const char *list = dump->reading->options->columns;
    size_t preamble;
    dump->resumable = true;
    if (input_line_number(dump->reading->input) > 1
        && layout_from_head(dump->reading, &dump->cutter->layout)) {
        return true;
    }
    if (extent_of_preamble(text, &preamble)) {
        return begin_table(dump, text, preamble, error);
    }
    SacctLayout columns;
    if (list != NULL && !(layout_from_list(list, &columns, error) && require_id(&columns, error))) {
        return false;
    }
    if (fits_columns(dump->cutter, list != NULL ? list : "xdmod", text)) {
        skip_titles(dump, text);
        return true;
    }
    if (list != NULL) {
        return failure(error,
                       "the rows do not fit the %zu columns of --columns; give the list "
                       "that sacct -n -P was given with -o",
                       columns.count);
    }
    return failure(error, "this sacct dump has no header; name its columns with --columns "
                          "JobID,User,..., or dump again with sacct -P and without -n");
}

static bool sacct_read(Reading *reading, GError **error)
{
    g_autoptr(Cutter) cutter = cutter_new();
    g_autoptr(Gatherer) gatherer = gatherer_new(reading);
    g_autoptr(GString) joined = g_string_new(NULL);
    Dump dump = {reading, cutter, gatherer, joined, .dates = {.zone = reading->options->zone}};
    return begin_dump(&dump, error) && read_rows(&dump, error);
}

static Bid sacct_bid(Text head, const ReadOptions *options)
{
    size_t preamble;
    if (extent_of_preamble(head, &preamble)) {
        SacctLayout layout;
        layout_from_header(text_after(head, preamble), &layout);
        return layout_has_id(&layout) && layout.count > 1 ? BID_CERTAIN : BID_POSSIBLE;
    }
    g_autoptr(Cutter) cutter = cutter_new();
    if (fits_columns(cutter, options->columns != NULL ? options->columns : "xdmod", head)) {
        return BID_LIKELY;
    }
    return headerless_is_likely(head) ? BID_POSSIBLE : BID_NONE;
}

const Format sacct_format = {
    .name = "sacct",
    .bid = sacct_bid,
    .read = sacct_read,
};
