/* The lists of names that the configuration takes. */
#pragma once

#include <stdbool.h>

/* Whether `name` matches a shell pattern of a list such as "*gpu*, !nogpu", and none of those that
 * start with "!". Case is ignored. NULL matches nothing. */
bool name_is_listed(const char *list, const char *name);
