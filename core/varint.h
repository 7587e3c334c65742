/* Integers packed seven bits to a byte, lowest first, so that small ones are short: 300 is the
 * bytes 0xac 0x02. The form is stored: never change it. */
#pragma once

#include "core/text.h"

#define VARINT_MAX_BYTES 10

static inline void varint_append(GByteArray *packed, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    guint length = 0;
    for (; value >= 0x80; value >>= 7) {
        bytes[length++] = (uint8_t)(value | 0x80);
    }
    bytes[length++] = (uint8_t)value;
    g_byte_array_append(packed, bytes, length);
}

/* Takes one from the front of `packed`. False if it is cut short or too long. */
static inline bool varint_take(Text *packed, uint64_t *value)
{
    *value = 0;
    for (size_t at = 0; at < VARINT_MAX_BYTES && at < packed->length; at++) {
        uint8_t byte = (uint8_t)packed->data[at];
        *value |= (uint64_t)(byte & 0x7f) << 7 * at;
        if (byte < 0x80) {
            *packed = text_after(*packed, at + 1);
            return true;
        }
    }
    return false;
}

/* For a value that may be negative: 0, -1, 1, -2 are packed as 0, 1, 2, 3. */
static inline void varint_append_signed(GByteArray *packed, int64_t value)
{
    varint_append(packed, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

static inline bool varint_take_signed(Text *packed, int64_t *value)
{
    uint64_t zigzag;
    bool taken = varint_take(packed, &zigzag);
    *value = (int64_t)(zigzag >> 1 ^ (0 - (zigzag & 1)));
    return taken;
}
