/* Mounts that share a superblock share their counters, and must be counted once. */
#pragma once

#include "core/nfs_samples.h"

/* One NFS block of mountstats. The texts are borrowed. */
typedef struct {
    const char *server;
    const char *export;
    const char *path;
    const char *options;
    const char *device; /* "0:23" from mountinfo, or NULL */
    guint position;     /* in mountstats */
    int64_t age_s;
    int64_t counters[NFS_COUNTERS];
} MountBlock;

/* Leaves one MountBlock per superblock in `blocks`. It is named after the widest export and then
 * the shortest path; the home directories of an automounter are named after their parent. New
 * texts go into `texts`.
 *
 * `known_apart` is a set of strings that it owns. In it the pairs of exports that were shown to be
 * distinct are remembered, so that they are not merged when their counters later happen to meet. */
void superblocks_merge(GArray *blocks, GHashTable *known_apart, GStringChunk *texts);
