#include "analyze/capacity/fullness.h"

#include <math.h>

#define MOST_STEPS 200

enum {
    CORES,
    GPUS,
    GIBS,
    RESOURCES
};

static const char *const resource_names[RESOURCES] = {"cpu", "gpu", "memory"};

static const struct {
    const char *label;
    double most_cores;
    double most_gpus;
} job_sizes[] = {
    {"1 core", 1, 0},         {"2-8 cores", 8, 0},       {"9-32 cores", 32, 0},
    {"33-128 cores", 128, 0}, {"129-512 cores", 512, 0}, {"over 512 cores", INFINITY, 0},
    {"1 GPU", INFINITY, 1},   {"2-4 GPUs", INFINITY, 4}, {"over 4 GPUs", INFINITY, INFINITY},
};
#define JOB_SIZES G_N_ELEMENTS(job_sizes)

/* A span of any length costs two entries: in the step where it starts, the level rises and the
 * part of the step before it is taken off; where it ends, the reverse. */
typedef struct {
    double rise[RESOURCES];
    double seconds[RESOURCES];
} LevelEdge;

/* Waits are counted in classes 3% wide, and exactly up to a minute, so that none need be kept. */
#define WAIT_BITS 6
#define WAIT_CLASSES ((32 - WAIT_BITS + 2) << (WAIT_BITS - 1))

typedef struct {
    uint32_t jobs;
    uint32_t longest_s;
} WaitClass;

struct QueueLedger {
    char *cluster;
    char *queue;
    LevelEdge held[MOST_STEPS + 1];
    LevelEdge waiting[MOST_STEPS + 1];
    WaitClass waits[JOB_SIZES][WAIT_CLASSES];
    bool is_known[RESOURCES]; /* some run's record told the amount */
    Period active;            /* from the first start to the last end */
};

struct Fullness {
    Period period;
    int64_t step_s;
    GHashTable *ledgers; /* "cluster\nqueue" -> QueueLedger, with the queue as records give it */
};

static void ledger_free(void *data)
{
    QueueLedger *ledger = data;
    g_free(ledger->cluster);
    g_free(ledger->queue);
    g_free(ledger);
}

static int64_t step_for(Period period)
{
    static const int64_t round_steps_s[] = {MINUTE_S, 10 * MINUTE_S, HOUR_S, 6 * HOUR_S, DAY_S};
    int64_t least_s = (period.end - period.start - 1) / MOST_STEPS + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(round_steps_s); i++) {
        if (round_steps_s[i] >= least_s) {
            return round_steps_s[i];
        }
    }
    return ((least_s - 1) / (7 * DAY_S) + 1) * 7 * DAY_S;
}

static GHashTable *ledgers_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, ledger_free);
}

Fullness *fullness_new(Period period)
{
    Fullness *fullness = g_new(Fullness, 1);
    *fullness = (Fullness){period, step_for(period), ledgers_new()};
    return fullness;
}

void fullness_free(Fullness *fullness)
{
    g_hash_table_unref(fullness->ledgers);
    g_free(fullness);
}

static QueueLedger *find_ledger(GHashTable *ledgers, const char *cluster, Text queue)
{
    g_autofree char *key = g_strdup_printf("%s\n%.*s", cluster, TEXT_ARGS(queue));
    QueueLedger *ledger = g_hash_table_lookup(ledgers, key);
    if (ledger == NULL) {
        ledger = g_new0(QueueLedger, 1);
        ledger->cluster = g_strdup(cluster);
        ledger->queue = queue.length > 0 ? text_copy(queue) : NULL;
        ledger->active = (Period){INT64_MAX, 0};
        g_hash_table_insert(ledgers, g_steal_pointer(&key), ledger);
    }
    return ledger;
}

QueueLedger *fullness_ledger(Fullness *fullness, const char *cluster, const char *queue)
{
    return find_ledger(fullness->ledgers, cluster, text_of(queue));
}

static void add_edge(const Fullness *fullness, LevelEdge *edges, int64_t time, double sign,
                     const double *amounts)
{
    int64_t offset_s = time - fullness->period.start;
    LevelEdge *edge = &edges[offset_s / fullness->step_s];
    for (int resource = 0; resource < RESOURCES; resource++) {
        edge->rise[resource] += sign * amounts[resource];
        edge->seconds[resource] -= sign * amounts[resource] * (double)(offset_s % fullness->step_s);
    }
}

