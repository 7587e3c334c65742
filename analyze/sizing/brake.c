#include "analyze/sizing/brake.h"

#include "analyze/sizing/method.h"
#include "core/values.h"

#define FEWEST_KILLS 3
#define JOBS_PER_KILL 100
#define ADVICE_WEEKS 4

/* A store with more runs than this takes over half a second to try. */
#define QUICK_RUNS 250000

/* A table by cluster of a BrakeRecord for each Need. */
typedef GHashTable Records;

struct Brake {
    Store *store;
    const Config *config;
    History *history;
    GHashTable *trials; /* a week's start -> Records */
    GHashTable *unkept; /* a week's start -> its basis, for the trials that brake_keep will write */
    Records *totals;
    bool takes_any_kept; /* no trial is made, and a stale one will do */
};

bool brake_is_on(BrakeRecord record)
{
    return record.killed_jobs >= FEWEST_KILLS
           && record.killed_jobs * JOBS_PER_KILL > record.advised_jobs;
}

Period brake_advice_period(const Config *config, Period week)
{
    return (Period){history_week(config, week.start, -ADVICE_WEEKS).start, week.start};
}

static Records *records_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static BrakeRecord *records_open(Records *records, const char *cluster)
{
    BrakeRecord *of_cluster = g_hash_table_lookup(records, cluster);
    if (of_cluster == NULL) {
        of_cluster = g_new0(BrakeRecord, NEED_COUNT);
        g_hash_table_insert(records, g_strdup(cluster), of_cluster);
    }
    return of_cluster;
}

Brake *brake_new(Store *store, const Config *config, History *history)
{
    Brake *brake = g_new(Brake, 1);
    *brake = (Brake){
        .store = store,
        .config = config,
        .history = history,
        .trials = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .unkept = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .totals = records_new(),
    };
    return brake;
}

void brake_free(Brake *brake)
{
    g_hash_table_unref(brake->trials);
    g_hash_table_unref(brake->unkept);
    g_hash_table_unref(brake->totals);
    g_free(brake);
}

static void try_size(const Tallies *week, const NeedTally *part, int64_t size, BrakeRecord *record)
{
    record->advised_jobs += part->kills;
    record->killed_jobs += part->kills;
    const UseBin *bins = tallies_bins(week, part);
    for (int64_t i = 0; i < part->bin_count; i++) {
        record->advised_jobs += bins[i].runs;
        record->killed_jobs += bins[i].high > size ? bins[i].runs : 0;
    }
}

static bool try_user(const SizingMethod *method, UserPools *before, const GByteArray *packed,
                     BrakeRecord *records, GError **error)
{
    g_auto(Tallies) week = tallies_new();
    if (before == NULL || !tallies_unpack(&week, packed, error)) {
        return false;
    }
    for (guint i = 0; i < week.all->len; i++) {
        const SizingTally *tally = &g_array_index(week.all, SizingTally, i);
        Sizes sizes = method_advise(method, user_pools_evidence(before, tally->workload, 0));
        for (Need need = 0; need < NEED_COUNT; need++) {
            if (sizes.needs[need].change == SIZE_SMALLER) {
                try_size(&week, &tally->needs[need], sizes.needs[need].grounds.advised,
                         &records[need]);
            }
        }
    }
    return true;
}

static Records *try_week(Brake *brake, Period week, GError **error)
{
    g_autoptr(GArray) before =
        history_read(brake->history, brake_advice_period(brake->config, week), error);
    PackedTallies *tallies = before != NULL ? history_tallies(brake->history, week, error) : NULL;
    if (tallies == NULL) {
        return NULL;
    }
    g_autoptr(GHashTable) records = records_new();
    GHashTableIter clusters;
    g_hash_table_iter_init(&clusters, tallies);
    for (gpointer cluster, users; g_hash_table_iter_next(&clusters, &cluster, &users);) {
        SizingMethod method = method_of_cluster(brake->config, cluster);
        BrakeRecord *of_cluster = records_open(records, cluster);
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, users);
        for (gpointer user, packed; g_hash_table_iter_next(&iterator, &user, &packed);) {
            g_autoptr(UserPools) pools = user_pools_new(before, cluster, user, error);
            if (!try_user(&method, pools, packed, of_cluster, error)) {
                return NULL;
            }
        }
    }
    return g_steal_pointer(&records);
}

