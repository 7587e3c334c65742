#include "analyze/signals/lustre_load.h"

/* Clients write their caches back for a while after a job has ended. */
#define WRITE_BACK_S MINUTE_S

/* Lustre drops an entry that has been idle this long, unless the site has changed that. */
#define EXPIRY_S (10 * MINUTE_S)

/* How far outside a period the samples are read that begin and end its intervals. */
#define LUSTRE_REACH_S (2 * DAY_S)

/* The runs of one user that share a number: a requeued job, or the tasks of an array. */
typedef struct NumberedJob {
    int64_t number;
    const Stay *stay;
    Period span;
    double node_seconds;
    struct NumberedJob *namesake; /* another user's or cluster's, with the same number */
} NumberedJob;

/* An entry of one target, as it was last seen. */
typedef struct {
    int64_t active_time;
    int64_t start_time;
    int64_t last_listed;
    int64_t counters[NFS_COUNTERS];
} LustreEntry;

typedef struct {
    GStringChunk *texts;
    Attribution *attribution;
    GHashTable *jobs;    /* number -> NumberedJob */
    GHashTable *entries; /* "TARGET ID" -> LustreEntry */
    Statement *listed_between;
    int64_t hour; /* of the samples at hand */
} LustrePass;

int64_t lustre_job_number(Text id)
{
    size_t start = 0;
    while (start < id.length
           && (g_ascii_isupper(id.data[start]) || id.data[start] == '_' || id.data[start] == '=')) {
        start++;
    }
    size_t end = start;
    while (end < id.length && g_ascii_isdigit(id.data[end])) {
        end++;
    }
    int64_t number;
    bool is_job = (start == 0 || text_contains(text_head(id, start), "JOB"))
                  && (end == id.length || g_ascii_ispunct(id.data[end]))
                  && text_to_integer(text_after(text_head(id, end), start), &number);
    return is_job ? number : UNKNOWN;
}

static void numbered_jobs_free(gpointer data)
{
    for (NumberedJob *job = data, *next; job != NULL; job = next) {
        next = job->namesake;
        g_free(job);
    }
}

static void add_stay(GHashTable *jobs, const Stay *stay)
{
    NumberedJob *first = g_hash_table_lookup(jobs, &stay->number);
    NumberedJob *job = first;
    while (job != NULL && (job->stay->user != stay->user || job->stay->cluster != stay->cluster)) {
        job = job->namesake;
    }
    if (job == NULL) {
        job = g_new(NumberedJob, 1);
        *job = (NumberedJob){stay->number, stay, {stay->start_time, stay->end_time}, 0, NULL};
        if (first == NULL) {
            g_hash_table_insert(jobs, &job->number, job);
        } else {
            job->namesake = first->namesake;
            first->namesake = job;
        }
    }
    job->span.start = MIN(job->span.start, stay->start_time);
    job->span.end = MAX(job->span.end, stay->end_time);
    job->node_seconds += (double)stay->nodes * (double)(stay->end_time - stay->start_time);
}

/* NULL unless exactly one job of that number ran during `span`. Anyone can forge an id. */
static const NumberedJob *find_job(const LustrePass *pass, Text id, Period span,
                                   const char *cluster)
{
    int64_t number = lustre_job_number(id);
    const NumberedJob *found = NULL;
    for (const NumberedJob *job = g_hash_table_lookup(pass->jobs, &number); job != NULL;
         job = job->namesake) {
        if (job->span.start <= span.end && span.start < job->span.end + WRITE_BACK_S
            && (cluster == NULL || cluster == job->stay->cluster)) {
            if (found != NULL) {
                return NULL;
            }
            found = job;
        }
    }
    return found != NULL && found->stay->user != NULL ? found : NULL;
}

/* An entry that expired and came back may have counted past its old figures. Old servers give no
 * start time, so only a listing in between, which lacked the entry, shows that. */
static bool find_whether_expired(const LustrePass *pass, const LustreEntry *last, Statement *row,
                                 bool *has_expired, GError **error)
{
    Statement *listings = pass->listed_between;
    statement_bind_integer(listings, ":target", row_integer(row, "target"));
    statement_bind_integer(listings, ":after", last->last_listed);
    statement_bind_integer(listings, ":before", row_integer(row, "first_listed"));
    Step step = statement_step(listings, error);
    *has_expired = step == STEP_ROW;
    sqlite3_reset(listings);
    return step != STEP_FAILED;
}

