/* Stores records that are not jobs: NFS counters, processes, directory entries. */
#pragma once

#include "core/store.h"
#include "ingest/reading.h"

/* What became of an input's records. */
typedef struct {
    int64_t loaded;
    int64_t updated;
    int64_t known;
    int64_t skipped;
    int64_t rejected;
} LoadCounts;

/* One writer serves one input, inside one transaction that its caller owns. It adds to `counts`
 * what it loaded, updated and knew already. Storing the same facts again changes nothing. */
typedef struct {
    void *(*open)(Store *store, const ReadOptions *options, LoadCounts *counts, GError **error);
    bool (*add)(void *writer, const void *fact, GError **error);
    bool (*finish)(void *writer, GError **error); /* after a whole input; may be NULL */
    void (*free)(void *writer);
} FactWriter;
