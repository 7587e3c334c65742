#include "ingest/slurm/cutter.h"

#include "ingest/split.h"

Cutter *cutter_new(void)
{
    Cutter *cutter = g_new0(Cutter, 1);
    cutter->unquoted = g_string_new(NULL);
    return cutter;
}

void cutter_free(Cutter *cutter)
{
    g_string_free(cutter->unquoted, TRUE);
    g_free(cutter);
}

static void trim_pieces(Text *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Text trimmed = text_trim(pieces[i]);
        pieces[i] = trimmed.length > 0 ? trimmed : text_head(pieces[i], 0);
    }
}

static size_t split(const SacctLayout *layout, Text text, Text *pieces, size_t most)
{
    Text delimiter = {layout->delimiter, layout->delimiter_length};
    size_t count = split_text(text, delimiter, pieces, most);
    trim_pieces(pieces, layout->padded ? count : 0);
    return count;
}

size_t cutter_split(Cutter *cutter, Text text)
{
    cutter->piece_count = split(&cutter->layout, text, cutter->pieces, MOST_PIECES);
    return cutter->piece_count;
}

size_t cutter_valid_pieces(const Cutter *cutter, size_t most)
{
    size_t place = 0;
    for (; place < MIN(most, MIN(cutter->piece_count, cutter->layout.count)); place++) {
        Text piece = cutter->pieces[place];
        piece = text_after(piece, text_starts(piece, "\""));
        piece.length -= text_ends(piece, "\"");
        if (!kind_accepts(cutter->layout.types[place]->kind, piece)) {
            break;
        }
    }
    return place;
}

/* From just after the opening quote. False if it is not closed. */
static bool unquote(Text *rest, char *target, size_t *length)
{
    for (size_t at = 0; at < rest->length; at++) {
        if (rest->data[at] == '"' && !text_starts(text_after(*rest, ++at), "\"")) {
            *rest = text_after(*rest, at);
            return true;
        }
        target[(*length)++] = rest->data[at];
    }
    return false;
}

/* As a spreadsheet saves it. CUT_MISALIGNED if the record is not quoted in that way. */
static CutVerdict cut_quoted(Cutter *cutter, Text rest)
{
    const SacctLayout *layout = &cutter->layout;
    char *target = g_string_set_size(cutter->unquoted, rest.length)->str;
    bool more = true;
    size_t place = 0;
    for (; more && place < layout->count; place++) {
        Text *value = &cutter->fields.values[place];
        rest = layout->padded ? text_trim(rest) : rest;
        if (text_starts(rest, "\"")) {
            rest = text_after(rest, 1);
            *value = (Text){target, 0};
            if (!unquote(&rest, target, &value->length)) {
                return CUT_TOO_FEW;
            }
            target += value->length;
            more = rest.length > 0;
            if (text_trim(text_cut(&rest, layout->delimiter[0])).length > 0) {
                return CUT_MISALIGNED;
            }
        } else {
            size_t length = rest.length;
            *value = text_cut(&rest, layout->delimiter[0]);
            more = value->length < length;
        }
    }
    trim_pieces(cutter->fields.values, layout->padded ? place : 0);
    return more ? CUT_MISALIGNED : place < layout->count ? CUT_TOO_FEW : CUT_DONE;
}

/* sacct ends a value that it cut with a plus. Part of a name is worth having; part of a number,
 * or of a user's name, is not. */
static bool mend_cut_value(const ColumnType *type, Text *value, SacctFields *fields)
{
    if (type->kind == KIND_ID) {
        return text_contains(*value, ".") || text_contains(*value, "[")
               || type->column != COLUMN_JOB_ID;
    }
    if (type->column == COLUMN_JOB_NAME || type->column == COLUMN_WORK_DIR
        || type->column == COLUMN_NODE_LIST) {
        fields->text_cut = true;
    } else if (type->kind != KIND_STATE) {
        value->length = 0;
    }
    return true;
}

static CutVerdict cut_fixed(Cutter *cutter, Text record)
{
    const SacctLayout *layout = &cutter->layout;
    if (text_trim(text_after(record, layout->starts[layout->count])).length > 0) {
        return CUT_MISALIGNED;
    }
    for (size_t place = 0; place < layout->count; place++) {
        size_t width = layout->starts[place + 1] - layout->starts[place] - 1;
        Text rest = text_after(record, layout->starts[place]);
        if (rest.length > width && rest.data[width] != ' ') {
            return CUT_MISALIGNED;
        }
        Text *value = &cutter->fields.values[place];
        *value = text_trim(text_head(rest, width));
        if (value->length == width && text_ends(*value, "+")
            && !mend_cut_value(layout->types[place], value, &cutter->fields)) {
            return CUT_ID_LOST;
        }
    }
    return CUT_DONE;
}

static CutVerdict cut_with_surplus(Cutter *cutter, Text record)
{
    size_t count = cutter_split(cutter, record);
    cutter->had_surplus = count > cutter->layout.count;
    if (count < cutter->layout.count) {
        return CUT_TOO_FEW;
    }
    Fit fit = count < MOST_PIECES
                  ? align_pieces(&cutter->layout, cutter->pieces, count, &cutter->fields)
                  : FIT_NONE;
    return fit == FIT_FOUND ? CUT_DONE : fit == FIT_NONE ? CUT_TOO_MANY : CUT_AMBIGUOUS;
}

CutVerdict cutter_cut(Cutter *cutter, Text record)
{
    const SacctLayout *layout = &cutter->layout;
    Text *values = cutter->fields.values;
    cutter->fields.text_cut = cutter->had_surplus = false;
    if (layout->delimiter_length == 0) {
        return cut_fixed(cutter, record);
    }
    if (layout->delimiter_length == 1 && memchr(record.data, '"', record.length) != NULL) {
        CutVerdict verdict = cut_quoted(cutter, record);
        /* Where sacct's own delimiter is kept, an open quote is more likely a user's. */
        if (verdict == CUT_DONE
            || (verdict == CUT_TOO_FEW && strchr(",;", layout->delimiter[0]) != NULL)) {
            return verdict;
        }
    }
    size_t count = split(layout, record, values, MIN(layout->count + 1, MOST_COLUMNS));
    bool closed = layout->types[layout->count - 1]->kind != KIND_EMPTY
                  || values[layout->count - 1].length == 0;
    if (count == layout->count) {
        return closed ? CUT_DONE : CUT_TOO_FEW;
    }
    return cut_with_surplus(cutter, record);
}

bool cutter_fits(Cutter *cutter, Text record)
{
    if (cutter_cut(cutter, record) != CUT_DONE) {
        return false;
    }
    for (size_t place = 0; place < cutter->layout.count; place++) {
        if (!kind_accepts(cutter->layout.types[place]->kind, cutter->fields.values[place])) {
            return false;
        }
    }
    return true;
}
