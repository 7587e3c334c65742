/* The wording of fixes. A dialect's file has a section "[kind]" for each kind that it words itself.
 * In a line, {{name}} stands for a value, and the line is left out if there is no such value;
 * {{?name}} and {{!name}} print nothing, and keep the line only with, or only without, that value.
 * This is the one place where users' text is made safe for a shell. */
#pragma once

#include "core/text.h"

typedef GHashTable Values;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Values, g_hash_table_unref)

Values *values_new(void);

/* For text that the program made. `name` must outlive `values`. */
void values_set(Values *values, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
void values_set_flag(Values *values, const char *name, bool is_set);

/* These set nothing unless the value is, in turn: above 0; a plain word; one that can be quoted. */
void values_set_count(Values *values, const char *name, int64_t count);
void values_set_plain(Values *values, const char *name, const char *word);
void values_set_quoted(Values *values, const char *name, const char *word);

/* Whether a word means only itself in a shell, in a script's directive and in a submit file. */
bool word_is_plain(const char *word);

/* The lines of a section of an embedded file; empty if there is none. */
Text wording_section(const char *path, const char *kind);

void wording_expand(Text section, Values *values, GString *out);
