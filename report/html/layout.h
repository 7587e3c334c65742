/* Which pages there are, and the statements that fill each. */
#pragma once

#include <stddef.h>

typedef enum {
    PAGE_CLUSTER,
    PAGE_USER,
    PAGE_GROUP,
} PageKind;

/* "cluster", "user" or "group" */
const char *page_kind_name(PageKind kind);

typedef enum {
    /* Every row; has_NAME is their number. A statement with a LIMIT gives the number without it in
     * a column all_rows, and more_NAME is then how many are left out. */
    PART_LIST,
    PART_ROW,     /* the first row, or null */
    PART_SCATTER, /* the plot that report/plot/scatter.h makes of the rows */
} PartShape;

/* One value for a template, named like its statement: "page/topics" gives `topics`. A list of parts
 * ends with one that has no statement. */
typedef struct PagePart {
    const char *statement;
    PartShape shape;
    /* Each row gains these. Their statements take the row's columns as parameters. */
    const struct PagePart *parts;
} PagePart;

typedef struct {
    PageKind kind;
    const char *section; /* "storage" for storage.html; NULL for an owner's index.html */
    const char *template;
    const PagePart *parts;
} PageLayout;

/* The pages of one kind of owner: NULL gives the first, and NULL follows the last. The page that
 * has no section is the last, so that it never links to one that is not in place yet. */
const PageLayout *page_layout_next(PageKind kind, const PageLayout *previous);
