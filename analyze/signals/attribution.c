#include "analyze/signals/attribution.h"

#include <math.h>

/* A node that stood empty for longer than this, and for most of an interval, leaves too much room
 * for other causes. */
#define LONGEST_VACANCY_S (15 * MINUTE_S)

/* No threshold can make a finding of a smaller spell, and a busy month has a million of them. */
#define SMALLEST_SPELL_OPS 1000
#define SMALLEST_SPELL_BYTES (64 * MIB)

/* A spell is compared with the empty node up to this long before it, and just after it. The few
 * seconds between two jobs are too short to give a rate. */
#define VACANCY_REACH_S HOUR_S
#define SHORTEST_VACANCY_S MINUTE_S

static const char snapshots[] = "nfs";
static const char job_stats[] = "lustre";

static const char sole[] = "sole";
static const char shared[] = "shared";
static const char unattributed[] = "unattributed";

/* Whose load it is, and where. Its texts are interned, so memcmp can compare two of them. */
typedef struct {
    const char *cluster;
    const char *user;
    const char *server;
    const char *path;
    const char *class;
    const char *source;
    const Stay *oldest; /* of a spell */
} LoadAccount;

typedef struct {
    double meta_ops_per_s;
    double bytes_per_s;
} LoadRates;

typedef struct {
    LoadAccount account;
    double counters[NFS_COUNTERS]; /* whole numbers, in a type that cannot overflow */
    Track *track;                  /* of a total that is on the timeline */

    /* Of a spell. */
    Period span;
    int64_t seconds;
    double nodes;
    bool mixes_workloads;
    LoadRates background; /* the most that the empty node sent around it */
} LoadBalance;

/* What last happened on one mount of the host at hand. */
typedef struct {
    int64_t vacant_until;
    LoadRates vacant_rates;
    LoadBalance *spell; /* if one came after that vacancy */
} RecentMount;

struct Attribution {
    Period period;
    Timeline *timeline;
    const char *timeline_cluster;
    GHashTable *totals; /* sets of LoadBalance */
    GHashTable *spells;
    GHashTable *recent; /* interned path -> RecentMount */
    Statement *add_total;
    Statement *add_spell;
};

static guint hash_account(gconstpointer key)
{
    const LoadAccount *account = key;
    return g_direct_hash(account->user) * 31 + g_direct_hash(account->path) * 7
           + g_direct_hash(account->oldest);
}

static gboolean is_same_account(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(LoadAccount)) == 0;
}

Attribution *attribution_new(Store *store, Period period, Timeline *timeline, const char *cluster,
                             GError **error)
{
    g_autoptr(Attribution) attribution = g_new0(Attribution, 1);
    attribution->period = period;
    attribution->timeline = timeline;
    attribution->timeline_cluster = cluster;
    attribution->totals = g_hash_table_new_full(hash_account, is_same_account, g_free, NULL);
    attribution->spells = g_hash_table_new_full(hash_account, is_same_account, g_free, NULL);
    attribution->recent = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    attribution->add_total = statement_new(store, "signals/add_total", error);
    if (attribution->add_total != NULL) {
        attribution->add_spell = statement_new(store, "signals/add_spell", error);
    }
    return attribution->add_spell != NULL ? g_steal_pointer(&attribution) : NULL;
}

void attribution_free(Attribution *attribution)
{
    g_hash_table_unref(attribution->totals);
    g_hash_table_unref(attribution->spells);
    g_hash_table_unref(attribution->recent);
    sqlite3_finalize(attribution->add_total);
    sqlite3_finalize(attribution->add_spell);
    g_free(attribution);
}

/* The part of an interval's load that lies in the period: between two fractions of it. */
typedef struct {
    const NfsInterval *interval;
    Period span;
    double from;
    double to;
} Portion;

