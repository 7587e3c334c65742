/* The values that every dialect's wording can use. */
#pragma once

#include "analyze/dialect/syntax.h"

/* Returns the fix with only what changes in `advised`, and only the attempts that `syntax` can
 * make. */
Fix common_words_set(json_t *words, const Syntax *syntax, const Fix *fix);
