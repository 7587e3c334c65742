/* How the rows of a dump are laid out: which columns, and what stands between them. */
#pragma once

#include "core/error.h"
#include "ingest/slurm/columns.h"

#define MOST_COLUMNS 255
#define LONGEST_DELIMITER 15

typedef struct {
    size_t count;
    const ColumnType *types[MOST_COLUMNS];
    uint8_t places[COLUMN_COUNT]; /* MOST_COLUMNS for a column that the dump lacks */
    size_t id_place;              /* of JobID, else of JobIDRaw */
    size_t first_free_place;      /* of the first column of free text; `count` if there is none */
    char delimiter[LONGEST_DELIMITER + 1]; /* empty for fixed width */
    size_t delimiter_length;
    bool padded;                       /* spaces around a value are not part of it */
    uint32_t starts[MOST_COLUMNS + 1]; /* for fixed width: where each column begins */
} SacctLayout;

/* A row's values by place. The last is always empty, and stands for every absent column. */
typedef struct {
    Text values[MOST_COLUMNS + 1];
    bool text_cut; /* a name, directory or host list may have lost its end */
} SacctFields;

static inline bool layout_has(const SacctLayout *layout, SacctColumn column)
{
    return layout->places[column] < MOST_COLUMNS;
}

static inline bool layout_has_id(const SacctLayout *layout)
{
    return layout->id_place < MOST_COLUMNS;
}

/* If `text` begins with a header, fills `layout` and returns the header's lines: 2 for fixed
 * width, else 1. If not, returns 0. */
size_t layout_from_header(Text text, SacctLayout *layout);

/* From what was given to sacct -o, or "xdmod". The delimiter is left to be set. Fails as wrong
 * usage. */
bool layout_from_list(const char *list, SacctLayout *layout, GError **error);

bool layout_equal(const SacctLayout *a, const SacctLayout *b);

/* `closing` says that rows end with the delimiter, as with sacct -p. */
void layout_set_delimiter(SacctLayout *layout, Text delimiter, bool closing);

/* Takes a line, without its LF or CRLF. */
static inline Text take_line(Text *rest)
{
    Text line = text_cut(rest, '\n');
    line.length -= text_ends(line, "\r");
    return line;
}
