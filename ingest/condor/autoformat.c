/* condor_history -af: a table whose columns a header or --columns names. */
#include "ingest/condor/job_ad.h"
#include "ingest/format.h"

#define MAX_COLUMNS 512
#define LONGEST_CUT_ROW 4096
#define PREAMBLE_LINES 10
#define SEPARATORS "\t,|; " /* the last stands for any run of white space */

typedef struct {
    Text at[MAX_COLUMNS + 1];
    size_t count;
} AdCells;

typedef struct {
    Reading *reading;
    Ad *ad;
    GString *lines;
    char *header; /* NULL until one is seen */
    AdCells names;
    char separator; /* 0 until it is known */
} AdTableReader;

/* The length of a quoted string at the start of `text` that a separator follows, or 0. */
static size_t quoted_length(Text text, char separator)
{
    bool open = true;
    for (size_t i = 1; text_starts(text, "\"") && i < text.length; i++) {
        if (text.data[i] != '"') {
            continue;
        }
        size_t next = i + 1;
        while (separator != ' ' && next < text.length && text.data[next] == ' ') {
            next++;
        }
        open = text.data[i - 1] == '\\' ? open : !open;
        if (next == text.length || (!open && text.data[next] == separator)) {
            return i + 1;
        }
    }
    return 0;
}

/* The cell at `limit` takes the rest of the line. */
static void split(Text line, char separator, size_t limit, AdCells *cells)
{
    cells->count = 0;
    for (bool more = true; more;) {
        while (text_starts(line, " ")) {
            line = text_after(line, 1);
        }
        Text rest = text_after(line, quoted_length(line, separator));
        size_t skipped = line.length - rest.length;
        size_t length = skipped + text_cut(&rest, separator).length;
        more = length < line.length && cells->count + 1 < limit
               && (separator != ' ' || text_trim(rest).length > 0);
        cells->at[cells->count++] = text_trim(more ? text_head(line, length) : line);
        line = rest;
    }
}

static bool is_quoted(Text cell)
{
    return cell.length >= 2 && text_starts(cell, "\"") && text_ends(cell, "\"");
}

static Text unquoted(Text cell)
{
    /* A spreadsheet keeps the table's padding inside its quotes. */
    return is_quoted(cell) ? text_trim((Text){cell.data + 1, cell.length - 2}) : cell;
}

static bool is_name(Text cell)
{
    return cell.length > 0 && g_ascii_isalpha(cell.data[0]) && !text_contains(cell, " ");
}

/* The separator under which most of a line's cells are attributes, or 0. */
static char header_separator(const AttributeIndex *index, Text line, AdCells *cells)
{
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        split(line, *separator, MAX_COLUMNS, cells);
        size_t known = 0;
        size_t names = 0;
        for (size_t i = 0; i < cells->count; i++) {
            Text cell = cells->at[i] = unquoted(cells->at[i]);
            Attribute attribute = attribute_find(index, cell);
            /* User and ExitCode prove nothing: sacct has columns of those names too. */
            known +=
                attribute != ATTR_NONE && attribute != ATTR_USER && attribute != ATTR_EXIT_CODE;
            names += is_name(cell) || cell.length == 0;
        }
        if (known >= 2 && names == cells->count && !text_contains(line, "condor_")) {
            return *separator;
        }
    }
    return 0;
}

static bool has_column(const AdCells *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++) {
        if (text_is_caseless(names->at[i], name)) {
            return true;
        }
    }
    return false;
}

static bool names_jobs(const AdCells *names)
{
    return has_column(names, "GlobalJobId") || has_column(names, "ID")
           || (has_column(names, "ClusterId") && has_column(names, "ProcId"));
}

static char set_header(AdTableReader *reader, Text line)
{
    g_free(reader->header);
    reader->header = text_copy(line);
    return header_separator(&reader->ad->index, text_of(reader->header), &reader->names);
}

static bool is_undefined(Text cell)
{
    return cell.length == 0 || text_is_caseless(cell, "undefined") || text_is(cell, "error");
}

