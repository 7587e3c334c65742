#include "core/template_syntax.h"

#define DEEPEST_SECTIONS 32

typedef struct {
    Template *template;
    unsigned open[DEEPEST_SECTIONS]; /* the indexes of the sections not closed yet */
    unsigned depth;
    unsigned part; /* the index of the open part's first piece; 0 before any part */
    unsigned line;
} Parser;

static void clear_piece(void *data)
{
    Piece *piece = data;
    g_free(piece->name);
    g_strfreev(piece->path);
}

static Piece *piece_at(const Parser *parser, unsigned index)
{
    return &g_array_index(parser->template->pieces, Piece, index);
}

static void add_piece(Parser *parser, PieceKind kind, Text name, Text text)
{
    GArray *pieces = parser->template->pieces;
    Piece piece = {.kind = kind, .text = text, .end = pieces->len + 1, .line = parser->line};
    piece.name = text_copy(text_trim(name));
    piece.path = g_strsplit(strcmp(piece.name, ".") == 0 ? "" : piece.name, ".", -1);
    g_array_append_val(pieces, piece);
}

static bool close_section(Parser *parser, Text name, GError **error)
{
    if (parser->depth == 0) {
        return failure(error, "{{/%.*s}} closes no section", TEXT_ARGS(name));
    }
    Piece *section = piece_at(parser, parser->open[--parser->depth]);
    section->end = parser->template->pieces->len;
    return text_is(name, section->name)
           || failure(error, "{{/%.*s}} stands where {{/%s}} should close line %u", TEXT_ARGS(name),
                      section->name, section->line);
}

/* The empty lines that set one part off from the next belong to neither. */
static void close_part(Parser *parser)
{
    if (parser->part == 0) {
        return;
    }
    unsigned end = parser->template->pieces->len;
    piece_at(parser, parser->part - 1)->end = end;
    Text *last = &piece_at(parser, end - 1)->text;
    bool starts_line = last->data[-1] == '\n';
    while (text_ends(*last, "\n\n") || (starts_line && text_is(*last, "\n"))) {
        last->length--;
    }
}

static bool open_part(Parser *parser, Text name, GError **error)
{
    close_part(parser);
    add_piece(parser, PIECE_PART, name, text_of(""));
    parser->part = parser->template->pieces->len;
    return (parser->depth == 0 || failure(error, "a part begins inside a section"))
           && (g_hash_table_insert(parser->template->parts, text_copy(name),
                                   GUINT_TO_POINTER(parser->part))
               || failure(error, "there are two parts named %.*s", TEXT_ARGS(name)));
}

static bool add_tag(Parser *parser, Text tag, GError **error)
{
    Text rest = text_trim(text_after(tag, 1));
    if (text_starts(tag, "!")) {
        return true;
    }
    if (tag.length == 0 || (rest.length == 0 && strchr("#^/>=@", tag.data[0]) != NULL)) {
        return failure(error, "a tag has no name");
    }
    switch (tag.data[0]) {
    case '/':
        return close_section(parser, rest, error);
    case '#':
    case '^':
        if (parser->depth == DEEPEST_SECTIONS) {
            return failure(error, "sections are nested over %d deep", DEEPEST_SECTIONS);
        }
        parser->open[parser->depth++] = parser->template->pieces->len;
        add_piece(parser, tag.data[0] == '#' ? PIECE_SECTION : PIECE_INVERTED, rest, text_of(""));
        return true;
    case '@':
        return open_part(parser, rest, error);
    case '>':
        add_piece(parser, PIECE_PARTIAL, rest, text_of(""));
        return true;
    case '=':
        add_piece(parser, PIECE_PLAIN_NUMBER, rest, text_of(""));
        return true;
    default:
        rest = text_cut(&tag, '|');
        add_piece(parser, PIECE_VALUE, rest, tag);
        return true;
    }
}

/* Widens the span of a tag to its whole line, if nothing else is on it. */
static void take_own_line(const char *source, const char **start, const char **end)
{
    const char *before = *start;
    while (before > source && (before[-1] == ' ' || before[-1] == '\t')) {
        before--;
    }
    const char *after = *end + strspn(*end, " \t");
    if ((before == source || before[-1] == '\n') && (*after == '\n' || *after == '\0')) {
        *start = before;
        *end = after + (*after == '\n');
    }
}

static void count_lines(Parser *parser, const char *start, const char *end)
{
    for (; start < end; start++) {
        parser->line += *start == '\n';
    }
}

static bool add_pieces(Parser *parser, GError **error)
{
    const char *at = parser->template->source;
    for (const char *start = strstr(at, "{{"); start != NULL; start = strstr(at, "{{")) {
        count_lines(parser, at, start);
        const char *end = strstr(start, "}}");
        if (end == NULL) {
            return failure(error, "{{ is not closed by }}");
        }
        Text tag = text_trim((Text){start + 2, (size_t)(end - start - 2)});
        end += 2;
        if (tag.length > 0 && strchr("#^/>!@", tag.data[0]) != NULL) {
            take_own_line(parser->template->source, &start, &end);
        }
        add_piece(parser, PIECE_TEXT, text_of(""), (Text){at, (size_t)(start - at)});
        if (!add_tag(parser, tag, error)) {
            return false;
        }
        count_lines(parser, start, end);
        at = end;
    }
    add_piece(parser, PIECE_TEXT, text_of(""), text_of(at));
    close_part(parser);
    if (parser->depth > 0) {
        const Piece *section = piece_at(parser, parser->open[parser->depth - 1]);
        parser->line = section->line;
        return failure(error, "the section is not closed by {{/%s}}", section->name);
    }
    return true;
}

Template *template_parse(const char *source, const char *origin, GError **error)
{
    g_autoptr(Template) template = g_new0(Template, 1);
    g_auto(GStrv) lines =
        g_strsplit(text_without_byte_order_mark(text_of(source)).data, "\r\n", -1);
    template->origin = g_strdup(origin);
    template->source = g_strjoinv("\n", lines);
    template->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_array_set_clear_func(template->pieces, clear_piece);
    template->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {.template = template, .line = 1};
    if (!add_pieces(&parser, error)) {
        g_prefix_error(error, "%s:%u: ", origin, parser.line);
        return NULL;
    }
    return g_steal_pointer(&template);
}

bool template_find_part(const Template *template, const char *name, unsigned *start, unsigned *end)
{
    *start = GPOINTER_TO_UINT(g_hash_table_lookup(template->parts, name));
    *end = *start > 0 ? g_array_index(template->pieces, Piece, *start - 1).end : 0;
    return *start > 0;
}

void template_free(Template *template)
{
    g_hash_table_unref(template->parts);
    g_array_unref(template->pieces);
    g_free(template->source);
    g_free(template->origin);
    g_free(template);
}