static bool find_whether_continues(const LustrePass *pass, const LustreEntry *last,
                                   const LustreEntry *next, Statement *row, bool *continues,
                                   GError **error)
{
    *continues = last != NULL && last->start_time == next->start_time;
    for (int i = 0; *continues && i < NFS_COUNTERS; i++) {
        *continues = last->counters[i] <= next->counters[i];
    }
    if (!*continues || is_known(next->start_time) || row_integer(row, "follows")
        || next->active_time - last->active_time < EXPIRY_S) {
        return true;
    }
    bool has_expired = false;
    bool is_answered = find_whether_expired(pass, last, row, &has_expired, error);
    *continues = !has_expired;
    return is_answered;
}

static void book(const LustrePass *pass, NfsInterval *interval, Statement *row)
{
    const char *cluster = interned_column(pass->texts, row, "cluster");
    Period span = {known_or(interval->start_time, interval->end_time), interval->end_time};
    const NumberedJob *job = find_job(pass, row_text(row, "job"), span, cluster);
    if (job == NULL) {
        attribution_add_job(pass->attribution, interval, NULL, 0, cluster);
        return;
    }
    interval->end_time =
        CLAMP(interval->end_time, job->span.start + 1, MAX(job->span.end, job->span.start + 1));
    interval->start_time = MIN(MAX(interval->start_time, job->span.start), interval->end_time - 1);
    double mean_nodes = job->node_seconds / (double)MAX(1, job->span.end - job->span.start);
    attribution_add_job(pass->attribution, interval, job->stay, MAX(1, mean_nodes), cluster);
}

static bool take_sample(LustrePass *pass, Statement *row, GError **error)
{
    LustreEntry next = {
        row_integer(row, "active_time"),
        row_integer(row, "start_time"),
        row_integer(row, "last_listed"),
        {row_integer(row, "ops"), row_integer(row, "meta_ops"), row_integer(row, "read_bytes"),
         row_integer(row, "write_bytes")},
    };
    const char *key = row_string(row, "entry");
    LustreEntry *last = g_hash_table_lookup(pass->entries, key);
    bool continues = false;
    if (!find_whether_continues(pass, last, &next, row, &continues, error)) {
        return false;
    }
    const char *filesystem = interned_column(pass->texts, row, "filesystem");
    int64_t since = last != NULL ? MAX(last->active_time, next.start_time) : next.start_time;
    NfsInterval interval = {MIN(since, next.active_time - 1), next.active_time,
                            .server = filesystem, .path = filesystem};
    for (int i = 0; i < NFS_COUNTERS; i++) {
        interval.counters[i] =
            next.counters[i] - (last != NULL && continues ? last->counters[i] : 0);
    }
    book(pass, &interval, row);
    if (last == NULL) {
        last = g_new(LustreEntry, 1);
        g_hash_table_insert(pass->entries, g_strdup(key), last);
    }
    *last = next;
    return true;
}

static gboolean is_long_gone(gpointer key G_GNUC_UNUSED, gpointer entry, gpointer now)
{
    return ((const LustreEntry *)entry)->last_listed < *(const int64_t *)now - LUSTRE_REACH_S;
}

/* A spell is an hour of a job, so that a short storm is not lost in a long job. */
static bool turn_to_hour(LustrePass *pass, int64_t time, GError **error)
{
    if (time / HOUR_S == pass->hour) {
        return true;
    }
    if (time / DAY_S != pass->hour * HOUR_S / DAY_S) {
        g_hash_table_foreach_remove(pass->entries, is_long_gone, &time);
    }
    pass->hour = time / HOUR_S;
    return attribution_close_spells(pass->attribution, NULL, error);
}

bool lustre_load_fill(Store *store, Period period, const Occupancy *occupancy, GStringChunk *texts,
                      Attribution *attribution, GError **error)
{
    g_autoptr(Statement) rows = statement_new(store, "signals/lustre_samples", error);
    g_autoptr(Statement) listed_between =
        rows != NULL ? statement_new(store, "signals/lustre_listed_between", error) : NULL;
    if (listed_between == NULL) {
        return false;
    }
    Period reach = period_widened(period, LUSTRE_REACH_S);
    statement_bind_integer(rows, ":from", reach.start);
    statement_bind_integer(rows, ":until", reach.end);
    g_autoptr(GHashTable) jobs =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, numbered_jobs_free);
    g_autoptr(GHashTable) entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    LustrePass pass = {texts, attribution, jobs, entries, listed_between, 0};
    Step step = statement_step(rows, error);
    const GArray *stays = occupancy_stays(occupancy);
    for (guint i = 0; step == STEP_ROW && i < stays->len; i++) {
        add_stay(jobs, &g_array_index(stays, Stay, i));
    }
    for (; step == STEP_ROW; step = statement_step(rows, error)) {
        if (!turn_to_hour(&pass, row_integer(rows, "active_time"), error)
            || !take_sample(&pass, rows, error)) {
            return false;
        }
    }
    return step == STEP_DONE && attribution_close_spells(attribution, NULL, error);
}
