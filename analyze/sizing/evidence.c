#include "analyze/sizing/evidence.h"

/* Run times have a long tail, and peaks of memory do not: only times have outliers set aside. A
 * burst of runs is one piece of evidence, so that takes many days. */
#define LONG_RECORD_RUNS 300
#define LONG_RECORD_DAYS 15
#define RUNS_PER_OUTLIER 100

typedef enum {
    POOL_OWN,
    POOL_SAME_REQUEST,
    POOL_SAME_PROGRAM,
    POOL_USER,
    POOL_KIND_COUNT,
} PoolKind;

typedef struct {
    int64_t key;
    Need need;
    Pool pool;
    GArray *bins; /* until the pool is finished */
    guint month;
    int64_t month_days; /* a bit for each that is counted already */
} Gathering;

typedef struct {
    int64_t id;
    Evidence needs[NEED_COUNT];
} Workload;

struct UserEvidence {
    GHashTable *workloads;
    GHashTable *gatherings[NEED_COUNT][POOL_KIND_COUNT];
};

static GHashTable *table_by_leading_id(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

/* Months come latest first, so a pool that no recent workload has opened is of no use. */
static const Pool *gather(GHashTable *gatherings, int64_t key, Need need, const NeedTally *part,
                          guint month, bool is_recent)
{
    Gathering *gathering = g_hash_table_lookup(gatherings, &key);
    if (gathering == NULL && !is_recent) {
        return NULL;
    }
    if (gathering == NULL) {
        gathering = g_new(Gathering, 1);
        *gathering =
            (Gathering){.key = key, .need = need, .bins = g_array_new(FALSE, FALSE, sizeof(Bin))};
        g_hash_table_add(gatherings, gathering);
    }
    const Counts *counts = &part->counts;
    int64_t counted = gathering->month == month ? gathering->month_days : 0;
    gathering->month = month;
    gathering->month_days = counted | counts->trusted_days;
    Pool *pool = &gathering->pool;
    pool->days += __builtin_popcountll((uint64_t)(counts->trusted_days & ~counted));
    pool->trusted_runs += counts->trusted_runs;
    pool->kill_bound = MAX(pool->kill_bound, counts->kill_bound);
    g_array_append_vals(gathering->bins, part->bins, (guint)counts->bin_count);
    return pool;
}

static void add_counts(Evidence *evidence, const Counts *counts, bool is_recent)
{
    evidence->request = counts->request;
    evidence->nodes = MAX(evidence->nodes, counts->nodes);
    evidence->ever_fell_short |= counts->kills + counts->overruns > 0;
    if (is_recent) {
        evidence->recent_runs += counts->runs;
        evidence->recent_kills += counts->kills;
        evidence->recent_overruns += counts->overruns;
    }
}

static void add_tally(void *state, const Tally *tally, guint month, bool is_recent)
{
    UserEvidence *user = state;
    Workload *workload = g_hash_table_lookup(user->workloads, &tally->workload);
    if (workload == NULL && is_recent) {
        workload = g_new0(Workload, 1);
        workload->id = tally->workload;
        g_hash_table_add(user->workloads, workload);
    }
    for (Need need = 0; need < NEED_COUNT; need++) {
        const NeedTally *part = &tally->needs[need];
        const int64_t keys[POOL_KIND_COUNT] = {
            [POOL_OWN] = tally->workload,
            [POOL_SAME_REQUEST] = part->counts.request,
            [POOL_SAME_PROGRAM] = tally->program,
        };
        const Pool *pools[POOL_KIND_COUNT];
        for (PoolKind kind = 0; kind < POOL_KIND_COUNT; kind++) {
            pools[kind] =
                gather(user->gatherings[need][kind], keys[kind], need, part, month, is_recent);
        }
        if (workload != NULL) {
            Evidence *evidence = &workload->needs[need];
            add_counts(evidence, &part->counts, is_recent);
            evidence->own = pools[POOL_OWN];
            evidence->same_request = pools[POOL_SAME_REQUEST];
            evidence->same_program = tally->program != 0 ? pools[POOL_SAME_PROGRAM] : NULL;
            evidence->user = pools[POOL_USER];
        }
    }
}

static int highest_first(gconstpointer a, gconstpointer b)
{
    const Bin *left = a;
    const Bin *right = b;
    return (left->high < right->high) - (left->high > right->high);
}

/* The least use that at most `allowed` runs passed. */
static int64_t use_passed_by(const GArray *bins, int64_t allowed)
{
    for (guint i = 0; i < bins->len; i++) {
        const Bin *bin = &g_array_index(bins, Bin, i);
        allowed -= bin->runs;
        if (allowed < 0) {
            return bin->high;
        }
    }
    return 0;
}

static void finish_gathering(gpointer key, gpointer value G_GNUC_UNUSED,
                             gpointer state G_GNUC_UNUSED)
{
    Gathering *gathering = key;
    g_autoptr(GArray) bins = g_steal_pointer(&gathering->bins);
    g_array_sort(bins, highest_first);
    Pool *pool = &gathering->pool;
    bool has_outliers = gathering->need == NEED_TIME && pool->trusted_runs >= LONG_RECORD_RUNS
                        && pool->days >= LONG_RECORD_DAYS;
    pool->highest = use_passed_by(bins, 0);
    pool->median = use_passed_by(bins, pool->trusted_runs / 2);
    pool->level = use_passed_by(bins, has_outliers ? pool->trusted_runs / RUNS_PER_OUTLIER : 0);
}

UserEvidence *user_evidence_read(History *history, const char *owner, GError **error)
{
    UserEvidence *user = g_new(UserEvidence, 1);
    user->workloads = table_by_leading_id();
    for (int i = 0; i < NEED_COUNT * POOL_KIND_COUNT; i++) {
        user->gatherings[i % NEED_COUNT][i / NEED_COUNT] = table_by_leading_id();
    }
    bool was_read = history_visit(history, owner, add_tally, user, error);
    for (int i = 0; i < NEED_COUNT * POOL_KIND_COUNT; i++) {
        g_hash_table_foreach(user->gatherings[i % NEED_COUNT][i / NEED_COUNT], finish_gathering,
                             NULL);
    }
    if (!was_read) {
        g_clear_pointer(&user, user_evidence_free);
    }
    return user;
}

void user_evidence_free(UserEvidence *user)
{
    g_hash_table_unref(user->workloads);
    for (int i = 0; i < NEED_COUNT * POOL_KIND_COUNT; i++) {
        g_hash_table_unref(user->gatherings[i % NEED_COUNT][i / NEED_COUNT]);
    }
    g_free(user);
}

const Evidence *user_evidence_find(const UserEvidence *user, int64_t workload)
{
    const Workload *found = g_hash_table_lookup(user->workloads, &workload);
    return found != NULL ? found->needs : NULL;
}
