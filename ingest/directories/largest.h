/* Picks the subtrees of a tree that are worth storing, in bounded memory: the largest few, and any
 * of 100 GiB. A subtree is never smaller than one inside it, so its ancestors are picked with it.
 */
#pragma once

#include "ingest/directories/survey.h"

/* Deeper directories count only as part of their ancestors. */
#define LARGEST_DEPTH_LIMIT 64

typedef struct Largest Largest;

Largest *largest_new(int64_t count);
void largest_free(Largest *largest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Largest, largest_free)

/* False for a subtree that is too small already, which saves making its path. */
bool largest_wants(const Largest *largest, const Subtree *subtree);

/* Takes over `path` and `subtree`. One that is `pinned` stays, whatever its size. */
void largest_add(Largest *largest, char *path, Subtree *subtree, bool pinned);

/* Adds the picked subtrees to the survey. `user_names` is from user_names_new. */
void largest_fill(Largest *largest, Survey *survey, GHashTable *user_names);
