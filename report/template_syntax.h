/* A template's text, cut into the pieces that report/template.h describes. */
#pragma once

#include "core/error.h"
#include "core/text.h"

typedef enum {
    PIECE_TEXT,
    PIECE_VALUE,
    PIECE_PLAIN_NUMBER,
    PIECE_SECTION,
    PIECE_INVERTED,
    PIECE_PARTIAL,
} PieceKind;

typedef struct {
    PieceKind kind;
    Text text;    /* what PIECE_TEXT says, or what stands for a null value */
    char *name;   /* of the value or the partial */
    GStrv path;   /* the name cut at its dots; empty for "." */
    unsigned end; /* the index of the first piece after this one and its contents */
    unsigned line;
} Piece;

typedef struct {
    char *origin; /* for messages */
    char *source;
    GArray *pieces;
} Template;

Template *template_parse(const char *source, const char *origin, GError **error);

void template_free(Template *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Template, template_free)
