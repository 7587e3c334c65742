#include "ingest/slurm/align.h"

#include "ingest/slurm/submit_line.h"

/* Each way of reading a row has a cost, and the cheapest wins. */
enum {
    COST_EXPECTED = 1,
    COST_USUAL = 2,
    COST_UNUSUAL = 6,
    COST_ODD = 20,
    COST_IMPOSSIBLE = 1 << 28,
};

typedef struct {
    const SacctLayout *layout;
    const Text *pieces;
    size_t width; /* the surplus pieces, plus one */
    /* At [place * width + surplus]: the cheapest reading of the columns up to `place` that has
     * used up `surplus` pieces more than one for each. */
    int32_t *costs;
} Alignment;

static int32_t opening_cost(ColumnKind kind, Text piece)
{
    if (!kind_accepts(kind, piece)) {
        return COST_IMPOSSIBLE;
    }
    if (kind == KIND_PATH) {
        return piece.length == 0 || text_starts(piece, "/") ? 0 : COST_ODD;
    }
    if (kind == KIND_COMMAND) {
        return piece.length == 0 || submit_line_is_plausible(piece) ? 0 : COST_ODD;
    }
    return kind == KIND_WORD && text_contains(piece, " ") ? COST_UNUSUAL : 0;
}

/* Slurm sorts a list of resources by name, or else begins it with the CPUs. */
static int32_t resource_cost(Text previous, Text piece)
{
    if (!text_contains(piece, "=") || previous.length == 0) {
        return COST_IMPOSSIBLE;
    }
    if (memcmp(previous.data, piece.data, MIN(previous.length, piece.length)) < 0) {
        return 0;
    }
    return text_starts(piece, "cpu=") || text_starts(piece, "billing=") ? COST_UNUSUAL
                                                                        : COST_EXPECTED;
}

static int32_t host_cost(Text previous, Text piece)
{
    bool has_digit = false;
    for (size_t i = 0; i < piece.length; i++) {
        char c = piece.data[i];
        if (!g_ascii_isalnum(c) && c != '-' && c != '.' && c != '[' && c != ']') {
            return COST_IMPOSSIBLE;
        }
        has_digit |= g_ascii_isdigit(c);
    }
    return has_digit && previous.length > 0 ? COST_EXPECTED : COST_ODD;
}

/* Of taking the delimiter between `previous` and `piece` for part of the value. */
static int32_t joining_cost(const SacctLayout *layout, ColumnKind kind, Text previous, Text piece)
{
    if (kind == KIND_PATH) {
        return text_starts(piece, "/") ? COST_UNUSUAL : COST_USUAL;
    }
    if (kind_is_free_text(kind)) {
        /* In doubt a piece goes to the command line, which can hold secrets and is not kept. */
        return kind == KIND_COMMAND ? COST_EXPECTED : COST_USUAL;
    }
    if (kind == KIND_OTHER) {
        return COST_UNUSUAL;
    }
    if (text_is(text_of(layout->delimiter), ",") && piece.length > 0) {
        if (kind == KIND_TRES) {
            return resource_cost(previous, piece);
        }
        if (kind == KIND_HOSTS) {
            return host_cost(previous, piece);
        }
        if (kind == KIND_ID && g_ascii_isdigit(piece.data[0]) && !text_ends(previous, "]")) {
            return text_contains(previous, "[") || text_ends(piece, "]") ? 0 : COST_ODD;
        }
        return kind == KIND_LIST && previous.length > 0 ? COST_UNUSUAL : COST_IMPOSSIBLE;
    }
    return COST_IMPOSSIBLE;
}

static int32_t cost_if_opening(const Alignment *alignment, size_t place, size_t surplus)
{
    int32_t before = place > 0      ? alignment->costs[(place - 1) * alignment->width + surplus]
                     : surplus == 0 ? 0
                                    : COST_IMPOSSIBLE;
    ColumnKind kind = alignment->layout->types[place]->kind;
    return before >= COST_IMPOSSIBLE
               ? COST_IMPOSSIBLE
               : before + opening_cost(kind, alignment->pieces[place + surplus]);
}

static int32_t cost_if_joining(const Alignment *alignment, size_t place, size_t surplus)
{
    int32_t before =
        surplus > 0 ? alignment->costs[place * alignment->width + surplus - 1] : COST_IMPOSSIBLE;
    const Text *piece = &alignment->pieces[place + surplus];
    ColumnKind kind = alignment->layout->types[place]->kind;
    return before >= COST_IMPOSSIBLE
               ? COST_IMPOSSIBLE
               : before + joining_cost(alignment->layout, kind, piece[-1], *piece);
}

/* Walks back along a cheapest reading. Where two cost the same, `late` gives the surplus to the
 * later column. */
static void trace(const Alignment *alignment, bool late, Text *values)
{
    size_t surplus = alignment->width - 1;
    for (size_t place = alignment->layout->count; place-- > 0;) {
        Text last = alignment->pieces[place + surplus];
        while (cost_if_joining(alignment, place, surplus)
               < cost_if_opening(alignment, place, surplus) + late) {
            surplus--;
        }
        const char *start = alignment->pieces[place + surplus].data;
        values[place] = (Text){start, (size_t)(last.data - start) + last.length};
    }
}

Fit align_pieces(const SacctLayout *layout, const Text *pieces, size_t piece_count,
                 SacctFields *fields)
{
    size_t width = piece_count - layout->count + 1;
    g_autofree int32_t *costs = g_new(int32_t, layout->count * width);
    Alignment alignment = {layout, pieces, width, costs};
    int32_t cost = COST_IMPOSSIBLE;
    for (size_t place = 0; place < layout->count; place++) {
        for (size_t surplus = 0; surplus < width; surplus++) {
            int32_t opening = cost_if_opening(&alignment, place, surplus);
            int32_t joining = cost_if_joining(&alignment, place, surplus);
            cost = costs[place * width + surplus] = MIN(opening, joining);
        }
    }
    if (cost >= COST_IMPOSSIBLE) {
        return FIT_NONE;
    }
    Text rival[MOST_COLUMNS];
    trace(&alignment, true, fields->values);
    trace(&alignment, false, rival);
    for (size_t place = 0; place < layout->count; place++) {
        const ColumnType *type = layout->types[place];
        if (type->column != COLUMN_UNUSED && !kind_is_free_text(type->kind)
            && !text_equal(fields->values[place], rival[place])) {
            return FIT_AMBIGUOUS;
        }
    }
    return FIT_FOUND;
}