static void append_string(GString *lines, Text name, Text cell)
{
    if (!is_quoted(cell)) {
        ad_append_string(lines, name, cell);
        return;
    }
    /* -af:r writes a quote inside a string as \", and a spreadsheet as "". */
    g_string_append_printf(lines, "%.*s = \"", TEXT_ARGS(name));
    Text inside = unquoted(cell);
    for (size_t i = 0; i < inside.length; i++) {
        bool doubled =
            text_starts(text_after(inside, i), "\"\"") && !text_ends(text_head(inside, i), "\\");
        g_string_append_len(lines, doubled ? "\\\"" : inside.data + i, doubled ? 2 : 1);
        i += doubled;
    }
    g_string_append(lines, "\"\n");
}

/* As a spreadsheet writes 2048: "2,048", "2 048" or, in a column of whole numbers, "2.048". */
static bool has_thousands_mark(Attribute attribute, Text number)
{
    if (number.length < strlen("2,048") || number.data[0] < '1' || number.data[0] > '9') {
        return false;
    }
    char mark = number.data[number.length - 4];
    bool has_fractions = attribute == ATTR_GPUS_AVERAGE_USAGE || attribute == ATTR_USER_CPU
                         || attribute == ATTR_SYS_CPU || attribute == ATTR_TOTAL_USER_CPU
                         || attribute == ATTR_TOTAL_SYS_CPU;
    int64_t group;
    return (mark == ',' || mark == ' ' || (mark == '.' && !has_fractions))
           && g_ascii_isdigit(number.data[number.length - 5])
           && text_to_integer(text_after(number, number.length - 3), &group);
}

/* False if the cell cannot be a value of its column. */
static bool append_cell(AdTableReader *reader, Text name, Text cell)
{
    Attribute attribute = attribute_find(&reader->ad->index, name);
    AttributeKind kind = attribute_kind(attribute);
    Text bare = unquoted(cell);
    double number = 0;
    if (text_is_caseless(name, "ID")) { /* from -af:j */
        Text cluster = text_cut(&bare, '.');
        g_string_append_printf(reader->lines, "ClusterId = %.*s\nProcId = %.*s\n",
                               TEXT_ARGS(cluster), TEXT_ARGS(bare));
    } else if (is_undefined(bare) || kind == KIND_NUMBER || kind == KIND_EXPRESSION) {
        Text value = is_undefined(bare)       ? text_of("undefined")
                     : attribute == ATTR_NONE ? cell
                                              : bare;
        g_string_append_len(reader->lines, name.data, (gssize)name.length);
        g_string_append(reader->lines, " = ");
        g_string_append_len(reader->lines, value.data, (gssize)value.length);
        g_string_append_c(reader->lines, '\n');
        return (kind != KIND_NUMBER || is_undefined(bare) || text_to_number(bare, &number))
               && (attribute == ATTR_NONE || !has_thousands_mark(attribute, bare));
    } else {
        append_string(reader->lines, name, cell);
    }
    return true;
}

/* Whether separators beyond the expected can only belong to the last column. */
static bool last_takes_surplus(const AdTableReader *reader, const AdCells *cells)
{
    AttributeKind kind = KIND_NUMBER;
    for (size_t i = 0; i < reader->names.count; i++) {
        kind = attribute_kind(attribute_find(&reader->ad->index, reader->names.at[i]));
        Text cell = unquoted(cells->at[i]);
        if (kind == KIND_PATH && !is_undefined(cell) && !text_starts(cell, "/")) {
            return false;
        }
    }
    return kind == KIND_TEXT;
}

static bool take_row(AdTableReader *reader, const Line *line, GError **error)
{
    size_t expected = reader->names.count;
    AdCells cells;
    split(line->text, reader->separator, MAX_COLUMNS + 1, &cells);
    while (cells.count > expected && cells.at[cells.count - 1].length == 0) {
        cells.count--;
    }
    if (cells.count > expected && last_takes_surplus(reader, &cells)) {
        split(line->text, reader->separator, expected, &cells);
    }
    if (cells.count < expected && !line->terminated) {
        reading_unfinished(reader->reading, line->number);
        return true;
    }
    if (cells.count != expected) {
        reading_reject(reader->reading, line->number,
                       "%zu fields for %zu columns; if a value holds the separator, dump with "
                       "condor_history -long",
                       cells.count, expected);
        return true;
    }
    g_string_truncate(reader->lines, 0);
    for (size_t i = 0; i < expected; i++) {
        if (!append_cell(reader, reader->names.at[i], cells.at[i])) {
            reading_reject(reader->reading, line->number,
                           "%.*s is not a number, or has a thousands separator",
                           TEXT_ARGS(reader->names.at[i]));
            return true;
        }
    }
    ad_parse(reader->ad, (Text){reader->lines->str, reader->lines->len});
    return job_ad_submit(reader->ad, reader->reading, line->number, error);
}

