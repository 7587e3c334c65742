#include "analyze/signals/timeline.h"

#include "analyze/signals/peaks.h"

#include <math.h>

/* Most users load a server for a few of a month's days, so a track's bins are made as needed. */
#define BINS_PER_BLOCK 32
#define BLOCK_LIMIT 25
#define BIN_LIMIT (BINS_PER_BLOCK * BLOCK_LIMIT)

#define LEADERS 5
#define NAMED_AT_A_PEAK 3

typedef struct {
    double amounts[BINS_PER_BLOCK][LOAD_MEASURES];
} BinBlock;

typedef struct {
    const Timeline *timeline;
    const char *name;
    GHashTable *tracks[2]; /* user -> Track; the second holds the estimates */
    bool is_sampled[BIN_LIMIT];
} TimelineServer;

struct Track {
    TimelineServer *server;
    BinBlock *blocks[BLOCK_LIMIT];
};

struct Timeline {
    Period span;
    int64_t bin_s;
    size_t bins;
    GHashTable *servers; /* name -> TimelineServer */
};

static void track_free(gpointer data)
{
    Track *track = data;
    for (size_t i = 0; i < BLOCK_LIMIT; i++) {
        g_free(track->blocks[i]);
    }
    g_free(track);
}

static void server_free(gpointer data)
{
    TimelineServer *server = data;
    g_hash_table_unref(server->tracks[0]);
    g_hash_table_unref(server->tracks[1]);
    g_free(server);
}

static int64_t bin_length_s(int64_t span_s)
{
    static const int64_t lengths_s[] = {5 * MINUTE_S, HOUR_S, 6 * HOUR_S};
    for (size_t i = 0; i < G_N_ELEMENTS(lengths_s); i++) {
        if (span_s / lengths_s[i] < BIN_LIMIT - 1) {
            return lengths_s[i];
        }
    }
    return (span_s / DAY_S / (BIN_LIMIT - 2) + 1) * DAY_S;
}

Timeline *timeline_new(Period period, Period sampled)
{
    Period span = {MAX(period.start, sampled.start), MIN(period.end, sampled.end)};
    span.end = MAX(span.end, span.start);
    int64_t bin_s = bin_length_s(span.end - span.start);
    span.start -= (span.start - period.start) % bin_s;
    size_t bins = (size_t)((span.end - span.start + bin_s - 1) / bin_s);
    span.end = MIN(period.end, span.start + (int64_t)bins * bin_s);
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){span, bin_s, bins, g_hash_table_new_full(NULL, NULL, NULL, server_free)};
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    g_hash_table_unref(timeline->servers);
    g_free(timeline);
}

Track *timeline_track(Timeline *timeline, const char *server, const char *user, bool is_estimate)
{
    TimelineServer *known = g_hash_table_lookup(timeline->servers, server);
    if (known == NULL) {
        known = g_new0(TimelineServer, 1);
        known->timeline = timeline;
        known->name = server;
        known->tracks[0] = g_hash_table_new_full(NULL, NULL, NULL, track_free);
        known->tracks[1] = g_hash_table_new_full(NULL, NULL, NULL, track_free);
        g_hash_table_insert(timeline->servers, (gpointer)server, known);
    }
    Track *track = g_hash_table_lookup(known->tracks[is_estimate], user);
    if (track == NULL) {
        track = g_new0(Track, 1);
        track->server = known;
        g_hash_table_insert(known->tracks[is_estimate], (gpointer)user, track);
    }
    return track;
}

static Period bin_span(const Timeline *timeline, size_t bin)
{
    int64_t start = timeline->span.start + (int64_t)bin * timeline->bin_s;
    return (Period){start, MIN(start + timeline->bin_s, timeline->span.end)};
}

void track_add(Track *track, Period span, const double amounts[LOAD_MEASURES])
{
    const Timeline *timeline = track->server->timeline;
    int64_t end = MIN(span.end, timeline->span.end);
    for (int64_t time = MAX(span.start, timeline->span.start); time < end;) {
        size_t bin = (size_t)((time - timeline->span.start) / timeline->bin_s);
        int64_t until = MIN(end, bin_span(timeline, bin).end);
        double part = (double)(until - time) / (double)(span.end - span.start);
        BinBlock **block = &track->blocks[bin / BINS_PER_BLOCK];
        if (*block == NULL) {
            *block = g_new0(BinBlock, 1);
        }
        for (int measure = 0; measure < LOAD_MEASURES; measure++) {
            (*block)->amounts[bin % BINS_PER_BLOCK][measure] += amounts[measure] * part;
        }
        track->server->is_sampled[bin] = true;
        time = until;
    }
}