/* Its span is empty if the load, which happened during `span`, is all outside the period. */
static Portion portion_in(Period period, const NfsInterval *interval, Period span)
{
    Period inside = {MAX(span.start, period.start), MIN(span.end, period.end)};
    double length_s = (double)(span.end - span.start);
    return (Portion){interval, inside, (double)(inside.start - span.start) / length_s,
                     (double)(inside.end - span.start) / length_s};
}

/* Rounding the two ends, and not the part, makes the parts add up to the whole. */
static double part_of(const Portion *portion, NfsCounter counter)
{
    double whole = (double)portion->interval->counters[counter];
    return portion->from == 0 && portion->to == 1
               ? whole
               : rint(whole * portion->to) - rint(whole * portion->from);
}

static LoadBalance *book(GHashTable *balances, const LoadAccount *account, const Portion *portion,
                         double parts[NFS_COUNTERS])
{
    LoadBalance *balance = g_hash_table_lookup(balances, account);
    if (balance == NULL) {
        balance = g_new0(LoadBalance, 1);
        balance->account = *account;
        balance->span = portion->span;
        g_hash_table_add(balances, balance);
    }
    for (NfsCounter counter = 0; counter < NFS_COUNTERS; counter++) {
        parts[counter] = part_of(portion, counter);
        balance->counters[counter] += parts[counter];
    }
    return balance;
}

static void book_total(Attribution *attribution, const LoadAccount *account, const Portion *portion)
{
    double parts[NFS_COUNTERS];
    LoadBalance *total = book(attribution->totals, account, portion, parts);
    const char *cluster = attribution->timeline_cluster;
    if (attribution->timeline == NULL || !is_known(portion->interval->start_time)
        || (cluster != NULL && account->cluster != NULL && account->cluster != cluster)) {
        return;
    }
    if (total->track == NULL) {
        total->track = timeline_track(attribution->timeline, account->server, account->user,
                                      account->class == shared);
    }
    track_add(
        total->track, portion->span,
        (const double[]){parts[NFS_META_OPS], parts[NFS_READ_BYTES] + parts[NFS_WRITE_BYTES]});
}

/* Books it as the load of the stay's user, and returns the spell. */
static LoadBalance *book_sole(Attribution *attribution, LoadAccount account, const Stay *stay,
                              const Portion *portion)
{
    account.cluster = stay->cluster;
    account.user = stay->user;
    book_total(attribution, &account, portion);
    account.oldest = stay;
    double parts[NFS_COUNTERS];
    LoadBalance *spell = book(attribution->spells, &account, portion, parts);
    spell->span.start = MIN(spell->span.start, portion->span.start);
    spell->span.end = MAX(spell->span.end, portion->span.end);
    return spell;
}

static int64_t overlap_s(const NfsInterval *interval, int64_t start_time, int64_t end_time)
{
    return MIN(interval->end_time, end_time) - MAX(interval->start_time, start_time);
}

static const char *classify(const NfsInterval *interval, const GPtrArray *stays)
{
    int64_t length_s = interval->end_time - interval->start_time;
    if (stays->len == 0 || length_s > LONGEST_INTERVAL_S) {
        return unattributed;
    }
    const Stay *oldest = stays->pdata[0];
    bool is_shared = false;
    int64_t vacant_s = length_s;
    int64_t occupied_until = interval->start_time;
    for (guint i = 0; i < stays->len; i++) {
        const Stay *stay = stays->pdata[i];
        is_shared = is_shared || stay->user != oldest->user;
        vacant_s -=
            MAX(0, overlap_s(interval, MAX(occupied_until, stay->start_time), stay->end_time));
        occupied_until = MAX(occupied_until, stay->end_time);
    }
    if (vacant_s > MAX(LONGEST_VACANCY_S, length_s / 2) || (!is_shared && oldest->user == NULL)) {
        return unattributed;
    }
    return is_shared ? shared : sole;
}

static double core_seconds(const NfsInterval *interval, const Stay *stay)
{
    return (double)MAX(1, overlap_s(interval, stay->start_time, stay->end_time))
           * (double)stay->cores;
}

