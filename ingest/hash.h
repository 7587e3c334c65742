/* A 64-bit hash of a sequence of values, made of SipHash-1-3's rounds so that no user can choose a
 * job name that passes for someone else's workload. Hashes are stored: never change it. */
#pragma once

#include "core/text.h"

typedef struct {
    uint64_t v[4];
} Hash;

Hash hash_start(void);
void hash_add_integer(Hash *hash, int64_t value);
void hash_add_text(Hash *hash, Text text);
int64_t hash_finish(Hash hash);

/* The hash of `kind`, the texts and the numbers, at half the cost of adding them one by one. */
int64_t hash_row(int64_t kind, const Text *texts, int text_count, const int64_t *numbers,
                 int number_count);
