/* The folder name of a user's or a group's pages. */
#pragma once

#include "report/html/layout.h"

/* Letters, digits and ._-@ stay, but for a leading dot; any other byte becomes ~ and two hex
 * digits, so "../x" is "~2e.~2fx". A name too long for a file ends in ~~ and its hash. Different
 * names give different results, which need no escaping in a URL. Free with g_free. */
char *page_name(const char *name);

/* "users/NAME/" or "groups/NAME/"; "" for the cluster. Free with g_free. */
char *page_home(PageKind kind, const char *owner);
