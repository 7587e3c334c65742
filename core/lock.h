/* Keeps two processes from the same work, through a file beside the database. */
#pragma once

#include "core/error.h"

typedef struct Lock Lock;

/* Locks the file DATABASE.PURPOSE-lock, waiting up to `patience_s` for its holder. The lock ends
 * with the process, however that ends; the empty file stays. */
Lock *lock_take(const char *database, const char *purpose, int patience_s, GError **error);

void lock_release(Lock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lock, lock_release)