static void describe_method(const Config *config, const char *cluster, GString *out)
{
    SizingMethod method = method_of_cluster(config, cluster);
    g_string_append_printf(out, " %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, cluster,
                           method.min_runs, method.min_days);
}

/* A text that changes whenever the week's trial would. Free with g_free. */
static char *trial_basis(Brake *brake, Period week, GError **error)
{
    Period read = {history_week(brake->config, week.start, -HISTORY_WEEKS).start, week.end};
    g_autofree char *runs = history_basis(brake->history, read, error);
    if (runs == NULL) {
        return NULL;
    }
    GString *basis = g_string_new(NULL);
    g_string_printf(basis, "%s %d", runs, METHOD_VERSION);
    describe_method(brake->config, "*", basis);
    g_auto(GStrv) sections = config_sections(brake->config, "cluster");
    for (char **section = sections; *section != NULL; section++) {
        describe_method(brake->config, *section + strlen("cluster "), basis);
    }
    return g_string_free(basis, FALSE);
}

/* Empty if none is kept on that basis. A NULL basis takes any. */
static Records *read_kept(Store *store, Period week, const char *basis, GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "sizing/kept_trial", error);
    if (row == NULL) {
        return NULL;
    }
    statement_bind_integer(row, ":week_start", week.start);
    statement_bind_text(row, ":basis", text_of(basis));
    g_autoptr(GHashTable) records = records_new();
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        BrakeRecord *of_cluster = records_open(records, row_string(row, "cluster"));
        of_cluster[row_integer(row, "need") == NEED_TIME] =
            (BrakeRecord){row_integer(row, "advised_jobs"), row_integer(row, "killed_jobs")};
    }
    return step == STEP_DONE ? g_steal_pointer(&records) : NULL;
}

static bool write_trial(Store *store, int64_t week_start, const char *basis, Records *records,
                        GError **error)
{
    g_autoptr(Statement) keep = statement_new(store, "sizing/keep_trial", error);
    if (keep == NULL) {
        return false;
    }
    statement_bind_integer(keep, ":week_start", week_start);
    statement_bind_text(keep, ":basis", text_of(basis));
    bool written = store_run_with(store, "sizing/forget_trial", ":week_start", week_start, error);
    GHashTableIter clusters;
    g_hash_table_iter_init(&clusters, records);
    for (gpointer cluster, value; written && g_hash_table_iter_next(&clusters, &cluster, &value);) {
        const BrakeRecord *of_cluster = value;
        statement_bind_text(keep, ":cluster", text_of(cluster));
        for (Need need = 0; written && need < NEED_COUNT; need++) {
            statement_bind_integer(keep, ":need", need);
            statement_bind_integer(keep, ":advised_jobs", of_cluster[need].advised_jobs);
            statement_bind_integer(keep, ":killed_jobs", of_cluster[need].killed_jobs);
            written = statement_run(keep, error);
        }
    }
    return written;
}

static Records *load_trial(Brake *brake, Period week, GError **error)
{
    Store *store = brake->store;
    if (brake->takes_any_kept) {
        return read_kept(store, week, NULL, error);
    }
    g_autofree char *basis = trial_basis(brake, week, error);
    g_autoptr(GHashTable) kept = basis != NULL ? read_kept(store, week, basis, error) : NULL;
    if (kept == NULL || g_hash_table_size(kept) > 0) {
        return g_steal_pointer(&kept);
    }
    Records *tried = try_week(brake, week, error);
    if (tried != NULL && history_keeps(brake->history)) {
        g_hash_table_insert(brake->unkept, GSIZE_TO_POINTER(week.start), g_steal_pointer(&basis));
    }
    return tried;
}

bool brake_has_unkept(const Brake *brake)
{
    return g_hash_table_size(brake->unkept) > 0;
}

