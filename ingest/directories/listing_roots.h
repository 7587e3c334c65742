/* Works out which trees a listing is of: it does not say, and only inside them does a directory's
 * absence show that it was cleaned up. Paths have no doubled or final slash. */
#pragma once

#include "core/text.h"

typedef struct ListingRoots ListingRoots;

ListingRoots *listing_roots_new(void);
void listing_roots_free(ListingRoots *roots);

/* Takes the records in order. False if this one shows that a tree is listed a second time. */
bool listing_roots_add(ListingRoots *roots, Text path, bool is_directory);

/* The starting points, if the listing is a few trees that each begin with their top, as find gives
 * them; else the deepest directory that holds everything. Free with g_ptr_array_unref. */
GPtrArray *listing_roots_get(const ListingRoots *roots);

/* "." for a bare name, and "/" for itself. */
Text listed_parent(Text path);