/* With --columns: the first separator that gives enough cells, or 0. */
static char row_separator(Text line, size_t expected)
{
    for (const char *separator = SEPARATORS; *separator != '\0'; separator++) {
        AdCells cells;
        split(line, *separator, MAX_COLUMNS, &cells);
        if (cells.count >= expected && !text_contains(line, "condor_history ")) {
            return *separator;
        }
    }
    return 0;
}

/* Where the header of another dump begins in a row that is cut short; 0 if nowhere. */
static size_t appended_header(const AdTableReader *reader, Text line)
{
    if (!text_contains(line, "ProcId") && !text_contains(line, "GlobalJobId")) {
        return 0;
    }
    for (size_t at = 0; at < MIN(line.length, LONGEST_CUT_ROW); at++) {
        AdCells cells;
        if (g_ascii_isupper(line.data[at])
            && header_separator(&reader->ad->index, text_after(line, at), &cells) != 0
            && attribute_find(&reader->ad->index, cells.at[0]) != ATTR_NONE && names_jobs(&cells)) {
            return at;
        }
    }
    return 0;
}

static bool take_line(AdTableReader *reader, const Line *line, GError **error)
{
    Text text = text_trim(line->text);
    AdCells cells;
    if (text.length == 0 || text_starts(text, "#") || text_starts(text, "-- ")) {
        return true;
    }
    if (is_name(text_head(text_after(text, text.data[0] == '"'), 1))
        && header_separator(&reader->ad->index, line->text, &cells) != 0) {
        reader->separator = set_header(reader, line->text);
        return names_jobs(&reader->names)
               || failure(error, "the table has no ClusterId and ProcId columns, so jobs cannot be "
                                 "told apart; dump with condor_history -long");
    }
    size_t seam = reader->separator != 0 ? appended_header(reader, line->text) : 0;
    if (seam > 0) {
        reading_reject_cut(reader->reading, line->number);
        reader->separator = set_header(reader, text_after(line->text, seam));
        return true;
    }
    if (reader->separator == 0 && reader->header != NULL) {
        reader->separator = row_separator(line->text, reader->names.count);
    }
    return reader->separator == 0 || take_row(reader, line, error);
}

static bool autoformat_read(Reading *reading, GError **error)
{
    g_autoptr(Ad) ad = ad_new(reading->options);
    g_autoptr(GString) lines = g_string_new(NULL);
    AdTableReader reader = {.reading = reading, .ad = ad, .lines = lines};
    bool fine = true;
    if (reading->options->columns != NULL) {
        fine = (set_header(&reader, text_of(reading->options->columns)) != 0
                && names_jobs(&reader.names))
               || failure(error, "--columns must list the attributes that followed -af, with "
                                 "ClusterId and ProcId among them");
    }
    for (Line line; fine && reading_line(reading, &line);) {
        fine = take_line(&reader, &line, error);
    }
    g_free(reader.header);
    return fine
           && (reader.separator != 0
               || failure(error, "no line is a header or has a field for each of --columns"));
}

static Bid autoformat_bid(Text head, const ReadOptions *options)
{
    g_auto(AttributeIndex) index;
    attribute_index_init(&index, options);
    AdCells cells;
    for (int i = 0; i < PREAMBLE_LINES && head.length > 0; i++) {
        if (header_separator(&index, text_cut(&head, '\n'), &cells) != 0) {
            return BID_LIKELY;
        }
    }
    return header_separator(&index, text_of(options->columns), &cells) != 0 ? BID_LIKELY : BID_NONE;
}

const Format condor_autoformat_format = {
    .name = "condor-af",
    .bid = autoformat_bid,
    .read = autoformat_read,
};
