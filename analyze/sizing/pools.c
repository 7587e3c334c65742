#include "analyze/sizing/pools.h"

/* Run times have a long tail, and peaks of memory do not: only times have outliers set aside. A
 * burst of runs is one piece of evidence, so that takes many days. */
#define LONG_RECORD_RUNS 300
#define LONG_RECORD_DAYS 15
#define RUNS_PER_OUTLIER 100

/* A task that a first try misses is only retried. */
#define TASKS_PER_OUTLIER 200

typedef enum {
    BY_WORKLOAD,
    BY_PROCESS,
    BY_NAME,
    BY_PROGRAM,
    BY_MEMORY_REQUEST,
    BY_TIME_REQUEST,
    BY_USER,
    GROUPING_COUNT,
} Grouping;

/* The tallies that share a key are chained, so that a pool costs nothing until it is asked for.
 * Tallies are counted from 1 here, and 0 ends a chain. */
typedef struct {
    guint week;
    bool is_recent;
    int64_t keys[GROUPING_COUNT];
    guint next[GROUPING_COUNT];
    guint pooled[GROUPING_COUNT]; /* in a chain's first link: its place in `pooled`, from 1 */
    LaterRuns *of_name;           /* in a chain's first link, once they are asked for */
    LaterRuns *of_program;
} TallyLink;

typedef struct {
    Pool needs[NEED_COUNT];
    TaskPool tasks;
    bool has_tasks;
} Pooled;

struct UserPools {
    Tallies tallies;
    TallyLink *links;
    GHashTable *chains[GROUPING_COUNT]; /* key -> its first link */
    GArray *pooled;
    GPtrArray *later_runs; /* owns those of the links */
    GArray *bins;          /* of the pool that is being made */
    GArray *evidence;
};

static const SizingTally *tally_at(const UserPools *pools, guint place)
{
    return &g_array_index(pools->tallies.all, SizingTally, place - 1);
}

static guint chain_start(const UserPools *pools, Grouping grouping, int64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(pools->chains[grouping], &key));
}

