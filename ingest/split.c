#include "ingest/split.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define BLOCK_BYTES 64

/* A bit for each of a block's bytes, set where it is `byte`. */
static inline uint64_t matches_in_block(const char *block, char byte)
{
    uint64_t matches = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(__m128i)) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        matches |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte))) << at;
    }
#else
    for (size_t at = 0; at < BLOCK_BYTES; at++) {
        matches |= (uint64_t)(block[at] == byte) << at;
    }
#endif
    return matches;
}

/* For the block that begins at `at`, which may be the text's last and short. */
static inline uint64_t matches_at(Text text, size_t at, char byte)
{
    size_t left = text.length - at;
    if (left >= BLOCK_BYTES) {
        return matches_in_block(text.data + at, byte);
    }
    if (text.length >= BLOCK_BYTES) {
        return matches_in_block(text.data + text.length - BLOCK_BYTES, byte)
               >> (BLOCK_BYTES - left);
    }
    char block[BLOCK_BYTES] = {0};
    memcpy(block, text.data, left);
    return matches_in_block(block, byte) & ((UINT64_C(1) << left) - 1);
}

/* Values are a few bytes long. With a memchr for each, parsing a dump takes a fifth longer. */
static inline __attribute__((always_inline)) size_t split_at(Text text, Text delimiter,
                                                             Text *pieces, size_t most)
{
    Text *piece = pieces;
    const Text *last = pieces + most - 1;
    size_t start = 0;
    for (size_t at = 0; at < text.length && piece < last; at += BLOCK_BYTES) {
        for (uint64_t matches = matches_at(text, at, delimiter.data[0]);
             matches != 0 && piece < last; matches &= matches - 1) {
            size_t end = at + (size_t)__builtin_ctzll(matches);
            if (delimiter.length == 1
                || (end >= start
                    && text_equal(text_head(text_after(text, end), delimiter.length), delimiter))) {
                *piece++ = (Text){text.data + start, end - start};
                start = end + delimiter.length;
            }
        }
    }
    *piece++ = (Text){text.data + start, text.length - start};
    return (size_t)(piece - pieces);
}

size_t split_text(Text text, Text delimiter, Text *pieces, size_t most)
{
    /* The constant gives the usual case a loop of its own. */
    return delimiter.length == 1 ? split_at(text, (Text){delimiter.data, 1}, pieces, most)
                                 : split_at(text, delimiter, pieces, most);
}
