/* Counts the entries of every directory of a tree, with no stat per file unless it is to add up
 * their sizes. It follows no link and stays on one file system. */
#pragma once

#include "core/error.h"
#include "ingest/directories/survey.h"

#include <sys/types.h>

#define WALK_THREAD_LIMIT 256

/* As getdents64(2). */
typedef ssize_t (*ReadEntries)(int descriptor, void *buffer, size_t capacity);

typedef struct {
    int64_t threads;
    int64_t rate; /* requests a second; UNKNOWN limits network file systems only */
    Shard shard;
    int64_t time_us;      /* of the survey; UNKNOWN for now */
    int64_t keep_entries; /* a directory with this many is crowded */
    bool takes_sizes;
    int64_t keep_largest; /* how many subtrees to keep the sizes of */
    int64_t cold_days;
    const char *const *skip;  /* names of directories to stay out of; ends with NULL */
    bool trusts_link_counts;  /* a directory has two links, and one for each subdirectory */
    ReadEntries read_entries; /* NULL for the kernel's */
} WalkOptions;

/* A directory that cannot be read is a gap; only if that is the root does the walk fail. */
Survey *walk_tree(const char *directory, const WalkOptions *options, GError **error);
