/* Parses JSON as schedulers write it, which is not always as the standard has it. */
#pragma once

#include "core/text.h"

#include <jansson.h>

/* Accepts invalid UTF-8, lone surrogates, raw control bytes and integers of any size. NULL, with
 * `problem` set, for anything else that is wrong. Free with json_decref. */
json_t *json_parse_leniently(Text text, json_error_t *problem);
