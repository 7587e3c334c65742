#include "analyze/signals/nfs_intervals.h"

#include "core/units.h"

#define FORGET_AFTER_S HOUR_S

/* A superblock as it was last seen. */
typedef struct {
    NfsSample last;
    const NfsMount *name;
} Superblock;

struct NfsSeries {
    GHashTable *mounts;
    GArray *superblocks;
    int64_t previous_time; /* of the last snapshot */
};

NfsSeries *nfs_series_new(GHashTable *mounts)
{
    NfsSeries *series = g_new(NfsSeries, 1);
    *series = (NfsSeries){mounts, g_array_new(false, false, sizeof(Superblock)), UNKNOWN};
    return series;
}

void nfs_series_free(NfsSeries *series)
{
    g_array_unref(series->superblocks);
    g_free(series);
}

static const NfsMount *mount_of(const NfsSeries *series, const NfsSample *sample)
{
    return g_hash_table_lookup(series->mounts, GSIZE_TO_POINTER((gsize)sample->mount));
}

static bool is_same_superblock(const NfsSeries *series, const Superblock *known,
                               const NfsSample *sample, bool renamed)
{
    const NfsSample *last = &known->last;
    if ((last->mount != sample->mount) != renamed || !nfs_can_follow(last, sample)) {
        return false;
    }
    bool same_age = nfs_same_age(last, sample);
    if (renamed) {
        return same_age && known->name->server == mount_of(series, sample)->server;
    }
    /* A step of the clock moves the mount time too, but only a new mount is younger than `last`. */
    return same_age || sample->mount_time < last->time - NFS_JITTER_S;
}

/* Of several that the sample could continue, the one with the highest count, which gives the least
 * load since. */
static Superblock *find_superblock(const NfsSeries *series, const NfsSample *sample, bool renamed)
{
    Superblock *best = NULL;
    for (guint i = 0; i < series->superblocks->len; i++) {
        Superblock *known = &g_array_index(series->superblocks, Superblock, i);
        if (is_same_superblock(series, known, sample, renamed)
            && (best == NULL || known->last.counters[NFS_OPS] > best->last.counters[NFS_OPS])) {
            best = known;
        }
    }
    return best;
}

static void advance(const NfsSeries *series, Superblock *known, const NfsSample *sample,
                    GArray *intervals)
{
    /* /home keeps its name while only a bind mount of it is left. */
    const NfsMount *name = mount_of(series, sample);
    if (name->export != known->name->export || strlen(name->path) < strlen(known->name->path)) {
        known->name = name;
    }
    NfsInterval interval = {known->last.time,    sample->time,      sample->boot,
                            known->name->server, known->name->path, {0}};
    for (int i = 0; i < NFS_COUNTERS; i++) {
        interval.counters[i] = sample->counters[i] - known->last.counters[i];
    }
    g_array_append_val(intervals, interval);
    known->last = *sample;
}

static void add_superblock(NfsSeries *series, const NfsSample *sample, GArray *intervals)
{
    Superblock added = {*sample, mount_of(series, sample)};
    if (is_known(series->previous_time)
        && sample->mount_time >= series->previous_time - NFS_JITTER_S) {
        int64_t start_time = MAX(series->previous_time, sample->mount_time);
        added.last = (NfsSample){.time = MIN(start_time, sample->time - 1)};
        advance(series, &added, sample, intervals);
    }
    g_array_append_val(series->superblocks, added);
}

static void forget_unmounted(NfsSeries *series, int64_t now)
{
    for (guint i = series->superblocks->len; i-- > 0;) {
        if (g_array_index(series->superblocks, Superblock, i).last.time < now - FORGET_AFTER_S) {
            g_array_remove_index_fast(series->superblocks, i);
        }
    }
}

/* Mounts that kept their names are matched first, so that no other takes their place. */
static void add_snapshot(NfsSeries *series, const NfsSample *samples, guint count,
                         GArray *intervals)
{
    g_autoptr(GSList) unmatched = NULL;
    for (guint i = count; i-- > 0;) {
        Superblock *known = find_superblock(series, &samples[i], false);
        if (known != NULL) {
            advance(series, known, &samples[i], intervals);
        } else if (mount_of(series, &samples[i]) != NULL) {
            unmatched = g_slist_prepend(unmatched, (gpointer)&samples[i]);
        }
    }
    for (const GSList *item = unmatched; item != NULL; item = item->next) {
        Superblock *known = find_superblock(series, item->data, true);
        if (known != NULL) {
            advance(series, known, item->data, intervals);
        } else {
            add_superblock(series, item->data, intervals);
        }
    }
    series->previous_time = samples->time;
    forget_unmounted(series, samples->time);
}

void nfs_series_add(NfsSeries *series, const GArray *samples, GArray *intervals)
{
    for (guint first = 0, next = 0; first < samples->len; first = next) {
        const NfsSample *snapshot = &g_array_index(samples, NfsSample, first);
        while (next < samples->len
               && nfs_same_snapshot(snapshot, &g_array_index(samples, NfsSample, next))) {
            next++;
        }
        add_snapshot(series, snapshot, next - first, intervals);
    }
}
