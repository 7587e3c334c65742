#include "analyze/signals/roll_up.h"

#include "analyze/signals/nfs_thinning.h"

/* Bounds the jobs that are held in memory, and the time for which the write lock is. */
#define DAYS_PER_TRANSACTION 31

/* Rolls up the days from `first_day` up to `end_day`. */
typedef bool (*RollUp)(Store *store, int64_t first_day, int64_t end_day, GError **error);

typedef struct {
    const char *days; /* gives the first day that is not rolled up, and the last of all */
    const char *statements;
    RollUp roll_up; /* in place of statements */
} SampleKind;

typedef struct {
    Occupancy *occupancy;
    const char *cluster; /* of the host at hand, if a load named it */
} VisitedHost;

static const GPtrArray *stays_during(Period span, void *state)
{
    const VisitedHost *visited = state;
    return occupancy_during(visited->occupancy, span, visited->cluster);
}

static bool thin_day(Statement *day, Statement *write, VisitedHost *visited, GError **error)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(NfsSample));
    if (!nfs_samples_unpack(row_text(day, "samples"), samples, error)) {
        return false;
    }
    g_autoptr(GArray) kept = nfs_thin(samples, stays_during, visited);
    g_autoptr(GByteArray) packed = nfs_samples_pack(kept);
    statement_bind_integer(write, ":id", row_integer(day, "id"));
    sqlite3_bind_blob64(write, sqlite3_bind_parameter_index(write, ":samples"), packed->data,
                        packed->len, SQLITE_TRANSIENT);
    return statement_run(write, error);
}

static bool roll_up_nfs(Store *store, int64_t first_day, int64_t end_day, GError **error)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(Occupancy) occupancy =
        occupancy_load(store, (Period){first_day * DAY_S, end_day * DAY_S}, texts, error);
    if (occupancy == NULL
        || !store_run_with(store, "signals_roll_up/list_nfs_days", ":end_day", end_day, error)) {
        return false;
    }
    g_autoptr(Statement) days = statement_new(store, "signals_roll_up/listed_nfs_days", error);
    g_autoptr(Statement) write =
        days != NULL ? statement_new(store, "signals_roll_up/write_nfs_day", error) : NULL;
    const char *last_host = NULL;
    Step step = STEP_FAILED;
    while (write != NULL && (step = statement_step(days, error)) == STEP_ROW) {
        const char *host = interned_column(texts, days, "host");
        if (host != last_host) {
            occupancy_visit(occupancy, host);
            last_host = host;
        }
        VisitedHost visited = {occupancy, interned_column(texts, days, "cluster")};
        if (!thin_day(days, write, &visited, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

static const SampleKind kinds[] = {
    {"signals_roll_up/nfs_days", NULL, roll_up_nfs},
    {"signals_roll_up/lustre_days", "signals_roll_up/lustre", NULL},
    {"signals_roll_up/process_days", "signals_roll_up/processes", NULL},
    {"signals_roll_up/module_days", "signals_roll_up/modules", NULL},
};

/* Leaves in `due` the days to roll up next, if any. Age goes by the newest sample, so that a
 * capture which is loaded late keeps its detail, and by the clock where a sample's is wrong. */
static bool find_due_days(Store *store, const SampleKind *kind, int64_t raw_days, Period *due,
                          GError **error)
{
    g_autoptr(Statement) row = statement_new(store, kind->days, error);
    if (row == NULL || statement_step(row, error) != STEP_ROW) {
        return false;
    }
    int64_t first_day = row_integer(row, "first_raw_day");
    int64_t today = time_now() / DAY_S;
    *due = (Period){0, 0};
    if (is_known(first_day)) {
        int64_t end_day = MIN(row_integer(row, "last_day"), today) - raw_days;
        *due = (Period){first_day, MIN(end_day, first_day + DAYS_PER_TRANSACTION)};
    }
    return true;
}

static bool roll_up_days(Store *store, const SampleKind *kind, Period days, GError **error)
{
    return kind->roll_up != NULL
               ? kind->roll_up(store, days.start, days.end, error)
               : store_run_with(store, kind->statements, ":end_day", days.end, error);
}

/* The next load reuses what a nightly roll-up frees. Only the roll-up of a large first load leaves
 * enough free to be worth a VACUUM.
 */
static bool shrink_if_mostly_free(Store *store, GError **error)
{
    int64_t pages = 0;
    int64_t free_pages = 0;
    if (!store_read_integer(store, "signals_roll_up/pages", &pages, error)
        || !store_read_integer(store, "signals_roll_up/free_pages", &free_pages, error)) {
        return false;
    }
    if (free_pages > pages / 3) {
        /* Where there is no room for this, later loads reuse the space. */
        store_run(store, "signals_roll_up/shrink", NULL);
    }
    return true;
}

bool signals_roll_up(Store *store, const Config *config, GError **error)
{
    int64_t raw_days = MAX(0, config_integer(config, "site", "raw_sample_days"));
    bool has_rolled = false;
    for (const SampleKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds);) {
        Period due;
        if (!find_due_days(store, kind, raw_days, &due, error)) {
            return false;
        }
        if (due.start >= due.end) {
            kind++;
        } else if (store_begin(store, error)
                   && store_finish(store, roll_up_days(store, kind, due, error), error)) {
            has_rolled = true;
        } else {
            return false;
        }
    }
    return !has_rolled || shrink_if_mostly_free(store, error);
}
