#include "analyze/sizing/tally.h"

#include "core/varint.h"

#define BINS_PER_OCTAVE 8
#define LAST_DAY 6 /* a week with a clock change is an hour longer */

/* No advice is smaller than this, so there is nothing to tell apart below it. */
static const int64_t finest_use[NEED_COUNT] = {[NEED_MEMORY] = 32 * MIB, [NEED_TIME] = 256};

#define OF_TALLY(member) offsetof(SizingTally, member)
#define OF_NEED(need, member) offsetof(SizingTally, needs[need].member)
#define NEED_COUNTS(need)                                                             \
    OF_NEED(need, request), OF_NEED(need, trusted_runs), OF_NEED(need, trusted_days), \
        OF_NEED(need, kills), OF_NEED(need, kill_bound), OF_NEED(need, overruns),     \
        OF_NEED(need, bin_count)

/* A packed tally is these, and then each need's bins. */
static const size_t packed_counts[] = {
    OF_TALLY(workload),      OF_TALLY(program),
    OF_TALLY(process),       OF_TALLY(runs),
    OF_TALLY(nodes),         OF_TALLY(retriable_runs),
    OF_TALLY(rough_peaks),   OF_TALLY(shared_page_overruns),
    OF_TALLY(busy_runs),     OF_TALLY(idle_runs),
    OF_TALLY(name),          OF_TALLY(first_end_time),
    OF_TALLY(last_end_time), NEED_COUNTS(NEED_MEMORY),
    NEED_COUNTS(NEED_TIME),
};

typedef struct {
    int64_t key;
    UseBin bin;
} KeyedBin;

typedef struct OpenTally {
    SizingTally tally;
    const SizedWorkload *workload;
    KeyedBin *bins[NEED_COUNT]; /* in the order of their keys */
    struct OpenTally *sibling;  /* of another process in the same workload */
} OpenTally;

typedef struct {
    int64_t week_start;
    GHashTable *by_workload; /* SizedWorkload -> OpenTally */
    GPtrArray *all;
} Counting;

Tallies tallies_new(void)
{
    return (Tallies){g_array_new(FALSE, FALSE, sizeof(SizingTally)),
                     g_array_new(FALSE, FALSE, sizeof(UseBin))};
}

void tallies_clear(Tallies *tallies)
{
    g_clear_pointer(&tallies->all, g_array_unref);
    g_clear_pointer(&tallies->bins, g_array_unref);
}

static bool take_count(Text *packed, int64_t *count)
{
    uint64_t value = 0;
    bool taken = varint_take(packed, &value) && value <= INT64_MAX;
    *count = (int64_t)value;
    return taken;
}

static bool unpack_tally(Tallies *tallies, Text *packed)
{
    SizingTally tally;
    bool sound = true;
    for (size_t i = 0; sound && i < G_N_ELEMENTS(packed_counts); i++) {
        sound = take_count(packed, G_STRUCT_MEMBER_P(&tally, packed_counts[i]));
    }
    for (NeedTally *part = tally.needs; sound && part < tally.needs + NEED_COUNT; part++) {
        part->first_bin = tallies->bins->len;
        sound = (size_t)part->bin_count <= packed->length;
        g_array_set_size(tallies->bins, part->first_bin + (sound ? (guint)part->bin_count : 0));
        for (guint i = part->first_bin; sound && i < tallies->bins->len; i++) {
            UseBin *bin = &g_array_index(tallies->bins, UseBin, i);
            sound = take_count(packed, &bin->high) && take_count(packed, &bin->runs);
        }
    }
    if (sound) {
        g_array_append_val(tallies->all, tally);
    }
    return sound;
}

bool tallies_unpack(Tallies *tallies, const GByteArray *packed, GError **error)
{
    for (Text rest = {(const char *)packed->data, packed->len}; rest.length > 0;) {
        if (!unpack_tally(tallies, &rest)) {
            return failure(error, "the stored sizing history is damaged: empty the table "
                                  "sizing_weeks, and it is made again");
        }
    }
    return true;
}

static void pack_tally(const OpenTally *open, GByteArray *packed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(packed_counts); i++) {
        varint_append(packed, (uint64_t)G_STRUCT_MEMBER(int64_t, &open->tally, packed_counts[i]));
    }
    for (Need need = 0; need < NEED_COUNT; need++) {
        for (int64_t i = 0; i < open->tally.needs[need].bin_count; i++) {
            varint_append(packed, (uint64_t)open->bins[need][i].bin.high);
            varint_append(packed, (uint64_t)open->bins[need][i].bin.runs);
        }
    }
}

PackedTallies *packed_tallies_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_hash_table_unref);
}

const GByteArray *packed_tallies_find(PackedTallies *packed, const char *cluster, const char *user)
{
    GHashTable *users = g_hash_table_lookup(packed, cluster);
    return users != NULL ? g_hash_table_lookup(users, user) : NULL;
}

GByteArray *packed_tallies_open(PackedTallies *packed, const char *cluster, const char *user)
{
    GHashTable *users = g_hash_table_lookup(packed, cluster);
    if (users == NULL) {
        users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                      (GDestroyNotify)g_byte_array_unref);
        g_hash_table_insert(packed, g_strdup(cluster), users);
    }
    GByteArray *bytes = g_hash_table_lookup(users, user);
    if (bytes == NULL) {
        bytes = g_byte_array_new();
        g_hash_table_insert(users, g_strdup(user), bytes);
    }
    return bytes;
}

