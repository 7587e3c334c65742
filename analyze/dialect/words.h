/* Sets the values that a fix's wording uses. What cannot be printed is set to null. This is the one
 * place where users' text is made safe for a shell. */
#pragma once

#include "core/text.h"

#include <jansson.h>

/* For text that the program made; an empty one is null. */
void words_set(json_t *words, const char *name, const char *text);
void words_set_flag(json_t *words, const char *name, bool is_set);

/* `names` are separated by spaces. */
void words_set_nulls(json_t *words, const char *names);

/* These give null unless the value is, in turn: above 0; a plain word; one that can be quoted. */
void words_set_count(json_t *words, const char *name, int64_t count);
void words_set_plain(json_t *words, const char *name, const char *word);
void words_set_quoted(json_t *words, const char *name, const char *word);

/* Quoted, but the shell still expands its variables, as in /scratch/$USER. */
void words_set_expanding(json_t *words, const char *name, const char *word);

bool words_have(const json_t *words, const char *name);

/* Whether a word means only itself in a shell, in a script's directive and in a submit file. */
bool word_is_plain(const char *word);

/* Whether it has only letters, digits and underscores. */
bool word_is_identifier(Text word);

/* `names` are separated by spaces, as in "h_rt s_rt". */
bool word_is_one_of(Text word, const char *names);