static void add_span(const Fullness *fullness, LevelEdge *edges, Period span, const double *amounts)
{
    int64_t start = MAX(span.start, fullness->period.start);
    int64_t end = MIN(span.end, fullness->period.end);
    if (is_known(span.start) && start < end) {
        add_edge(fullness, edges, start, 1, amounts);
        add_edge(fullness, edges, end, -1, amounts);
    }
}

static size_t size_of(const double *amounts)
{
    size_t size = 0;
    while (amounts[CORES] > job_sizes[size].most_cores
           || amounts[GPUS] > job_sizes[size].most_gpus) {
        size++;
    }
    return size;
}

static double or_zero(double amount)
{
    return amount > 0 ? amount : 0;
}

static void add_wait(WaitClass *classes, int64_t wait_s)
{
    uint32_t seconds = (uint32_t)CLAMP(wait_s, 0, UINT32_MAX);
    guint dropped_bits = MAX(g_bit_storage(seconds), WAIT_BITS) - WAIT_BITS;
    WaitClass *class = &classes[(dropped_bits << (WAIT_BITS - 1)) + (seconds >> dropped_bits)];
    class->jobs++;
    class->longest_s = MAX(class->longest_s, seconds);
}

void fullness_add(const Fullness *fullness, QueueLedger *ledger, const Demand *demand)
{
    const double amounts[RESOURCES] = {or_zero(demand->cores), or_zero(demand->gpus),
                                       or_zero(demand->mem_bytes) / GIB};
    int64_t start_time = demand->start_time;
    add_span(fullness, ledger->held, (Period){start_time, demand->end_time}, amounts);
    add_span(fullness, ledger->waiting,
             (Period){demand->ready_time, known_or(start_time, demand->end_time)}, amounts);
    if (start_time >= fullness->period.start && start_time < fullness->period.end
        && is_known(demand->ready_time) && amounts[CORES] > 0) {
        add_wait(ledger->waits[size_of(amounts)], start_time - demand->ready_time);
    }
    ledger->is_known[CORES] |= !isnan(demand->cores);
    ledger->is_known[GPUS] |= !isnan(demand->gpus);
    ledger->is_known[GIBS] |= !isnan(demand->mem_bytes);
    ledger->active.start = MIN(ledger->active.start, known_or(start_time, INT64_MAX));
    ledger->active.end = MAX(ledger->active.end, demand->end_time);
}

static void add_ledger(QueueLedger *sum, const QueueLedger *part)
{
    for (int resource = 0; resource < RESOURCES; resource++) {
        for (size_t step = 0; step <= MOST_STEPS; step++) {
            sum->held[step].rise[resource] += part->held[step].rise[resource];
            sum->held[step].seconds[resource] += part->held[step].seconds[resource];
            sum->waiting[step].rise[resource] += part->waiting[step].rise[resource];
            sum->waiting[step].seconds[resource] += part->waiting[step].seconds[resource];
        }
        sum->is_known[resource] |= part->is_known[resource];
    }
    for (size_t size = 0; size < JOB_SIZES; size++) {
        for (size_t i = 0; i < WAIT_CLASSES; i++) {
            WaitClass *class = &sum->waits[size][i];
            class->jobs += part->waits[size][i].jobs;
            class->longest_s = MAX(class->longest_s, part->waits[size][i].longest_s);
        }
    }
    sum->active.start = MIN(sum->active.start, part->active.start);
    sum->active.end = MAX(sum->active.end, part->active.end);
}

/* A ledger for each cluster, with no queue, and one for each queue. A job that waits in "a,b"
 * counts in both. */
static GHashTable *add_up(const Fullness *fullness)
{
    GHashTable *sums = ledgers_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, fullness->ledgers);
    for (gpointer value; g_hash_table_iter_next(&iterator, NULL, &value);) {
        const QueueLedger *part = value;
        add_ledger(find_ledger(sums, part->cluster, text_of(NULL)), part);
        for (Text names = text_of(part->queue); names.length > 0;) {
            Text name = text_cut(&names, ',');
            if (name.length > 0) {
                add_ledger(find_ledger(sums, part->cluster, name), part);
            }
        }
    }
    return sums;
}

