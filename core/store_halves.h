/* Reads the database on two threads at once. */
#pragma once

#include "core/store.h"

/* Part `index` of `count`, which is 1 or 2. */
typedef struct {
    int index;
    int count;
} WorkPart;

#define WHOLE_WORK ((WorkPart){0, 1})

typedef bool (*PartReader)(Store *store, WorkPart part, void *state, GError **error);

/* Calls `read` with the store and, on another thread, with a second connection that sees no TEMP
 * table. It makes one call for the whole if the store is in memory, or holds a lock: a writer that
 * waited for that lock would keep the second connection out. */
bool store_read_in_halves(Store *store, PartReader read, void *state, GError **error);
