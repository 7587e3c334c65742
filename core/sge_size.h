/* Amounts of memory as Grid Engine takes them. */
#pragma once

#include "core/text.h"
#include "core/units.h"

/* Reads "1.5G", "500m", "1e9" or "0x40000000": lower case is powers of 1000, upper case of 1024.
 * UNKNOWN for anything else, for 0 and for "infinity". */
int64_t sge_parse_bytes(Text text);
