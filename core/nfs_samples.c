#include "core/nfs_samples.h"

#include "core/error.h"
#include "core/varint.h"

#define FIELDS 8

/* Unsigned, so that differences wrap. */
typedef union {
    NfsSample sample;
    uint64_t fields[FIELDS];
} NfsFields;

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

bool nfs_can_follow(const NfsSample *earlier, const NfsSample *later)
{
    bool follows = earlier->time < later->time && earlier->boot == later->boot;
    for (int i = 0; follows && i < NFS_COUNTERS; i++) {
        follows = earlier->counters[i] <= later->counters[i];
    }
    return follows;
}

static NfsFields fields_before(const GArray *samples, guint index, guint distance)
{
    return distance > 0 ? (NfsFields){.sample = g_array_index(samples, NfsSample, index - distance)}
                        : (NfsFields){.fields = {0}};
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

GByteArray *nfs_samples_pack(const GArray *samples)
{
    GByteArray *packed = g_byte_array_new();
    for (guint i = 0; i < samples->len; i++) {
        uint8_t distance = distance_to_same_mount(samples, i);
        g_byte_array_append(packed, (const uint8_t[]){distance, 0}, 2);
        guint changed_at = packed->len - 1;
        NfsFields base = fields_before(samples, i, distance);
        NfsFields next = {.sample = g_array_index(samples, NfsSample, i)};
        for (int field = 0; field < FIELDS; field++) {
            if (next.fields[field] != base.fields[field]) {
                packed->data[changed_at] |= (uint8_t)(1U << field);
                varint_append_signed(packed, (int64_t)(next.fields[field] - base.fields[field]));
            }
        }
    }
    return packed;
}

static bool unpack_one(Text *packed, GArray *samples)
{
    if (packed->length < 2 || (uint8_t)packed->data[0] > samples->len) {
        return false;
    }
    NfsFields next = fields_before(samples, samples->len, (uint8_t)packed->data[0]);
    uint8_t changed = (uint8_t)packed->data[1];
    *packed = text_after(*packed, 2);
    for (int field = 0; field < FIELDS; field++) {
        int64_t difference = 0;
        if ((changed & (1U << field)) != 0 && !varint_take_signed(packed, &difference)) {
            return false;
        }
        next.fields[field] += (uint64_t)difference;
    }
    g_array_append_val(samples, next.sample);
    return true;
}

bool nfs_samples_unpack(Text packed, GArray *samples, GError **error)
{
    while (packed.length > 0) {
        if (!unpack_one(&packed, samples)) {
            return failure(error, "the NFS samples in the database are damaged");
        }
    }
    return true;
}
