/* The space that a directory and everything below it take, by the owner of each file. */
#pragma once

#include "core/text.h"
#include "core/units.h"

/* No sum of sizes passes this, so that a damaged listing cannot make one overflow. */
#define SPACE_LIMIT_BYTES (INT64_C(1) << 60)
#define BLOCK_BYTES 512

/* Allocated bytes, as du counts them. */
typedef struct {
    int64_t size_bytes;
    int64_t cold_bytes; /* of files that were not used for [site] cold_days */
} Space;

typedef struct {
    int64_t uid; /* may be UNKNOWN */
    Space space;
} Holding;

typedef struct {
    int64_t uid; /* of the directory itself; may be UNKNOWN */
    Space space;
    GArray *holdings; /* of Holding, in order of uid */

    /* Nextflow runs a task in WORK/3f/9a0c...e1: two hexadecimal digits, then thirty. */
    bool holds_tasks;
    bool is_nextflow_work;
} Subtree;

void space_add(Space *sum, Space space);

Subtree *subtree_new(int64_t uid);
void subtree_free(Subtree *subtree);

void subtree_add_file(Subtree *subtree, int64_t uid, int64_t bytes, bool is_cold);

/* Adds a finished subdirectory of that name. */
void subtree_add_child(Subtree *subtree, const Subtree *child, Text name);
