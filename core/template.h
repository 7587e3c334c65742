/* Logic-less templates, for pages, mail, plot scripts, fixes and other wording.
 *
 *   {{name}} {{a.b}} {{.}}  a value, from the innermost section that has the name
 *   {{name|text}}           the same, or `text` if it is null
 *   {{=name}}               a number as a machine reads it
 *   {{#name}}...{{/name}}   once per element of a list; once for any other value but null, false,
 *                           0 and ""
 *   {{^name}}...{{/name}}   if that would give nothing
 *   {{>html/head.html}}     another template
 *   {{@name}}               begins a part, which lasts until the next and shows only when asked for
 *   {{>@name}} {{>a.txt@b}} a part of this template, or of another
 *   {{!a comment}}
 *
 * A number takes its unit from the end of its name: _bytes, _s, _pct, _time ("2026-11-03 14:05")
 * or _date. A name that no value has is an error. A line that holds only a section's tag, a
 * part's, a partial or a comment leaves no line.
 *
 * The name of the outermost template chooses how values are escaped, and nothing can turn that off:
 * .html for HTML text and quoted attributes, .gp for gnuplot, anything else as plain text. */
#pragma once

#include "core/zone.h"

#include <jansson.h>

typedef struct Templates Templates;

/* A template is named by its path under report/templates/. A file of that name under `folder`, if
 * that is not NULL, takes its place. `zone` is borrowed. */
Templates *templates_new(const char *folder, GTimeZone *zone, GError **error);

/* The built-in files under a source folder such as "analyze/sizing/", which no site replaces. Times
 * are in UTC. */
Templates *templates_new_wording(const char *root);

void templates_free(Templates *templates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Templates, templates_free)

/* Appends to `out`. An error names the file and line. */
bool templates_render(Templates *templates, const char *name, const json_t *values, GString *out,
                      GError **error);

/* Appends a part of built-in wording, without the empty lines that end it. False if the file has no
 * such part. Any other fault is a bug, and aborts. */
bool templates_append_part(Templates *templates, const char *name, const char *part,
                           const json_t *values, GString *out);