/* One measure of one server, while it is written. */
typedef struct {
    const TimelineServer *server;
    LoadMeasure measure;
    Store *store;
    const Occupancy *occupancy;
    const char *cluster;
} LoadChart;

typedef struct {
    const char *user;
    double amount;
} UserAmount;

/* Over the bins from `first` up to `end`. */
static double track_amount(const Track *track, LoadMeasure measure, size_t first, size_t end)
{
    double sum = 0;
    for (size_t bin = first; track != NULL && bin < end; bin++) {
        const BinBlock *block = track->blocks[bin / BINS_PER_BLOCK];
        sum += block != NULL ? block->amounts[bin % BINS_PER_BLOCK][measure] : 0;
    }
    return sum;
}

static double part_of(const LoadChart *chart, const char *user, bool is_estimate, size_t bin)
{
    return track_amount(g_hash_table_lookup(chart->server->tracks[is_estimate], user),
                        chart->measure, bin, bin + 1);
}

static double amount_of(const LoadChart *chart, const char *user, size_t bin)
{
    return part_of(chart, user, false, bin) + part_of(chart, user, true, bin);
}

static int by_amount(gconstpointer left, gconstpointer right)
{
    const UserAmount *a = left;
    const UserAmount *b = right;
    return a->amount == b->amount ? strcmp(a->user, b->user) : a->amount > b->amount ? -1 : 1;
}

/* The users with any load in those bins, heaviest first. */
static GArray *rank_users(const LoadChart *chart, size_t first, size_t end)
{
    GArray *ranking = g_array_new(false, false, sizeof(UserAmount));
    GHashTable *const *tracks = chart->server->tracks;
    for (int is_estimate = 0; is_estimate < 2; is_estimate++) {
        GHashTableIter users;
        g_hash_table_iter_init(&users, tracks[is_estimate]);
        for (gpointer user; g_hash_table_iter_next(&users, &user, NULL);) {
            if (user == NULL || (is_estimate && g_hash_table_contains(tracks[0], user))) {
                continue;
            }
            UserAmount ranked = {user, 0};
            for (int i = 0; i < 2; i++) {
                ranked.amount +=
                    track_amount(g_hash_table_lookup(tracks[i], user), chart->measure, first, end);
            }
            if (ranked.amount > 0) {
                g_array_append_val(ranking, ranked);
            }
        }
    }
    g_array_sort(ranking, by_amount);
    return ranking;
}

static Statement *prepare(const LoadChart *chart, const char *name, GError **error)
{
    Statement *statement = statement_new(chart->store, name, error);
    if (statement != NULL) {
        statement_bind_text(statement, ":server", text_of(chart->server->name));
        statement_bind_text(statement, ":measure",
                            text_of(chart->measure == LOAD_BYTES ? "bytes" : "operations"));
    }
    return statement;
}

/* Binds the bin's times, and returns its length. */
static double bind_bin(const LoadChart *chart, Statement *statement, size_t bin)
{
    Period span = bin_span(chart->server->timeline, bin);
    statement_bind_integer(statement, ":start_time", span.start);
    statement_offer_integer(statement, ":end_time", span.end);
    return (double)(span.end - span.start);
}

static bool add_part(Statement *add, guint place, const char *kind, const char *user, double per_s,
                     GError **error)
{
    statement_bind_integer(add, ":place", place);
    statement_bind_text(add, ":kind", text_of(kind));
    statement_bind_text(add, ":user", text_of(user));
    statement_bind_number(add, ":per_s", per_s);
    return statement_run(add, error);
}

/* Leaves in `rates` the load of each bin, and NAN for one that was not sampled. */
static bool write_load(const LoadChart *chart, double *rates, GError **error)
{
    size_t bins = chart->server->timeline->bins;
    g_autoptr(GArray) ranking = rank_users(chart, 0, bins);
    g_autoptr(Statement) add = prepare(chart, "signals/add_server_load", error);
    bool added = add != NULL;
    for (size_t bin = 0; added && bin < bins; bin++) {
        rates[bin] = NAN;
        if (!chart->server->is_sampled[bin]) {
            continue;
        }
        double seconds = bind_bin(chart, add, bin);
        double nobody = amount_of(chart, NULL, bin) / seconds;
        double others = 0;
        rates[bin] = nobody;
        for (guint i = 0; added && i < ranking->len; i++) {
            const char *user = g_array_index(ranking, UserAmount, i).user;
            double per_s = amount_of(chart, user, bin) / seconds;
            rates[bin] += per_s;
            others += i >= LEADERS ? per_s : 0;
            added = i >= LEADERS || per_s == 0 || add_part(add, i + 1, "user", user, per_s, error);
        }
        added = added && (others == 0 || add_part(add, LEADERS + 1, "others", NULL, others, error))
                && add_part(add, LEADERS + 2, "unattributed", NULL, nobody, error);
    }
    return added;
}