static void book_shared(Attribution *attribution, LoadAccount account, const GPtrArray *stays,
                        Portion whole)
{
    double left = 0;
    for (guint i = 0; i < stays->len; i++) {
        left += core_seconds(whole.interval, stays->pdata[i]);
    }
    double per_core_second = (whole.to - whole.from) / left;
    Portion share = whole;
    for (guint i = 0; i < stays->len; i++) {
        const Stay *stay = stays->pdata[i];
        left -= core_seconds(whole.interval, stay);
        share.to = whole.to - left * per_core_second;
        account.cluster = stay->cluster;
        account.user = stay->user;
        book_total(attribution, &account, &share);
        share.from = share.to;
    }
}

static RecentMount *recent_on(Attribution *attribution, const char *path)
{
    RecentMount *recent = g_hash_table_lookup(attribution->recent, path);
    if (recent == NULL) {
        recent = g_new0(RecentMount, 1);
        g_hash_table_insert(attribution->recent, (gpointer)path, recent);
    }
    return recent;
}

static void raise_background(LoadBalance *spell, LoadRates rates)
{
    spell->background.meta_ops_per_s = MAX(spell->background.meta_ops_per_s, rates.meta_ops_per_s);
    spell->background.bytes_per_s = MAX(spell->background.bytes_per_s, rates.bytes_per_s);
}

static void note_vacancy(RecentMount *recent, const NfsInterval *interval)
{
    const int64_t *counters = interval->counters;
    double seconds = (double)MAX(SHORTEST_VACANCY_S, interval->end_time - interval->start_time);
    LoadRates rates = {(double)counters[NFS_META_OPS] / seconds,
                       (double)(counters[NFS_READ_BYTES] + counters[NFS_WRITE_BYTES]) / seconds};
    if (recent->spell != NULL) {
        raise_background(recent->spell, rates);
    }
    *recent = (RecentMount){interval->end_time, rates, NULL};
}

static void note_spell(RecentMount *recent, const NfsInterval *interval, LoadBalance *spell)
{
    if (interval->start_time - recent->vacant_until <= VACANCY_REACH_S) {
        raise_background(spell, recent->vacant_rates);
    }
    recent->spell = spell;
}

/* Load that is put down to jobs happened while they ran, which matters at the ends of a period. */
static Period occupied_span(const NfsInterval *interval, const GPtrArray *stays)
{
    Period span = {interval->end_time - 1, interval->start_time + 1};
    for (guint i = 0; i < stays->len; i++) {
        const Stay *stay = stays->pdata[i];
        span.start = MIN(span.start, MAX(stay->start_time, interval->start_time));
        span.end = MAX(span.end, MIN(stay->end_time, interval->end_time));
    }
    span.end = MAX(span.end, span.start + 1);
    return span;
}

void attribution_add(Attribution *attribution, const NfsInterval *interval, const GPtrArray *stays,
                     const char *cluster)
{
    if (stays->len == 0) {
        note_vacancy(recent_on(attribution, interval->path), interval);
    }
    LoadAccount account = {
        cluster,   NULL, interval->server, interval->path, classify(interval, stays),
        snapshots, NULL};
    Portion portion = portion_in(attribution->period, interval,
                                 account.class != unattributed
                                     ? occupied_span(interval, stays)
                                     : (Period){interval->start_time, interval->end_time});
    if (portion.span.start >= portion.span.end) {
        return;
    }
    if (account.class == unattributed) {
        book_total(attribution, &account, &portion);
    } else if (account.class == shared) {
        book_shared(attribution, account, stays, portion);
    } else {
        const Stay *oldest = stays->pdata[0];
        LoadBalance *spell = book_sole(attribution, account, oldest, &portion);
        spell->seconds += portion.span.end - portion.span.start;
        spell->nodes = 1;
        note_spell(recent_on(attribution, interval->path), interval, spell);
        for (guint i = 1; i < stays->len; i++) {
            spell->mixes_workloads |= ((Stay *)stays->pdata[i])->workload != oldest->workload;
        }
    }
}

