/* Readings of NFS client counters, and the packed form in which a host's day of them is stored.
 *
 * Samples follow each other in `nfs_sample_compare` order. Each is a byte that says how many
 * samples back its base stands (0: a base of zeros), a byte with one bit per field that differs
 * from the base, and those differences as signed varints. The fields are, from the lowest
 * bit: time, boot, mount, mount_time and the counters. This form is stored: never change it. */
#pragma once

#include "core/text.h"

typedef enum {
    NFS_OPS,
    NFS_META_OPS, /* all but READ, READ_PLUS, WRITE and COMMIT */
    NFS_READ_BYTES,
    NFS_WRITE_BYTES,
    NFS_COUNTERS,
} NfsCounter;

/* The mount of the one sample that stands for a snapshot in which nothing was mounted. */
#define NFS_NO_MOUNT 0

/* One superblock at one second. */
typedef struct {
    int64_t time;
    int64_t boot;       /* id of nfs_boots */
    int64_t mount;      /* id of nfs_mounts */
    int64_t mount_time; /* `time` less the mount's age, which jitters by a second or two */
    int64_t counters[NFS_COUNTERS];
} NfsSample;

/* By time, boot and mount. */
int nfs_sample_compare(const NfsSample *a, const NfsSample *b);

static inline bool nfs_same_snapshot(const NfsSample *a, const NfsSample *b)
{
    return a->time == b->time && a->boot == b->boot;
}

/* Whether the counters of `later` can have grown from those of `earlier`. */
bool nfs_can_follow(const NfsSample *earlier, const NfsSample *later);

#define NFS_JITTER_S 5

/* Whether both were mounted at the same moment. */
static inline bool nfs_same_age(const NfsSample *a, const NfsSample *b)
{
    return ABS(a->mount_time - b->mount_time) <= NFS_JITTER_S;
}

/* `samples` is an array of NfsSample. Free the result with g_byte_array_unref. */
GByteArray *nfs_samples_pack(const GArray *samples);

/* Appends to `samples`. Fails if the bytes are damaged. */
bool nfs_samples_unpack(Text packed, GArray *samples, GError **error);