/* Moves `level` on to this step, and gives the step's hours. */
static double step_hours(const LevelEdge *edge, int resource, int64_t length_s, double *level)
{
    *level += edge->rise[resource];
    return or_zero(*level * (double)length_s + edge->seconds[resource]) / HOUR_S;
}

static bool write_steps(const Fullness *fullness, const QueueLedger *ledger, int resource,
                        Statement *add, GError **error)
{
    double held = 0;
    double waiting = 0;
    statement_bind_text(add, ":resource", text_of(resource_names[resource]));
    statement_bind_integer(add, ":is_known", ledger->is_known[resource]);
    int64_t start = fullness->period.start;
    for (size_t step = 0; start < fullness->period.end; step++, start += fullness->step_s) {
        int64_t length_s = MIN(fullness->step_s, fullness->period.end - start);
        statement_bind_integer(add, ":start_time", start);
        statement_bind_number(add, ":allocated_hours",
                              step_hours(&ledger->held[step], resource, length_s, &held));
        statement_bind_number(add, ":waiting_hours",
                              step_hours(&ledger->waiting[step], resource, length_s, &waiting));
        if (!statement_run(add, error)) {
            return false;
        }
    }
    return true;
}

/* The longest wait of the class in which the job of that rank, from 1, lies. */
static int64_t wait_of_rank(const WaitClass *classes, double rank)
{
    for (; rank > classes->jobs; classes++) {
        rank -= classes->jobs;
    }
    return classes->longest_s;
}

static bool write_waits(const QueueLedger *ledger, Statement *add, GError **error)
{
    for (size_t size = 0; size < JOB_SIZES; size++) {
        const WaitClass *classes = ledger->waits[size];
        double jobs = 0;
        for (size_t i = 0; i < WAIT_CLASSES; i++) {
            jobs += classes[i].jobs;
        }
        statement_bind_text(add, ":size", text_of(job_sizes[size].label));
        statement_bind_integer(add, ":size_order", (int64_t)size);
        statement_bind_number(add, ":jobs", jobs);
        statement_bind_integer(add, ":wait_p50_s", wait_of_rank(classes, ceil(0.5 * jobs)));
        statement_bind_integer(add, ":wait_p90_s", wait_of_rank(classes, ceil(0.9 * jobs)));
        if (jobs > 0 && !statement_run(add, error)) {
            return false;
        }
    }
    return true;
}

static Statement *statement_about(const QueueLedger *ledger, Store *store, const char *name,
                                  GError **error)
{
    Statement *statement = statement_new(store, name, error);
    if (statement != NULL) {
        statement_bind_text(statement, ":cluster", text_of(ledger->cluster));
        statement_bind_text(statement, ":queue", text_of(ledger->queue));
    }
    return statement;
}

static bool write_ledger(const Fullness *fullness, const QueueLedger *ledger, Store *store,
                         GError **error)
{
    g_autoptr(Statement) step = statement_about(ledger, store, "fullness/add_step", error);
    bool written = step != NULL;
    for (int resource = 0; written && resource < RESOURCES; resource++) {
        written = write_steps(fullness, ledger, resource, step, error);
    }
    g_autoptr(Statement) waits =
        written ? statement_about(ledger, store, "fullness/add_waits", error) : NULL;
    g_autoptr(Statement) active = waits != NULL && write_waits(ledger, waits, error)
                                      ? statement_about(ledger, store, "fullness/add_active", error)
                                      : NULL;
    if (active == NULL) {
        return false;
    }
    statement_bind_integer(active, ":start_time", ledger->active.start);
    statement_bind_integer(active, ":end_time", ledger->active.end);
    return statement_run(active, error);
}

bool fullness_write(const Fullness *fullness, Store *store, GError **error)
{
    g_autoptr(Statement) steps = statement_new(store, "fullness/cut_period", error);
    if (steps == NULL) {
        return false;
    }
    statement_bind_integer(steps, ":start_time", fullness->period.start);
    statement_bind_integer(steps, ":end_time", fullness->period.end);
    statement_bind_integer(steps, ":step_s", fullness->step_s);
    if (!statement_run(steps, error)) {
        return false;
    }
    g_autoptr(GHashTable) sums = add_up(fullness);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sums);
    for (gpointer ledger; g_hash_table_iter_next(&iterator, NULL, &ledger);) {
        if (!write_ledger(fullness, ledger, store, error)) {
            return false;
        }
    }
    return store_run(store, "fullness/add_up", error);
}