void attribution_add_job(Attribution *attribution, const NfsInterval *interval, const Stay *stay,
                         double nodes, const char *cluster)
{
    LoadAccount account = {
        cluster,   NULL, interval->server, interval->path, stay != NULL ? sole : unattributed,
        job_stats, NULL};
    Period span = {known_or(interval->start_time, interval->end_time - 1), interval->end_time};
    Portion portion = portion_in(attribution->period, interval, span);
    if (portion.span.start >= portion.span.end) {
        return;
    }
    if (stay == NULL) {
        book_total(attribution, &account, &portion);
        return;
    }
    /* The targets of a file system report the same time side by side. */
    LoadBalance *spell = book_sole(attribution, account, stay, &portion);
    spell->seconds = spell->span.end - spell->span.start;
    spell->nodes = nodes;
}

static bool write_balance(Statement *statement, const LoadBalance *balance, GError **error)
{
    statement_bind_text(statement, ":cluster", text_of(balance->account.cluster));
    statement_bind_text(statement, ":user", text_of(balance->account.user));
    statement_bind_text(statement, ":mount", text_of(balance->account.path));
    statement_bind_text(statement, ":source", text_of(balance->account.source));
    statement_bind_number(statement, ":ops", balance->counters[NFS_OPS]);
    statement_bind_number(statement, ":meta_ops", balance->counters[NFS_META_OPS]);
    statement_bind_number(statement, ":read_bytes", balance->counters[NFS_READ_BYTES]);
    statement_bind_number(statement, ":write_bytes", balance->counters[NFS_WRITE_BYTES]);
    return statement_run(statement, error);
}

static bool write_spell(Statement *add, const LoadBalance *spell, GError **error)
{
    const Stay *oldest = spell->account.oldest;
    statement_bind_integer(add, ":run", oldest->run);
    statement_bind_integer(add, ":workload", spell->mixes_workloads ? UNKNOWN : oldest->workload);
    statement_bind_integer(add, ":start_time", spell->span.start);
    statement_bind_integer(add, ":end_time", spell->span.end);
    statement_bind_integer(add, ":seconds", spell->seconds);
    statement_bind_number(add, ":nodes", spell->nodes);
    statement_bind_number(add, ":background_meta_ops_per_s", spell->background.meta_ops_per_s);
    statement_bind_number(add, ":background_bytes_per_s", spell->background.bytes_per_s);
    return write_balance(add, spell, error);
}

bool attribution_close_spells(Attribution *attribution, const char *host, GError **error)
{
    statement_bind_text(attribution->add_spell, ":host", text_of(host));
    GHashTableIter spells;
    g_hash_table_iter_init(&spells, attribution->spells);
    for (gpointer key = NULL; g_hash_table_iter_next(&spells, &key, NULL);) {
        const LoadBalance *spell = key;
        double bytes = spell->counters[NFS_READ_BYTES] + spell->counters[NFS_WRITE_BYTES];
        if ((spell->counters[NFS_META_OPS] >= SMALLEST_SPELL_OPS || bytes >= SMALLEST_SPELL_BYTES)
            && !write_spell(attribution->add_spell, spell, error)) {
            return false;
        }
    }
    g_hash_table_remove_all(attribution->spells);
    g_hash_table_remove_all(attribution->recent);
    return true;
}

bool attribution_close(Attribution *attribution, GError **error)
{
    GHashTableIter totals;
    g_hash_table_iter_init(&totals, attribution->totals);
    for (gpointer key = NULL; g_hash_table_iter_next(&totals, &key, NULL);) {
        const LoadBalance *total = key;
        statement_bind_text(attribution->add_total, ":class", text_of(total->account.class));
        if (!write_balance(attribution->add_total, total, error)) {
            return false;
        }
    }
    return true;
}
