#include "ingest/hash.h"

static inline uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void mix(uint64_t v[4])
{
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void add_word(Hash *hash, uint64_t word)
{
    hash->v[3] ^= word;
    mix(hash->v);
    hash->v[0] ^= word;
}

Hash hash_start(void)
{
    return (Hash){{0x736f6d6570736575, 0x646f72616e646f6d, 0x6c7967656e657261, 0x7465646279746573}};
}

void hash_add_integer(Hash *hash, int64_t value)
{
    add_word(hash, (uint64_t)value);
}

static inline void add_text(Hash *hash, Text text)
{
    add_word(hash, text.length);
    uint64_t word;
    size_t at = 0;
    for (; at + sizeof word <= text.length; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        add_word(hash, GUINT64_FROM_LE(word));
    }
    if (at < text.length) {
        for (word = 0; at < text.length; at++) {
            word = word << 8 | (uint8_t)text.data[at];
        }
        add_word(hash, word);
    }
}

void hash_add_text(Hash *hash, Text text)
{
    Hash state = *hash;
    add_text(&state, text);
    *hash = state;
}

int64_t hash_finish(Hash hash)
{
    hash.v[2] ^= 0xff;
    mix(hash.v);
    mix(hash.v);
    mix(hash.v);
    return (int64_t)(hash.v[0] ^ hash.v[1] ^ hash.v[2] ^ hash.v[3]);
}

__attribute__((flatten)) int64_t hash_row(int64_t kind, const Text *texts, int text_count,
                                          const int64_t *numbers, int number_count)
{
    Hash hash = hash_start();
    add_word(&hash, (uint64_t)kind);
    for (int i = 0; i < text_count; i++) {
        add_text(&hash, texts[i]);
    }
    for (int i = 0; i < number_count; i++) {
        add_word(&hash, (uint64_t)numbers[i]);
    }
    return hash_finish(hash);
}
