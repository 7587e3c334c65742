/* A template's text, cut into the pieces that core/template.h describes. */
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
    PIECE_PART,
} PieceKind;

typedef struct {
    PieceKind kind;
    Text text;    /* what PIECE_TEXT says, or what stands for a null value */
    char *name;   /* of the value, the partial or the part */
    GStrv path;   /* the name cut at its dots; empty for "." */
    unsigned end; /* the index of the first piece after this one and its contents */
    unsigned line;
} Piece;

typedef struct {
    char *origin; /* for messages */
    char *source;
    GArray *pieces;
    GHashTable *parts; /* name -> the index of its first piece */
} Template;

Template *template_parse(const char *source, const char *origin, GError **error);

/* The range of a part's pieces. False if there is no such part. */
bool template_find_part(const Template *template, const char *name, unsigned *start, unsigned *end);

void template_free(Template *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Template, template_free)
