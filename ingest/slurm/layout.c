#include "ingest/slurm/layout.h"

#include "core/units.h"

#define LONGEST_HEADER ((size_t)(16 * KIB))
#define MOST_HEADER_DIGITS 4 /* and one in 16 bytes, for columns that a site added */
#define XDMOD_COLUMNS                                                                            \
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End," \
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"   \
    "JobName"

static const ColumnType other_column = {"a column", KIND_OTHER, COLUMN_UNUSED};
static const ColumnType closing_column = {"the end of the row", KIND_EMPTY, COLUMN_UNUSED};

static void clear(SacctLayout *layout)
{
    *layout = (SacctLayout){.id_place = MOST_COLUMNS};
    memset(layout->places, MOST_COLUMNS, sizeof layout->places);
}

/* Leaves room for the closing column. */
static bool add_column(SacctLayout *layout, const ColumnType *type)
{
    if (layout->count >= MOST_COLUMNS - (type != &closing_column)) {
        return false;
    }
    size_t place = layout->count++;
    layout->types[place] = type;
    if (type->column != COLUMN_UNUSED && !layout_has(layout, type->column)) {
        layout->places[type->column] = (uint8_t)place;
    }
    if (layout->first_free_place == place && !kind_is_free_text(type->kind)) {
        layout->first_free_place++;
    }
    layout->id_place =
        layout->places[layout_has(layout, COLUMN_JOB_ID) ? COLUMN_JOB_ID : COLUMN_JOB_ID_RAW];
    return true;
}

static bool add_named_column(SacctLayout *layout, Text name)
{
    name = text_trim(name);
    if (name.length >= 2 && text_starts(name, "\"") && text_ends(name, "\"")) {
        name = text_after(text_head(name, name.length - 1), 1);
    }
    const ColumnType *type = column_type_find(text_after(name, text_starts(name, "#")));
    return add_column(layout, type != NULL ? type : &other_column);
}

/* Other tables have columns named User or Start too. */
static bool names_are_sacct(const SacctLayout *layout, size_t named)
{
    size_t known = 0;
    for (size_t place = 0; place < layout->count; place++) {
        known += layout->types[place]->kind > KIND_EMPTY;
    }
    return layout_has_id(layout) ? 2 * known >= named : known >= 2 && 4 * known >= 3 * named;
}

static bool read_fixed_header(Text names, Text dashes, SacctLayout *layout)
{
    for (Text rest = dashes, run; (run = text_word(&rest)).length > 0;) {
        size_t start = (size_t)(run.data - dashes.data);
        layout->starts[layout->count] = (uint32_t)start;
        if (!text_starts(run, "-") || !text_ends(run, "-")
            || !add_named_column(layout, text_head(text_after(names, start), run.length))) {
            return false;
        }
        layout->starts[layout->count] = (uint32_t)(start + run.length + 1);
    }
    return names_are_sacct(layout, layout->count);
}

static Text take_run(Text *rest, bool alphanumeric)
{
    size_t length = 0;
    while (length < rest->length && (bool)g_ascii_isalnum(rest->data[length]) == alphanumeric) {
        length++;
    }
    Text run = text_head(*rest, length);
    *rest = text_after(*rest, length);
    return run;
}

/* It follows the first name that we know. */
static Text find_delimiter(Text line, bool *padded)
{
    while (line.length > 0 && column_type_find(take_run(&line, true)) == NULL) {
        take_run(&line, false);
    }
    Text run = take_run(&line, false);
    run = text_after(run, text_starts(run, "\""));
    run.length -= text_ends(run, "\"");
    Text core = run;
    while (text_starts(core, " ")) {
        core = text_after(core, 1);
    }
    while (text_ends(core, " ")) {
        core.length--;
    }
    *padded = core.length > 0 && core.length < run.length;
    return core.length > 0 ? core : run;
}

static bool read_delimited_header(Text line, SacctLayout *layout)
{
    Text delimiter = find_delimiter(line, &layout->padded);
    delimiter = delimiter.length > 0 ? delimiter : text_of("|");
    bool spaces = text_starts(delimiter, " ");
    if (delimiter.length > LONGEST_DELIMITER || (spaces && text_contains(line, "  "))) {
        return false;
    }
    size_t named = 0;
    bool closing = false;
    while (line.length > 0) {
        const char *found = memmem(line.data, line.length, delimiter.data, delimiter.length);
        Text name = text_head(line, found != NULL ? (size_t)(found - line.data) : line.length);
        line = text_after(line, name.length + delimiter.length);
        closing = found != NULL;
        if (line.length == 0 && !closing
            && (text_trim(name).length == 0 || text_is(name, "\"\""))) {
            closing = true;
        } else if (!add_named_column(layout, name)) {
            return false;
        }
        named += name.length > 0;
    }
    bool sacct = names_are_sacct(layout, spaces ? 2 * named : named);
    layout_set_delimiter(layout, delimiter, closing);
    return sacct && named > 0;
}

/* Every bad row is tried as a header, so rows must be told from one quickly. */
static bool has_many_digits(Text line)
{
    size_t digits = 0;
    for (size_t i = 0; i < line.length; i++) {
        digits += line.data[i] >= '0' && line.data[i] <= '9';
    }
    return digits > MOST_HEADER_DIGITS + line.length / 16;
}

size_t layout_from_header(Text text, SacctLayout *layout)
{
    Text line = take_line(&text);
    line = text_without_byte_order_mark(line);
    /* A command line above the dump lists the columns too. */
    if (line.length > LONGEST_HEADER || has_many_digits(line) || text_contains(line, "sacct")) {
        return 0;
    }
    clear(layout);
    if (text_starts(text, "--") && read_fixed_header(line, take_line(&text), layout)) {
        return 2;
    }
    clear(layout);
    return read_delimited_header(line, layout) ? 1 : 0;
}

bool layout_from_list(const char *list, SacctLayout *layout, GError **error)
{
    clear(layout);
    Text rest = text_of(g_ascii_strcasecmp(list, "xdmod") == 0 ? XDMOD_COLUMNS : list);
    char separator = (char)(text_contains(rest, ",") ? ',' : text_contains(rest, "|") ? '|' : ' ');
    while (rest.length > 0) {
        Text item = text_cut(&rest, separator);
        Text name = text_trim(text_cut(&item, '%'));
        const ColumnType *type = text_is(name, "-") ? &other_column : column_type_find(name);
        if (type == NULL) {
            return usage_failure(error,
                                 "--columns: sacct has no column \"%.*s\"; write - for one that "
                                 "is to be passed over",
                                 TEXT_ARGS(name));
        }
        if (!add_column(layout, type)) {
            return usage_failure(error, "--columns: more than %d columns", MOST_COLUMNS - 1);
        }
    }
    return true;
}

bool layout_equal(const SacctLayout *a, const SacctLayout *b)
{
    return a->count == b->count && a->padded == b->padded && strcmp(a->delimiter, b->delimiter) == 0
           && memcmp(a->types, b->types, sizeof a->types) == 0
           && memcmp(a->starts, b->starts, sizeof a->starts) == 0;
}

void layout_set_delimiter(SacctLayout *layout, Text delimiter, bool closing)
{
    memcpy(layout->delimiter, delimiter.data, delimiter.length);
    layout->delimiter[delimiter.length] = '\0';
    layout->delimiter_length = delimiter.length;
    if (closing) {
        add_column(layout, &closing_column);
    }
}
