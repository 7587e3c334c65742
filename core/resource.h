/* Text files built into the program (SQL, templates, settings), named by their source path. */
#pragma once

#include <glib.h>

typedef struct {
    const char *path;
    const char *text;
} Resource;

/* Sorted by path; ends with a NULL path. */
extern const Resource resource_table[];

/* The text of a file such as "sql/queries/rejects.sql", or NULL. */
const char *resource_text(const char *path);

/* The next file after `previous` (NULL to begin) whose path starts with `prefix`, or NULL. */
const Resource *resource_next(const char *prefix, const Resource *previous);
