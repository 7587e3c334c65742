/* File-server load per user, in a table with the columns below. A header may reorder them, leave
 * some out and add others. */
#include "ingest/format.h"
#include "ingest/reader_values.h"
#include "ingest/signals/signal_row.h"
#include "ingest/signals/table_cells.h"
#include "ingest/user_names.h"

#define LINES_TO_BID_ON 20

typedef enum {
    START,
    END,
    USER,
    FILESYSTEM,
    OPS,
    META_OPS,
    READ_BYTES,
    WRITE_BYTES,
    SOURCE,
    COLUMNS,
} UserTableColumn;

static const char *const column_names[COLUMNS] = {
    "start", "end", "user", "filesystem", "ops", "meta_ops", "read_bytes", "write_bytes", "source",
};

typedef struct {
    int positions[COLUMNS]; /* -1 if absent */
    int fewest_cells;
    int most_cells;
} UserTableLayout;

static const UserTableLayout standard_layout = {{0, 1, 2, 3, 4, 5, 6, 7, 8}, SOURCE, COLUMNS};

/* "Read Bytes" and "#start" name their columns too. */
static bool names_column(Text cell, UserTableColumn column)
{
    g_autofree char *name = text_copy(text_trim(text_after(cell, text_starts(cell, "#"))));
    return g_ascii_strcasecmp(g_strdelimit(name, " -", '_'), column_names[column]) == 0;
}

static TableCells split_line(Text line)
{
    return cells_split(text_starts(line, "# ") ? text_after(line, 2) : line);
}

/* Leaves `layout` alone if this is no header. A sacct dump can have a start, an end and a user too,
 * but none of the counts. */
static bool parse_header(const TableCells *cells, UserTableLayout *layout)
{
    UserTableLayout found = {.most_cells = cells->count};
    int keys = 0;
    int counts = 0;
    for (UserTableColumn column = START; column < COLUMNS; column++) {
        int position = cells->count - 1;
        while (position >= 0 && !names_column(cells->cells[position], column)) {
            position--;
        }
        found.positions[column] = position;
        if (column != SOURCE && position >= 0) {
            found.fewest_cells = MAX(found.fewest_cells, position + 1);
            *(column < OPS ? &keys : &counts) += 1;
        }
        if (column == FILESYSTEM && keys < 2) {
            return false;
        }
    }
    *layout = counts > 0 ? found : *layout;
    return counts > 0;
}

static bool check_layout(const UserTableLayout *layout, int64_t line, GError **error)
{
    for (UserTableColumn column = START; column < OPS; column++) {
        if (layout->positions[column] < 0) {
            return failure(error,
                           "line %" G_GINT64_FORMAT ": this table of load per user has no column "
                           "\"%s\"; it needs start, end, user and filesystem",
                           line, column_names[column]);
        }
    }
    return true;
}

static Text cell_of(const TableCells *cells, const UserTableLayout *layout, UserTableColumn column)
{
    int position = layout->positions[column];
    return position >= 0 && position < cells->count ? cells->cells[position] : text_of("");
}

/* Gives the first column that is faulty, or COLUMNS. */
static UserTableColumn parse_row(const TableCells *cells, const UserTableLayout *layout,
                                 GTimeZone *zone, int64_t numbers[COLUMNS])
{
    UserTableColumn column = START;
    for (; column < SOURCE; column++) {
        Text cell = cell_of(cells, layout, column);
        bool is_sound = column <= END ? cell_time(cell, zone, &numbers[column])
                        : column <= FILESYSTEM
                            ? cell.length > 0
                            : cell_count(cell, cells->delimiter, &numbers[column]);
        if (!is_sound) {
            return column;
        }
    }
    return COLUMNS;
}

static bool fits(const TableCells *cells, const UserTableLayout *layout)
{
    return cells->written >= layout->fewest_cells && cells->count <= layout->most_cells;
}

static Bid user_table_bid(Text head, const ReadOptions *options)
{
    for (int i = 0; i < LINES_TO_BID_ON && head.length > 0; i++) {
        Text line = text_cut(&head, '\n');
        TableCells cells = split_line(text_cut(&line, '\r')); /* of a CRLF */
        UserTableLayout layout = standard_layout;
        int64_t numbers[COLUMNS];
        if (parse_header(&cells, &layout)) {
            return BID_CERTAIN;
        }
        if (options->columns == NULL && fits(&cells, &layout)
            && parse_row(&cells, &layout, options->zone, numbers) == COLUMNS) {
            return BID_POSSIBLE;
        }
    }
    return BID_NONE;
}