/* The heaviest users in the bin, then those of the rest who had most jobs running. */
static GPtrArray *users_to_name(const LoadChart *chart, size_t bin, GHashTable *running)
{
    GPtrArray *users = g_ptr_array_new();
    g_autoptr(GArray) heaviest = rank_users(chart, bin, bin + 1);
    for (guint i = 0; i < MIN(heaviest->len, NAMED_AT_A_PEAK); i++) {
        g_ptr_array_add(users, (gpointer)g_array_index(heaviest, UserAmount, i).user);
    }
    g_autoptr(GArray) busiest = g_array_new(false, false, sizeof(UserAmount));
    GHashTableIter counts;
    g_hash_table_iter_init(&counts, running);
    for (gpointer user, jobs; g_hash_table_iter_next(&counts, &user, &jobs);) {
        if (!g_ptr_array_find(users, user, NULL)) {
            g_array_append_vals(busiest, &(UserAmount){user, GPOINTER_TO_UINT(jobs)}, 1);
        }
    }
    g_array_sort(busiest, by_amount);
    for (guint i = 0; i < MIN(busiest->len, NAMED_AT_A_PEAK); i++) {
        g_ptr_array_add(users, (gpointer)g_array_index(busiest, UserAmount, i).user);
    }
    return users;
}

static bool write_peak_users(const LoadChart *chart, size_t bin, double rate, GError **error)
{
    g_autoptr(GHashTable) running = occupancy_count_jobs(
        chart->occupancy, bin_span(chart->server->timeline, bin), chart->cluster);
    g_autoptr(GPtrArray) users = users_to_name(chart, bin, running);
    g_autoptr(Statement) add = prepare(chart, "signals/add_peak_user", error);
    bool added = add != NULL;
    for (guint i = 0; added && i < users->len; i++) {
        const char *user = users->pdata[i];
        double amount = amount_of(chart, user, bin);
        double whole = rate * bind_bin(chart, add, bin);
        bool is_measured = part_of(chart, user, false, bin) > amount / 2;
        statement_bind_integer(add, ":place", i + 1);
        statement_bind_text(add, ":user", text_of(user));
        statement_bind_number(add, ":share_pct", amount > 0 ? 100 * amount / whole : NAN);
        statement_bind_text(add, ":evidence", text_of(is_measured ? "measured" : "estimated"));
        statement_bind_integer(add, ":running_jobs",
                               GPOINTER_TO_UINT(g_hash_table_lookup(running, user)));
        added = statement_run(add, error);
    }
    return added;
}

static bool write_chart(const LoadChart *chart, GError **error)
{
    double rates[BIN_LIMIT];
    if (!write_load(chart, rates, error)) {
        return false;
    }
    Peaks peaks = peaks_find(rates, chart->server->timeline->bins);
    g_autoptr(Statement) add = prepare(chart, "signals/add_peak", error);
    bool added = add != NULL;
    for (size_t i = 0; added && i < peaks.count; i++) {
        size_t bin = peaks.bins[i];
        bind_bin(chart, add, bin);
        statement_bind_number(add, ":per_s", rates[bin]);
        statement_bind_number(add, ":usual_per_s", peaks.usual);
        added = statement_run(add, error) && write_peak_users(chart, bin, rates[bin], error);
    }
    return added;
}

bool timeline_write(const Timeline *timeline, Store *store, const Occupancy *occupancy,
                    const char *cluster, GError **error)
{
    GHashTableIter servers;
    g_hash_table_iter_init(&servers, timeline->servers);
    bool written = true;
    for (gpointer server; written && g_hash_table_iter_next(&servers, NULL, &server);) {
        written =
            write_chart(&(LoadChart){server, LOAD_OPERATIONS, store, occupancy, cluster}, error)
            && write_chart(&(LoadChart){server, LOAD_BYTES, store, occupancy, cluster}, error);
    }
    return written;
}
