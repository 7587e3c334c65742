/* Striking a user who has left from a report that is already written. */
#pragma once

#include "core/error.h"

/* Deletes the user's own pages, and takes them out of the cluster's and groups' pages of every
 * period, whose totals stay. With `has_own_group`, the group of the same name goes too. A folder
 * that holds no report is left alone.
 *
 * The templates mark what goes. An element with data-user="NAME" or data-group="NAME" goes whole,
 * and so must hold no other of its own tag. In the text that follows a data-text attribute, such as
 * a path, only the name goes. A page with no marks, from an older release, is deleted if it holds
 * the name. */
bool pages_forget_user(const char *folder, const char *user, bool has_own_group, GError **error);