typedef struct {
    Reading *reading;
    UserTableLayout layout;
    bool has_begun; /* a title may stand above the header or the first row */
    GHashTable *user_names;
    int previous_cells;
} UserTableParser;

static bool hand_over(UserTableParser *parser, const TableCells *cells,
                      const int64_t numbers[COLUMNS], int64_t line, GError **error)
{
    Text user = cell_of(cells, &parser->layout, USER);
    int64_t uid = 0;
    if (field_count(user, &uid) && uid <= UINT32_MAX) {
        user = text_of(user_name(parser->user_names, uid));
    }
    const RowValue values[] = {
        {":start_time", .number = numbers[START]},
        {":end_time", .number = numbers[END]},
        {":user", .text = user},
        {":filesystem", .text = cell_of(cells, &parser->layout, FILESYSTEM)},
        {":source", .text = cell_of(cells, &parser->layout, SOURCE)},
        {":ops", .number = numbers[OPS]},
        {":meta_ops", .number = numbers[META_OPS]},
        {":read_bytes", .number = numbers[READ_BYTES]},
        {":write_bytes", .number = numbers[WRITE_BYTES]},
        {0},
    };
    SignalRow row = {ROW_NFS_USER_LOAD, values, NULL};
    return reading_fact(parser->reading, &row, numbers[END], line, error);
}

static void reject_cell(UserTableParser *parser, const TableCells *cells, UserTableColumn column,
                        int64_t line)
{
    const char *wanted = column <= END          ? "Unix seconds or a time like 2026-11-03T14:05:00"
                         : column <= FILESYSTEM ? "a name"
                                                : "a plain count like 1200";
    reading_reject(parser->reading, line, "%s must be %s, not \"%.*s\"", column_names[column],
                   wanted, QUOTED(cell_of(cells, &parser->layout, column)));
}

/* A spreadsheet's #REF! or ##### in the first cell is a fault. */
static bool is_comment(Text line, const TableCells *cells, const UserTableLayout *layout)
{
    bool is_error_value = line.length > 1 && (g_ascii_isupper(line.data[1]) || line.data[1] == '#');
    return text_starts(line, "#") && !(is_error_value && fits(cells, layout));
}

static bool take_line(UserTableParser *parser, const Line *line, GError **error)
{
    TableCells cells = split_line(line->text);
    if (parse_header(&cells, &parser->layout)) {
        parser->has_begun = true;
        return check_layout(&parser->layout, line->number, error);
    }
    if (cells.count == 0 || is_comment(line->text, &cells, &parser->layout)) {
        return true;
    }
    int64_t numbers[COLUMNS];
    UserTableColumn faulty =
        parse_row(&cells, &parser->layout, parser->reading->options->zone, numbers);
    bool is_sized = fits(&cells, &parser->layout);
    if (!parser->has_begun && faulty == START && (!is_sized || cells.count < FILESYSTEM)) {
        return true;
    }
    parser->has_begun = true;
    /* A last row with fewer cells than the one before may be half written. */
    bool is_cut = !is_sized || cells.written < parser->previous_cells;
    parser->previous_cells = cells.written;
    if (is_cut && !line->terminated) {
        reading_unfinished(parser->reading, line->number);
    } else if (!is_sized) {
        reading_reject(parser->reading, line->number, "the row has %d columns, not %d", cells.count,
                       parser->layout.most_cells);
    } else if (faulty != COLUMNS) {
        reject_cell(parser, &cells, faulty, line->number);
    } else if (numbers[END] <= numbers[START]) {
        reading_reject(parser->reading, line->number, "end must be later than start");
    } else {
        return hand_over(parser, &cells, numbers, line->number, error);
    }
    return true;
}

static bool user_table_read(Reading *reading, GError **error)
{
    g_autoptr(GHashTable) user_names = user_names_new();
    UserTableParser parser = {reading, standard_layout, false, user_names, 0};
    for (Line line; reading_line(reading, &line);) {
        if (line.text.length > 0 && !take_line(&parser, &line, error)) {
            return false;
        }
    }
    return true;
}

const Format user_table_format = {
    .name = "nfs-users",
    .bid = user_table_bid,
    .read = user_table_read,
    .writer = &signal_row_writer,
};
