/* Splits a text at a delimiter, fast: every byte of a dump passes through here. */
#pragma once

#include "core/text.h"

/* Fills up to `most` pieces, the last with all that is left, and returns how many: 1 or more. */
size_t split_text(Text text, Text delimiter, Text *pieces, size_t most);