bool brake_keep(Brake *brake, GError **error)
{
    bool written = true;
    GHashTableIter weeks;
    g_hash_table_iter_init(&weeks, brake->unkept);
    for (gpointer start, basis; written && g_hash_table_iter_next(&weeks, &start, &basis);) {
        written = write_trial(brake->store, (int64_t)GPOINTER_TO_SIZE(start), basis,
                              g_hash_table_lookup(brake->trials, start), error);
    }
    g_hash_table_remove_all(brake->unkept);
    return written;
}

static bool add_trial(Brake *brake, Period week, GError **error)
{
    Records *records = g_hash_table_lookup(brake->trials, GSIZE_TO_POINTER(week.start));
    if (records == NULL) {
        if ((records = load_trial(brake, week, error)) == NULL) {
            return false;
        }
        g_hash_table_insert(brake->trials, GSIZE_TO_POINTER(week.start), records);
    }
    GHashTableIter clusters;
    g_hash_table_iter_init(&clusters, records);
    for (gpointer cluster, value; g_hash_table_iter_next(&clusters, &cluster, &value);) {
        const BrakeRecord *part = value;
        BrakeRecord *total = records_open(brake->totals, cluster);
        for (Need need = 0; need < NEED_COUNT; need++) {
            total[need].advised_jobs += part[need].advised_jobs;
            total[need].killed_jobs += part[need].killed_jobs;
        }
    }
    return true;
}

bool brake_move(Brake *brake, int64_t moment, GError **error)
{
    g_hash_table_remove_all(brake->totals);
    int64_t newest_end = UNKNOWN;
    if (!history_newest_end(brake->history, (Period){0, moment}, &newest_end, error)) {
        return false;
    }
    if (!is_known(newest_end)) {
        return true;
    }
    g_autoptr(GArray) weeks =
        history_list(brake->history, (Period){newest_end, newest_end + 1}, error);
    bool added = weeks != NULL;
    for (guint i = 0; added && i < weeks->len; i++) {
        Period span = g_array_index(weeks, HistoryWeek, i).span;
        bool is_whole = i > 0 || history_week(brake->config, span.start, 0).end == span.end;
        added = !is_whole || add_trial(brake, span, error);
    }
    return added;
}

BrakeRecord brake_record(const Brake *brake, const char *cluster, Need need)
{
    const BrakeRecord *of_cluster = g_hash_table_lookup(brake->totals, cluster);
    return of_cluster != NULL ? of_cluster[need] : (BrakeRecord){0};
}

static json_t *list_brakes_on(const Brake *brake)
{
    json_t *list = json_array();
    g_autoptr(GList) clusters =
        g_list_sort(g_hash_table_get_keys(brake->totals), (GCompareFunc)strcmp);
    for (const GList *cluster = clusters; cluster != NULL; cluster = cluster->next) {
        for (Need need = 0; need < NEED_COUNT; need++) {
            BrakeRecord record = brake_record(brake, cluster->data, need);
            if (brake_is_on(record)) {
                json_array_append_new(
                    list,
                    json_pack("{so ss sI sI sf}", "cluster", values_text(cluster->data), "resource",
                              need_name(need), "advised_jobs", (json_int_t)record.advised_jobs,
                              "killed_jobs", (json_int_t)record.killed_jobs, "killed_pct",
                              100.0 * (double)record.killed_jobs / (double)record.advised_jobs));
            }
        }
    }
    return list;
}

json_t *brake_list(Store *store, const Config *config, GError **error)
{
    g_autoptr(SizedRuns) runs = sized_runs_new(store, config, error);
    g_autoptr(History) history =
        runs != NULL ? history_new(store, config, runs, &(Selection){0}, error) : NULL;
    int64_t run_count = 0;
    if (history == NULL || !store_read_integer(store, "sizing/run_count", &run_count, error)) {
        return NULL;
    }
    g_autoptr(Brake) brake = brake_new(store, config, history);
    brake->takes_any_kept = run_count > QUICK_RUNS;
    return brake_move(brake, INT64_MAX, error) ? list_brakes_on(brake) : NULL;
}
