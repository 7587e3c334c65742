/* Turns one host's NFS samples into the load between them. */
#pragma once

#include "core/nfs_samples.h"

/* A row of nfs_mounts. Its texts are interned: equal ones are the same pointer. */
typedef struct {
    const char *server;
    const char *export;
    const char *path;
} NfsMount;

/* What one superblock did after `start_time`, up to `end_time`. */
typedef struct {
    int64_t start_time;
    int64_t end_time;
    int64_t boot;
    const char *server;
    const char *path;
    int64_t counters[NFS_COUNTERS];
} NfsInterval;

typedef struct NfsSeries NfsSeries;

/* `mounts` maps ids to NfsMount, and is borrowed. */
NfsSeries *nfs_series_new(GHashTable *mounts);
void nfs_series_free(NfsSeries *series);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NfsSeries, nfs_series_free)

/* Takes the host's next samples, in their stored order, and appends the NfsIntervals that they
 * end. A superblock that is older than the snapshot before and was not in it gives none: nothing
 * says when its load happened. */
void nfs_series_add(NfsSeries *series, const GArray *samples, GArray *intervals);
