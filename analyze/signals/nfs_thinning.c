#include "analyze/signals/nfs_thinning.h"

#include <math.h>

#define LONGEST_STEP_S (30 * MINUTE_S)

/* A load of 1 is half of what nfs-heavy calls heavy by default. */
#define HEAVY_META_OPS_PER_S 25.0
#define HEAVY_BYTES_PER_S (5.0 * MIB)

/* One snapshot, and what happened between the one before and it. */
typedef struct {
    guint first; /* of its samples */
    guint count;
    int64_t time;
    bool is_break; /* its counters do not simply follow on */
    double load;
    const Stay *oldest; /* NULL if the node was empty */
    bool is_shared;
    double worth; /* of keeping it: 0 for none, INFINITY for a must */
} ThinnedSnapshot;

static GArray *list_snapshots(const GArray *samples)
{
    GArray *snapshots = g_array_new(false, false, sizeof(ThinnedSnapshot));
    for (guint i = 0; i < samples->len; i++) {
        const NfsSample *sample = &g_array_index(samples, NfsSample, i);
        if (i == 0 || !nfs_same_snapshot(sample - 1, sample)) {
            g_array_append_vals(snapshots, &(ThinnedSnapshot){i, .time = sample->time}, 1);
        }
        g_array_index(snapshots, ThinnedSnapshot, snapshots->len - 1).count++;
    }
    return snapshots;
}

static void measure_step(const GArray *samples, const ThinnedSnapshot *before,
                         ThinnedSnapshot *after)
{
    int64_t seconds = after->time - before->time;
    after->is_break = before->count != after->count || seconds > LONGEST_STEP_S;
    for (guint i = 0; !after->is_break && i < after->count; i++) {
        const NfsSample *a = &g_array_index(samples, NfsSample, before->first + i);
        const NfsSample *b = &g_array_index(samples, NfsSample, after->first + i);
        after->is_break = a->mount != b->mount || !nfs_can_follow(a, b) || !nfs_same_age(a, b);
        if (!after->is_break) {
            int64_t meta_ops = b->counters[NFS_META_OPS] - a->counters[NFS_META_OPS];
            int64_t bytes = b->counters[NFS_READ_BYTES] - a->counters[NFS_READ_BYTES]
                            + b->counters[NFS_WRITE_BYTES] - a->counters[NFS_WRITE_BYTES];
            double load =
                MAX((double)meta_ops / HEAVY_META_OPS_PER_S, (double)bytes / HEAVY_BYTES_PER_S);
            after->load = MAX(after->load, load / (double)seconds);
        }
    }
}

static void note_occupants(ThinnedSnapshot *snapshot, const GPtrArray *stays)
{
    snapshot->oldest = stays->len > 0 ? stays->pdata[0] : NULL;
    for (guint i = 1; i < stays->len; i++) {
        snapshot->is_shared |= ((const Stay *)stays->pdata[i])->user != snapshot->oldest->user;
    }
}

static const Stay *sole_stay(const ThinnedSnapshot *step)
{
    return step->is_shared ? NULL : step->oldest;
}

static bool changes_hands(const ThinnedSnapshot *before, const ThinnedSnapshot *after)
{
    const Stay *a = sole_stay(before);
    const Stay *b = sole_stay(after);
    return before->is_shared != after->is_shared
           || (a != NULL && b != NULL ? a->user != b->user : a != b);
}

/* The `worth` of a snapshot that is neither the first nor the last of its array. */
static double worth_of(const ThinnedSnapshot *snapshot)
{
    const ThinnedSnapshot *next = snapshot + 1;
    double load = MAX(snapshot->load, next->load);
    bool has_new_hands = changes_hands(snapshot, next);
    if (snapshot->is_break || next->is_break
        || snapshot[-1].time / HOUR_S != snapshot->time / HOUR_S
        || (load >= 1 && (has_new_hands || sole_stay(snapshot) != sole_stay(next)))) {
        return INFINITY;
    }
    double change = fabs(next->load - snapshot->load);
    return change >= 1 ? change : has_new_hands ? load : 0;
}

static int by_worth(gconstpointer left, gconstpointer right)
{
    const ThinnedSnapshot *a = left;
    const ThinnedSnapshot *b = right;
    return (a->worth < b->worth) - (a->worth > b->worth);
}

static int by_position(gconstpointer left, gconstpointer right)
{
    const ThinnedSnapshot *a = left;
    const ThinnedSnapshot *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static void drop_the_least_worth(GArray *snapshots)
{
    g_array_sort(snapshots, by_worth);
    guint kept = 0;
    for (; kept < snapshots->len; kept++) {
        double worth = g_array_index(snapshots, ThinnedSnapshot, kept).worth;
        if (worth == 0 || (kept >= THINNED_SNAPSHOTS && !isinf(worth))) {
            break;
        }
    }
    g_array_sort(g_array_set_size(snapshots, kept), by_position);
}

GArray *nfs_thin(const GArray *samples, StaysDuring stays_during, void *state)
{
    g_autoptr(GArray) snapshots = list_snapshots(samples);
    if (snapshots->len > THINNED_SNAPSHOTS) {
        ThinnedSnapshot *all = &g_array_index(snapshots, ThinnedSnapshot, 0);
        for (guint i = 1; i < snapshots->len; i++) {
            measure_step(samples, &all[i - 1], &all[i]);
            note_occupants(&all[i], stays_during((Period){all[i - 1].time, all[i].time}, state));
        }
        for (guint i = 0; i < snapshots->len; i++) {
            all[i].worth = i == 0 || i + 1 == snapshots->len ? INFINITY : worth_of(&all[i]);
        }
        drop_the_least_worth(snapshots);
    }
    GArray *kept = g_array_new(false, false, sizeof(NfsSample));
    for (guint i = 0; i < snapshots->len; i++) {
        const ThinnedSnapshot *snapshot = &g_array_index(snapshots, ThinnedSnapshot, i);
        g_array_append_vals(kept, &g_array_index(samples, NfsSample, snapshot->first),
                            snapshot->count);
    }
    return kept;
}
