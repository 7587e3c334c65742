#include "ingest/signals/table_cells.h"

#include "ingest/reader_values.h"

#include <math.h>

#define LONGEST_VALUE 48
#define LARGEST_COUNT 1e16

static char find_delimiter(Text line)
{
    if (text_contains(line, "\t")) {
        return '\t';
    }
    for (size_t i = 0; i < line.length; i++) {
        if (line.data[i] != '\0' && strchr(",;|", line.data[i]) != NULL) {
            return line.data[i];
        }
    }
    return ' ';
}

static Text unquoted(Text cell)
{
    cell = text_trim(cell);
    bool is_quoted = cell.length >= 2 && text_starts(cell, "\"") && text_ends(cell, "\"");
    return is_quoted ? text_trim((Text){cell.data + 1, cell.length - 2}) : cell;
}

TableCells cells_split(Text line)
{
    TableCells cells = {.delimiter = find_delimiter(line)};
    bool in_quotes = false;
    size_t start = 0;
    for (size_t i = 0; i <= line.length && cells.written < CELL_LIMIT; i++) {
        in_quotes ^= i < line.length && line.data[i] == '"';
        if (i < line.length && (in_quotes || line.data[i] != cells.delimiter)) {
            continue;
        }
        Text cell = unquoted(text_after(text_head(line, i), start));
        start = i + 1;
        if (cell.length > 0 || cells.delimiter != ' ') {
            cells.cells[cells.written++] = cell;
            cells.count = cell.length > 0 ? cells.written : cells.count;
        }
    }
    return cells;
}

bool cell_time(Text cell, GTimeZone *zone, int64_t *time)
{
    if (cell_count(cell, ',', time)) {
        /* A spreadsheet's 1.79822E+09 has lost the minutes. */
        bool is_rounded = (text_contains(cell, "E") || text_contains(cell, "e"))
                          && cell.length < strlen("1.793714401E+09");
        return !is_rounded && is_plausible_time(*time);
    }
    const size_t to_minute = strlen("2026-11-03T14:05");
    Text rest = text_after(cell, to_minute);
    const char *padding = cell.length == strlen("2026-11-03") ? "T00:00:00"
                          : text_starts(rest, ":")            ? ""
                                                              : ":00";
    g_autofree char *text = g_strdup_printf("%.*s%s%.*s", TEXT_ARGS(text_head(cell, to_minute)),
                                            padding, TEXT_ARGS(text_head(rest, LONGEST_VALUE)));
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(g_strdelimit(text, "/", '-'), zone);
    *time = parsed != NULL ? g_date_time_to_unix(parsed) : 0;
    return is_plausible_time(*time);
}

/* Copies "1,234,567" as "1234567". */
static bool drop_group_commas(Text cell, char digits[LONGEST_VALUE], Text *number)
{
    size_t length = 0;
    for (size_t i = 0; i < cell.length && cell.length <= LONGEST_VALUE; i++) {
        bool is_comma = cell.data[i] == ',';
        if (is_comma != ((cell.length - i) % 4 == 0)) {
            return false;
        }
        if (!is_comma) {
            digits[length++] = cell.data[i];
        }
    }
    *number = (Text){digits, length};
    return true;
}

bool cell_count(Text cell, char delimiter, int64_t *count)
{
    if (cell.length == 0 || text_is(cell, "-") || text_is_caseless(cell, "NA")
        || text_is_caseless(cell, "N/A") || text_is_caseless(cell, "NULL")
        || text_is_caseless(cell, "NaN")) {
        *count = UNKNOWN;
        return true;
    }
    char digits[LONGEST_VALUE];
    if (text_contains(cell, ",") && (delimiter == ';' || !drop_group_commas(cell, digits, &cell))) {
        return false;
    }
    /* 8.011 is eight thousand in half of Europe. */
    Text fraction = cell;
    Text whole = text_cut(&fraction, '.');
    double number = 0;
    if ((delimiter == ';' && whole.length <= 3 && fraction.length == 3)
        || !text_to_number(cell, &number) || !(number >= 0 && number < LARGEST_COUNT)) {
        return false;
    }
    *count = llround(number);
    return true;
}