/* Requests are multiples of large powers of two, which GLib's own hash does not tell apart. */
static guint hash_key(gconstpointer key)
{
    return (guint)(*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void link_tally(UserPools *pools, guint place, guint week, bool is_recent)
{
    const SizingTally *tally = tally_at(pools, place);
    TallyLink *link = &pools->links[place];
    *link = (TallyLink){
        .week = week,
        .is_recent = is_recent,
        .keys = {[BY_WORKLOAD] = tally->workload,
                 [BY_PROCESS] = tally->process,
                 [BY_NAME] = tally->name,
                 [BY_PROGRAM] = tally->program,
                 [BY_MEMORY_REQUEST] = tally->needs[NEED_MEMORY].request,
                 [BY_TIME_REQUEST] = tally->needs[NEED_TIME].request,
                 [BY_USER] = 1},
    };
    for (Grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        if (link->keys[grouping] != 0) {
            link->next[grouping] = chain_start(pools, grouping, link->keys[grouping]);
            g_hash_table_insert(pools->chains[grouping], &link->keys[grouping],
                                GUINT_TO_POINTER(place));
        }
    }
}

UserPools *user_pools_new(const GArray *weeks, const char *cluster, const char *user,
                          GError **error)
{
    g_autoptr(UserPools) pools = g_new(UserPools, 1);
    *pools = (UserPools){
        .tallies = tallies_new(),
        .pooled = g_array_new(FALSE, FALSE, sizeof(Pooled)),
        .later_runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .bins = g_array_new(FALSE, FALSE, sizeof(UseBin)),
        .evidence = g_array_new(FALSE, FALSE, sizeof(SizingEvidence)),
    };
    for (Grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        pools->chains[grouping] = g_hash_table_new(hash_key, g_int64_equal);
    }
    g_autofree guint *week_ends = g_new(guint, weeks->len);
    for (guint i = 0; i < weeks->len; i++) {
        const GByteArray *packed =
            packed_tallies_find(g_array_index(weeks, HistoryWeek, i).tallies, cluster, user);
        if (packed != NULL && !tallies_unpack(&pools->tallies, packed, error)) {
            return NULL;
        }
        week_ends[i] = pools->tallies.all->len;
    }
    pools->links = g_new(TallyLink, pools->tallies.all->len + 1);
    for (guint i = 0, place = 1; i < weeks->len; i++) {
        for (; place <= week_ends[i]; place++) {
            link_tally(pools, place, i, g_array_index(weeks, HistoryWeek, i).is_recent);
        }
    }
    return g_steal_pointer(&pools);
}

void user_pools_free(UserPools *pools)
{
    tallies_clear(&pools->tallies);
    g_free(pools->links);
    for (Grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        g_hash_table_unref(pools->chains[grouping]);
    }
    g_array_unref(pools->pooled);
    g_ptr_array_unref(pools->later_runs);
    g_array_unref(pools->bins);
    g_array_unref(pools->evidence);
    g_free(pools);
}

static int64_t use_passed_by(GArray *bins, int64_t allowed)
{
    return use_bins_select((UseBin *)bins->data, bins->len, allowed);
}

static void gather_bins(UserPools *pools, const NeedTally *part)
{
    g_array_append_vals(pools->bins, tallies_bins(&pools->tallies, part), (guint)part->bin_count);
}

static Pool pool_need(UserPools *pools, Grouping grouping, guint start, Need need)
{
    Pool pool = {0};
    guint week = 0;
    int64_t week_days = 0; /* a bit for each day of that week that is counted already */
    g_array_set_size(pools->bins, 0);
    for (guint place = start; place > 0; place = pools->links[place].next[grouping]) {
        const NeedTally *part = &tally_at(pools, place)->needs[need];
        week_days = pools->links[place].week == week ? week_days : 0;
        week = pools->links[place].week;
        pool.days += __builtin_popcountll((uint64_t)(part->trusted_days & ~week_days));
        week_days |= part->trusted_days;
        pool.trusted_runs += part->trusted_runs;
        pool.kill_bound = MAX(pool.kill_bound, part->kill_bound);
        gather_bins(pools, part);
        if (part->kills > 0) {
            g_array_append_vals(pools->bins, &(UseBin){part->kill_bound, part->kills}, 1);
        }
    }
    bool has_outliers =
        need == NEED_TIME && pool.trusted_runs >= LONG_RECORD_RUNS && pool.days >= LONG_RECORD_DAYS;
    pool.highest = use_passed_by(pools->bins, 0);
    pool.median = use_passed_by(pools->bins, pool.trusted_runs / 2);
    pool.level = has_outliers ? use_passed_by(pools->bins, pool.trusted_runs / RUNS_PER_OUTLIER)
                              : pool.highest;
    return pool;
}

/* The pools of the chain that a link is in; all 0 if it is in none. Moves at the next call. */
static Pooled *find_pooled(UserPools *pools, Grouping grouping, guint place)
{
    guint start = chain_start(pools, grouping, pools->links[place].keys[grouping]);
    guint *known = &pools->links[start > 0 ? start : place].pooled[grouping];
    if (*known == 0) {
        Pooled pooled = {0};
        for (Need need = 0; need < NEED_COUNT; need++) {
            pooled.needs[need] = pool_need(pools, grouping, start, need);
        }
        g_array_append_val(pools->pooled, pooled);
        *known = pools->pooled->len;
    }
    return &g_array_index(pools->pooled, Pooled, *known - 1);
}

static int highest_request_first(gconstpointer a, gconstpointer b)
{
    int64_t left = (*(const SizingTally *const *)a)->needs[NEED_MEMORY].request;
    int64_t right = (*(const SizingTally *const *)b)->needs[NEED_MEMORY].request;
    return (left < right) - (left > right);
}

/* Links each killed task to a run of its process that asked for more, as far as there are any: with
 * 4 kills at 36 GiB and 3 runs at 72 GiB, 3 tasks were retried and 1 is stranded. */
static void link_retries(GPtrArray *tallies, TaskPool *tasks)
{
    g_ptr_array_sort(tallies, highest_request_first);
    int64_t larger_runs = 0;
    int64_t equal_runs = 0;
    int64_t request = 0;
    for (guint i = 0; i < tallies->len; i++) {
        const SizingTally *tally = g_ptr_array_index(tallies, i);
        const NeedTally *part = &tally->needs[NEED_MEMORY];
        if (part->request != request) {
            larger_runs += equal_runs;
            equal_runs = 0;
            request = part->request;
        }
        int64_t retried = MIN(part->kills, larger_runs);
        larger_runs -= retried;
        equal_runs += tally->runs;
        tasks->retried_tasks += retried;
        tasks->stranded_tasks += part->kills - retried;
        if (part->kills > retried) {
            tasks->stranded_bound = MAX(tasks->stranded_bound, part->kill_bound);
        }
    }
}

static TaskPool pool_tasks(UserPools *pools, Grouping grouping, guint start)
{
    TaskPool tasks = {0};
    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    g_array_set_size(pools->bins, 0);
    for (guint place = start; place > 0; place = pools->links[place].next[grouping]) {
        const SizingTally *tally = tally_at(pools, place);
        const NeedTally *part = &tally->needs[NEED_MEMORY];
        tasks.runs += tally->runs;
        tasks.has_recent_kills |= part->kills > 0 && pools->links[place].is_recent;
        tasks.measured_tasks += part->trusted_runs + tally->rough_peaks;
        tasks.highest_request = MAX(tasks.highest_request, part->request);
        tasks.mean_request += (double)part->request * (double)tally->runs;
        gather_bins(pools, part);
        g_ptr_array_add(tallies, (gpointer)tally);
    }
    link_retries(tallies, &tasks);
    tasks.mean_request /= (double)MAX(tasks.runs, 1);
    tasks.highest = use_passed_by(pools->bins, 0);
    tasks.level = use_passed_by(pools->bins, tasks.measured_tasks / TASKS_PER_OUTLIER);
    tasks.median = use_passed_by(pools->bins, tasks.measured_tasks / 2);
    return tasks;
}

static TaskPool find_tasks(UserPools *pools, Grouping grouping, guint place)
{
    Pooled *pooled = find_pooled(pools, grouping, place);
    if (!pooled->has_tasks) {
        guint start = chain_start(pools, grouping, pools->links[place].keys[grouping]);
        pooled->tasks = pool_tasks(pools, grouping, start);
        pooled->has_tasks = true;
    }
    return pooled->tasks;
}

/* A tally of the name is later if all its runs are, and one of the program if any is. */
static const LaterRuns *find_later_runs(UserPools *pools, Grouping grouping, guint place)
{
    guint start = chain_start(pools, grouping, pools->links[place].keys[grouping]);
    TallyLink *first = &pools->links[start];
    LaterRuns **runs = grouping == BY_NAME ? &first->of_name : &first->of_program;
    if (*runs == NULL) {
        *runs = later_runs_new();
        g_ptr_array_add(pools->later_runs, *runs);
        for (guint other = start; other > 0; other = pools->links[other].next[grouping]) {
            const SizingTally *tally = tally_at(pools, other);
            later_runs_add(*runs, &pools->tallies, tally,
                           grouping == BY_NAME ? tally->first_end_time : tally->last_end_time);
        }
        later_runs_close(*runs);
    }
    return *runs;
}

/* `start` begins the chain of a workload that has a name. */
static LaterNeed later_need(UserPools *pools, guint start, Need need)
{
    int64_t last_end_time = 0;
    int64_t short_since = INT64_MAX;
    for (guint place = start; place > 0; place = pools->links[place].next[BY_WORKLOAD]) {
        const SizingTally *tally = tally_at(pools, place);
        last_end_time = MAX(last_end_time, tally->last_end_time);
        if (pools->links[place].is_recent
            && tally->needs[need].kills + tally->needs[need].overruns > 0) {
            short_since = MIN(short_since, tally->first_end_time);
        }
    }
    LaterNeed later = {0};
    later_runs_cover(find_later_runs(pools, BY_NAME, start), last_end_time, need, &later);
    if (short_since < INT64_MAX) {
        later_runs_cover(find_later_runs(pools, BY_PROGRAM, start), short_since, need, &later);
    }
    return later;
}

static void add_counts(SizingEvidence *evidence, const SizingTally *tally, bool is_recent)
{
    evidence->nodes = MAX(evidence->nodes, tally->nodes);
    if (is_recent) {
        evidence->can_retry &= tally->retriable_runs == tally->runs;
        evidence->recent_runs += tally->runs;
        evidence->recent_shared_page_overruns += tally->shared_page_overruns;
        evidence->recent_busy_runs += tally->busy_runs;
        evidence->recent_idle_runs += tally->idle_runs;
    }
    for (Need need = 0; need < NEED_COUNT; need++) {
        const NeedTally *part = &tally->needs[need];
        NeedEvidence *of_need = &evidence->needs[need];
        of_need->request = part->request;
        of_need->ever_fell_short |= part->kills + part->overruns > 0;
        of_need->recent_kills += is_recent ? part->kills : 0;
        of_need->recent_overruns += is_recent ? part->overruns : 0;
    }
}

/* For the workload and process of one tally. */
static SizingEvidence gather_evidence(UserPools *pools, guint start, guint place)
{
    static const Grouping by_request[] = {
        [NEED_MEMORY] = BY_MEMORY_REQUEST, [NEED_TIME] = BY_TIME_REQUEST};
    const SizingTally *tally = tally_at(pools, place);
    bool is_process = tally->process != 0;
    SizingEvidence evidence = {
        .has_name = tally->program != 0, .is_process = is_process, .can_retry = true};
    for (guint other = start; other > 0; other = pools->links[other].next[BY_WORKLOAD]) {
        if (tally_at(pools, other)->process == tally->process) {
            add_counts(&evidence, tally_at(pools, other), pools->links[other].is_recent);
        }
    }
    for (Need need = 0; need < NEED_COUNT; need++) {
        NeedEvidence *of_need = &evidence.needs[need];
        of_need->own = find_pooled(pools, BY_WORKLOAD, place)->needs[need];
        of_need->peers =
            find_pooled(pools, is_process ? BY_PROCESS : by_request[need], place)->needs[need];
        of_need->same_program =
            find_pooled(pools, is_process ? BY_PROCESS : BY_PROGRAM, place)->needs[need];
        of_need->user = find_pooled(pools, BY_USER, place)->needs[need];
        if (evidence.has_name && !is_process) {
            of_need->later = later_need(pools, start, need);
        }
    }
    if (evidence.can_retry) {
        evidence.tasks = find_tasks(pools, is_process ? BY_PROCESS : BY_WORKLOAD, place);
    }
    return evidence;
}

static bool is_first_of_its_process(const UserPools *pools, guint start, guint place)
{
    for (guint other = start; other != place; other = pools->links[other].next[BY_WORKLOAD]) {
        if (pools->links[other].is_recent
            && tally_at(pools, other)->process == tally_at(pools, place)->process) {
            return false;
        }
    }
    return true;
}

const GArray *user_pools_evidence(UserPools *pools, int64_t workload, int64_t process)
{
    g_array_set_size(pools->evidence, 0);
    guint start = chain_start(pools, BY_WORKLOAD, workload);
    for (guint place = start; place > 0; place = pools->links[place].next[BY_WORKLOAD]) {
        bool is_wanted = process == 0 || tally_at(pools, place)->process == process;
        if (is_wanted && pools->links[place].is_recent
            && is_first_of_its_process(pools, start, place)) {
            SizingEvidence evidence = gather_evidence(pools, start, place);
            g_array_append_val(pools->evidence, evidence);
        }
    }
    return pools->evidence;
}
