/* The directories that a walk has yet to read, shared by its threads. They are reached through the
 * descriptors of their ancestors, never by path: a path can be too long, or be led astray by a
 * link. Few descriptors stay open, however deep the tree. */
#pragma once

#include "core/text.h"

typedef struct Frontier Frontier;
typedef struct Place Place;

/* Called once a place and all below it were given back: children first, and one call at a time. */
typedef void (*PlaceEnded)(Place *place, void *state);

/* `root` is an absolute path with no link in it. */
Frontier *frontier_new(const char *root, PlaceEnded ended, void *state);

/* Only after `frontier_take` has given every thread NULL. */
void frontier_free(Frontier *frontier);

/* Waits for a directory. NULL when none is left and no thread can find more. */
Place *frontier_take(Frontier *frontier);

/* Gives back what was taken, with the names of its subdirectories, each ended by a NUL. Takes over
 * `descriptor`, which is -1 if the directory was not opened and has no names. */
void frontier_finish(Frontier *frontier, Place *place, int descriptor, Text names);

/* What `place_name` is relative to; -1 with errno set if it cannot be reached. Good until the place
 * is given back. */
int place_open_parent(Place *place);

/* The walk's own pointer for a place, at first NULL, and that of its parent (NULL for the root). */
void place_set_data(Place *place, void *data);
void *place_data(const Place *place);
void *place_parent_data(const Place *place);

const char *place_name(const Place *place);

/* The root's is 0. */
size_t place_depth(const Place *place);

/* Free with g_free. */
char *place_path(const Place *place);