void packed_tallies_add(PackedTallies *packed, PackedTallies *other)
{
    GHashTableIter clusters;
    g_hash_table_iter_init(&clusters, other);
    for (gpointer cluster, users; g_hash_table_iter_next(&clusters, &cluster, &users);) {
        GHashTableIter place;
        g_hash_table_iter_init(&place, users);
        for (gpointer user, value; g_hash_table_iter_next(&place, &user, &value);) {
            const GByteArray *bytes = value;
            g_byte_array_append(packed_tallies_open(packed, cluster, user), bytes->data,
                                bytes->len);
        }
    }
}

/* Grows with the use. No round amount falls inside a bin, so the bins tell exactly how many runs an
 * advised amount would have killed. */
static int64_t bin_key(Need need, int64_t use)
{
    uint64_t size = (uint64_t)MAX(use, finest_use[need]);
    int octave = 63 - __builtin_clzll(size);
    uint64_t step = (size >> (octave - __builtin_ctz(BINS_PER_OCTAVE))) % BINS_PER_OCTAVE;
    return need_round_up(need, (double)use) + (int64_t)octave * BINS_PER_OCTAVE + (int64_t)step;
}

static void add_to_bin(OpenTally *open, Need need, int64_t use)
{
    int64_t key = bin_key(need, use);
    size_t count = (size_t)open->tally.needs[need].bin_count;
    size_t place = 0;
    for (size_t end = count; place < end;) {
        size_t middle = (place + end) / 2;
        if (open->bins[need][middle].key < key) {
            place = middle + 1;
        } else {
            end = middle;
        }
    }
    if (place == count || open->bins[need][place].key != key) {
        KeyedBin *bins = open->bins[need] = g_renew(KeyedBin, open->bins[need], count + 1);
        memmove(bins + place + 1, bins + place, (count - place) * sizeof *bins);
        bins[place] = (KeyedBin){.key = key};
        open->tally.needs[need].bin_count++;
    }
    UseBin *bin = &open->bins[need][place].bin;
    bin->high = MAX(bin->high, use);
    bin->runs++;
}

static OpenTally *open_tally(Counting *counting, const SizedRun *run)
{
    const SizedWorkload *workload = run->workload;
    OpenTally *first = g_hash_table_lookup(counting->by_workload, workload);
    for (OpenTally *open = first; open != NULL; open = open->sibling) {
        if (open->tally.process == run->process) {
            return open;
        }
    }
    OpenTally *open = g_new(OpenTally, 1);
    *open = (OpenTally){
        .tally = {.workload = workload->id,
                  .name = workload->name,
                  .program = workload->program,
                  .process = run->process},
        .workload = workload,
        .sibling = first,
    };
    for (Need need = 0; need < NEED_COUNT; need++) {
        open->tally.needs[need].request = workload->requests[need];
    }
    g_hash_table_insert(counting->by_workload, (gpointer)workload, open);
    g_ptr_array_add(counting->all, open);
    return open;
}

static void count_need(OpenTally *open, Need need, const RunNeed *shown, int64_t day_bit)
{
    NeedTally *part = &open->tally.needs[need];
    if (shown->was_killed) {
        part->kills++;
        part->kill_bound = MAX(part->kill_bound, shown->use);
        return;
    }
    part->overruns += shown->overran;
    part->trusted_runs += shown->is_trusted;
    part->trusted_days |= shown->is_trusted ? day_bit : 0;
    if (shown->use > 0) {
        add_to_bin(open, need, shown->use);
    }
}

static void count_run(void *state, const SizedRun *run)
{
    Counting *counting = state;
    OpenTally *open = open_tally(counting, run);
    SizingTally *tally = &open->tally;
    int64_t end_time = MAX(run->end_time, 0);
    tally->first_end_time = tally->runs > 0 ? MIN(tally->first_end_time, end_time) : end_time;
    tally->last_end_time = MAX(tally->last_end_time, end_time);
    tally->runs++;
    tally->nodes = MAX(tally->nodes, (int64_t)MIN(run->nodes, G_MAXINT32));
    tally->retriable_runs += run->can_retry;
    tally->rough_peaks += run->has_rough_peak;
    tally->shared_page_overruns += run->may_share_pages && run->needs[NEED_MEMORY].overran;
    tally->busy_runs += run->keeps_cores_busy;
    tally->idle_runs += run->leaves_cores_idle;
    int64_t day_bit = is_known(run->end_time)
                          ? 1 << MIN((run->end_time - counting->week_start) / DAY_S, LAST_DAY)
                          : 0;
    for (Need need = 0; need < NEED_COUNT; need++) {
        count_need(open, need, &run->needs[need], day_bit);
    }
}

static void open_tally_free(gpointer data)
{
    OpenTally *open = data;
    for (Need need = 0; need < NEED_COUNT; need++) {
        g_free(open->bins[need]);
    }
    g_free(open);
}

PackedTallies *packed_tallies_count(SizedRuns *runs, const Selection *selection, WorkPart part,
                                    GError **error)
{
    g_autoptr(GHashTable) by_workload = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(open_tally_free);
    Counting counting = {selection->period.start, by_workload, all};
    if (!sized_runs_visit(runs, selection, part, count_run, &counting, error)) {
        return NULL;
    }
    PackedTallies *packed = packed_tallies_new();
    for (guint i = 0; i < all->len; i++) {
        const OpenTally *open = g_ptr_array_index(all, i);
        pack_tally(open,
                   packed_tallies_open(packed, open->workload->cluster, open->workload->user));
    }
    return packed;
}
