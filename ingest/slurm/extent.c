#include "ingest/slurm/extent.h"

#define MOST_PREAMBLE_LINES 30
#define MOST_TITLE_DELIMITERS 3
#define PREAMBLE_REACH_BYTES 2048
#define MOST_ATTEMPTS 64
#define MOST_INNER_RECORDS 8

/* Such as "$ ", "[root@head ~]# exit" or "root@head:~# ". */
static bool is_prompt(Text line)
{
    /* Every row is asked, and most are one long word. */
    if (memchr(line.data, '$', line.length) == NULL
        && memchr(line.data, '#', line.length) == NULL) {
        return false;
    }
    Text first = text_word(&line);
    bool names_host = text_contains(first, "@");
    Text last = names_host && text_starts(first, "[") && !text_contains(first, "]")
                    ? text_word(&line)
                    : first;
    return !text_contains(first, "|")
           && (text_is(first, "$")
               || (names_host && (text_ends(last, "$") || text_ends(last, "#"))));
}

bool line_is_filler(const SacctLayout *layout, Text line)
{
    for (size_t i = 0; i < line.length; i++) {
        char c = line.data[i];
        if (!g_ascii_isspace(c) && c != '"'
            && memchr(layout->delimiter, c, layout->delimiter_length) == NULL) {
            return is_prompt(line);
        }
    }
    return true;
}

/* A title that a spreadsheet saved ends in a run of delimiters, but has few between words. */
static bool could_be_title(Text line)
{
    size_t delimiters = 0;
    for (size_t i = 1; i < line.length; i++) {
        char before = line.data[i - 1];
        delimiters += (before == '|' || before == '\x1f') && g_ascii_isalnum(line.data[i]);
    }
    return delimiters < MOST_TITLE_DELIMITERS;
}

bool extent_of_preamble(Text text, size_t *length)
{
    SacctLayout layout;
    Text rest = text;
    for (int line = 0; line <= MOST_PREAMBLE_LINES && rest.length > 0; line++) {
        if (layout_from_header(rest, &layout) > 0) {
            *length = text.length - rest.length;
            return true;
        }
        if (!could_be_title(take_line(&rest))) {
            break;
        }
    }
    return false;
}

/* Quicker than trying each line as a header. */
static bool names_id_column(Text text)
{
    text = text_head(text, PREAMBLE_REACH_BYTES);
    return text_contains(text, "obI") || text_contains(text, "obid") || text_contains(text, "OBID");
}

bool extent_of_next_preamble(Cutter *cutter, Text text, size_t *length)
{
    Text rest = text;
    Text first_line = take_line(&rest);
    bool looks_past = could_be_title(first_line) && names_id_column(text);
    if (!extent_of_preamble(looks_past ? text : text_head(text, text.length - rest.length),
                            length)) {
        return false;
    }
    for (rest = text_head(text, *length); rest.length > 0;) {
        if (cutter_fits(cutter, take_line(&rest))) {
            return false;
        }
    }
    return true;
}

bool id_of_line(Cutter *cutter, Text line, SlurmId *id)
{
    size_t place = cutter->layout.id_place;
    return cutter->layout.delimiter_length > 0 && cutter_split(cutter, line) > place + 1
           && slurm_parse_id(cutter->pieces[place], id);
}

/* Whether its values are right as far as they go, and there are enough to tell. */
static bool begins_record(Cutter *cutter, Text line)
{
    size_t whole_pieces = cutter_split(cutter, line) - 1;
    return whole_pieces > cutter->layout.id_place
           && cutter_valid_pieces(cutter, whole_pieces) == MIN(whole_pieces, cutter->layout.count);
}

/* sacct prints a job's steps right after it, so a step says whose lines these were. */
static bool step_confirms(Cutter *cutter, Text first_line, Text last_line, Text rest)
{
    SlurmId outer;
    SlurmId inner;
    SlurmId next;
    return id_of_line(cutter, first_line, &outer) && id_of_line(cutter, last_line, &inner)
           && id_of_line(cutter, take_line(&rest), &next) && next.is_step
           && next.number == outer.number && next.task == outer.task
           && (inner.number != outer.number || inner.task != outer.task);
}

static size_t extent_of_fixed_record(Cutter *cutter, Text text)
{
    size_t width = cutter->layout.starts[cutter->layout.count];
    Text rest = text;
    size_t length = take_line(&rest).length;
    while (length + 1 < width && rest.length > 0) {
        Text line = take_line(&rest);
        if (cutter_fits(cutter, line)) {
            return 0;
        }
        length += 1 + line.length;
        if (length == width || length + 1 == width) {
            return text.length - rest.length;
        }
    }
    return 0;
}

static Text lines_before(Text text, Text last_line)
{
    return text_head(text, (size_t)(last_line.data - text.data) + last_line.length);
}

size_t extent_of_broken_record(Cutter *cutter, Text text)
{
    const SacctLayout *layout = &cutter->layout;
    if (layout->delimiter_length == 0) {
        return extent_of_fixed_record(cutter, text);
    }
    Text rest = text;
    Text first_line = take_line(&rest);
    size_t pieces = cutter_split(cutter, first_line);
    size_t first_pieces = pieces;
    bool was_whole = pieces >= layout->count;
    /* A comma in a list shifts the values, so then they are only checked at the end. */
    if (pieces <= layout->first_free_place || layout->first_free_place == layout->count
        || (layout->delimiter[0] != ','
            && cutter_valid_pieces(cutter, pieces) < layout->first_free_place)) {
        return 0;
    }
    int inner_records = 0;
    for (int attempts = 0; rest.length > 0 && attempts < MOST_ATTEMPTS;) {
        Text line = take_line(&rest);
        size_t line_pieces = cutter_split(cutter, line);
        pieces += line_pieces - 1;
        if (line_pieces == 1 || pieces < layout->count) {
            continue;
        }
        attempts++;
        bool is_record = cutter_fits(cutter, line);
        /* Rows that all lack their last column are no one record either. */
        if ((was_whole && line_pieces >= layout->count)
            || ((inner_records > 0 || line_pieces == first_pieces) && !is_record
                && begins_record(cutter, line))) {
            return 0;
        }
        /* Either the first line was cut and this is the next record, or this one is forged. A
         * forger needs surplus delimiters, which true records seldom have. */
        bool doubtful = is_record && !step_confirms(cutter, first_line, line, rest)
                        && (line_pieces == layout->count || layout->delimiter[0] == ',');
        if (!doubtful && cutter_fits(cutter, lines_before(text, line))) {
            return text.length - rest.length;
        }
        if (is_record && ++inner_records == MOST_INNER_RECORDS) {
            return 0;
        }
    }
    return 0;
}

size_t extent_of_continuation(Cutter *cutter, Text text)
{
    const SacctLayout *layout = &cutter->layout;
    size_t length = 0;
    size_t preamble;
    for (Text rest = text; rest.length > 0;) {
        Text from_here = rest;
        Text line = take_line(&rest);
        if (line_is_filler(layout, line)) {
            continue;
        }
        /* A last line with no newline may be the first bytes of any row. */
        if ((rest.length == 0 && !text_ends(text, "\n"))
            || 2 * cutter_split(cutter, line) > layout->count + 1 || begins_record(cutter, line)
            || text_starts(line, "sacct: ")
            || extent_of_next_preamble(cutter, from_here, &preamble)) {
            break;
        }
        length = text.length - rest.length;
    }
    return length;
}
