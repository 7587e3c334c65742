#include "core/nfs_samples.h"

#include "core/error.h"

#define FIELDS 8

/* Unsigned, so that differences wrap. */
typedef union {
    NfsSample sample;
    uint64_t fields[FIELDS];
} Fields;

G_STATIC_ASSERT(sizeof(NfsSample) == FIELDS * sizeof(uint64_t));

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

int nfs_sample_compare(const NfsSample *a, const NfsSample *b)
{
    if (a->time != b->time) {
        return compare(a->time, b->time);
    }
    return a->boot != b->boot ? compare(a->boot, b->boot) : compare(a->mount, b->mount);
}

static Fields fields_before(const GArray *samples, guint index, guint distance)
{
    return distance > 0 ? (Fields){.sample = g_array_index(samples, NfsSample, index - distance)}
                        : (Fields){.fields = {0}};
}

static uint8_t distance_to_same_mount(const GArray *samples, guint index)
{
    int64_t mount = g_array_index(samples, NfsSample, index).mount;
    for (guint distance = 1; distance <= MIN(index, UINT8_MAX); distance++) {
        if (g_array_index(samples, NfsSample, index - distance).mount == mount) {
            return (uint8_t)distance;
        }
    }
    return 0;
}

static guint put_difference(uint8_t *bytes, uint64_t difference)
{
    uint64_t zigzag = (difference << 1) ^ (0 - (difference >> 63));
    guint length = 0;
    for (; zigzag >= 0x80; zigzag >>= 7) {
        bytes[length++] = (uint8_t)(zigzag | 0x80);
    }
    bytes[length] = (uint8_t)zigzag;
    return length + 1;
}

GByteArray *nfs_samples_pack(const GArray *samples)
{
    GByteArray *packed = g_byte_array_new();
    for (guint i = 0; i < samples->len; i++) {
        uint8_t bytes[2 + FIELDS * 10] = {distance_to_same_mount(samples, i)};
        guint length = 2;
        Fields base = fields_before(samples, i, bytes[0]);
        Fields next = {.sample = g_array_index(samples, NfsSample, i)};
        for (int field = 0; field < FIELDS; field++) {
            if (next.fields[field] != base.fields[field]) {
                bytes[1] |= (uint8_t)(1U << field);
                length += put_difference(bytes + length, next.fields[field] - base.fields[field]);
            }
        }
        g_byte_array_append(packed, bytes, length);
    }
    return packed;
}

static bool add_difference(Text packed, size_t *at, uint64_t *field)
{
    uint64_t zigzag = 0;
    for (int shift = 0; shift < 64 && *at < packed.length; shift += 7) {
        uint8_t byte = (uint8_t)packed.data[(*at)++];
        zigzag |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *field += (zigzag >> 1) ^ (0 - (zigzag & 1));
            return true;
        }
    }
    return false;
}

static bool unpack_one(Text packed, size_t *at, GArray *samples)
{
    if (packed.length - *at < 2 || (uint8_t)packed.data[*at] > samples->len) {
        return false;
    }
    Fields next = fields_before(samples, samples->len, (uint8_t)packed.data[(*at)++]);
    uint8_t changed = (uint8_t)packed.data[(*at)++];
    for (int field = 0; field < FIELDS; field++) {
        if ((changed & (1U << field)) != 0 && !add_difference(packed, at, &next.fields[field])) {
            return false;
        }
    }
    g_array_append_val(samples, next.sample);
    return true;
}

bool nfs_samples_unpack(Text packed, GArray *samples, GError **error)
{
    for (size_t at = 0; at < packed.length;) {
        if (!unpack_one(packed, &at, samples)) {
            return failure(error, "the NFS samples in the database are damaged");
        }
    }
    return true;
}
