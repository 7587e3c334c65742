#include "analyze/capacity/fullness.h"

#include "analyze/summary/series.h"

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
} Edge;

typedef struct {
    char *cluster;
    char *queue; /* NULL for the whole cluster */
    Edge held[MOST_STEPS + 1];
    Edge waiting[MOST_STEPS + 1];
    Series waits[JOB_SIZES];
    bool is_known[RESOURCES]; /* some run's record told the amount */
    Period active;            /* from the first start to the last end */
} QueueLedger;

struct Fullness {
    Period period;
    int64_t step_s;
    GHashTable *ledgers; /* "cluster\nqueue" -> QueueLedger */
    GHashTable *lists;   /* likewise -> GPtrArray of them */
};

static void ledger_free(void *data)
{
    QueueLedger *ledger = data;
    for (size_t i = 0; i < JOB_SIZES; i++) {
        series_clear(&ledger->waits[i]);
    }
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

Fullness *fullness_new(Period period)
{
    Fullness *fullness = g_new(Fullness, 1);
    *fullness = (Fullness){
        period, step_for(period),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, ledger_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    return fullness;
}

void fullness_free(Fullness *fullness)
{
    g_hash_table_unref(fullness->lists);
    g_hash_table_unref(fullness->ledgers);
    g_free(fullness);
}

static QueueLedger *find_ledger(Fullness *fullness, const char *cluster, Text queue)
{
    g_autofree char *key = g_strdup_printf("%s\n%.*s", cluster, TEXT_ARGS(queue));
    QueueLedger *ledger = g_hash_table_lookup(fullness->ledgers, key);
    if (ledger == NULL) {
        ledger = g_new0(QueueLedger, 1);
        ledger->cluster = g_strdup(cluster);
        ledger->queue = queue.length > 0 ? text_copy(queue) : NULL;
        ledger->active = (Period){INT64_MAX, 0};
        g_hash_table_insert(fullness->ledgers, g_steal_pointer(&key), ledger);
    }
    return ledger;
}

const GPtrArray *fullness_ledgers(Fullness *fullness, const char *cluster, const char *queue)
{
    g_autofree char *key = g_strconcat(cluster, "\n", queue, NULL);
    GPtrArray *list = g_hash_table_lookup(fullness->lists, key);
    if (list == NULL) {
        list = g_ptr_array_new();
        g_ptr_array_add(list, find_ledger(fullness, cluster, text_of(NULL)));
        for (Text names = text_of(queue); names.length > 0;) {
            QueueLedger *ledger = find_ledger(fullness, cluster, text_cut(&names, ','));
            if (!g_ptr_array_find(list, ledger, NULL)) {
                g_ptr_array_add(list, ledger);
            }
        }
        g_hash_table_insert(fullness->lists, g_steal_pointer(&key), list);
    }
    return list;
}

static void add_edge(const Fullness *fullness, Edge *edges, int64_t time, double sign,
                     const double *amounts)
{
    int64_t offset_s = time - fullness->period.start;
    Edge *edge = &edges[offset_s / fullness->step_s];
    for (int resource = 0; resource < RESOURCES; resource++) {
        edge->rise[resource] += sign * amounts[resource];
        edge->seconds[resource] -= sign * amounts[resource] * (double)(offset_s % fullness->step_s);
    }
}

static void add_span(const Fullness *fullness, Edge *edges, Period span, const double *amounts)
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

void fullness_add(const Fullness *fullness, const GPtrArray *ledgers, const Demand *demand)
{
    const double amounts[RESOURCES] = {or_zero(demand->cores), or_zero(demand->gpus),
                                       or_zero(demand->mem_bytes) / GIB};
    int64_t start_time = demand->start_time;
    bool waited_here = start_time >= fullness->period.start && start_time < fullness->period.end
                       && is_known(demand->ready_time) && amounts[CORES] > 0;
    for (guint i = 0; i < ledgers->len; i++) {
        QueueLedger *ledger = ledgers->pdata[i];
        add_span(fullness, ledger->held, (Period){start_time, demand->end_time}, amounts);
        add_span(fullness, ledger->waiting,
                 (Period){demand->ready_time, known_or(start_time, demand->end_time)}, amounts);
        if (waited_here) {
            series_add(&ledger->waits[size_of(amounts)],
                       (double)MAX(start_time - demand->ready_time, 0));
        }
        ledger->is_known[CORES] |= !isnan(demand->cores);
        ledger->is_known[GPUS] |= !isnan(demand->gpus);
        ledger->is_known[GIBS] |= !isnan(demand->mem_bytes);
        ledger->active.start = MIN(ledger->active.start, known_or(start_time, INT64_MAX));
        ledger->active.end = MAX(ledger->active.end, demand->end_time);
    }
}

/* Moves `level` on to this step, and gives the step's hours. */
static double step_hours(const Edge *edge, int resource, int64_t length_s, double *level)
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

static bool write_waits(QueueLedger *ledger, Statement *add, GError **error)
{
    for (size_t size = 0; size < JOB_SIZES; size++) {
        Series *waits = &ledger->waits[size];
        series_sort(waits);
        statement_bind_text(add, ":size", text_of(job_sizes[size].label));
        statement_bind_integer(add, ":size_order", (int64_t)size);
        statement_bind_integer(add, ":jobs", (int64_t)waits->count);
        statement_bind_number(add, ":wait_p50_s", series_quantile(waits, 0.5));
        statement_bind_number(add, ":wait_p90_s", series_quantile(waits, 0.9));
        if (waits->count > 0 && !statement_run(add, error)) {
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

static bool write_ledger(const Fullness *fullness, QueueLedger *ledger, Store *store,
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

bool fullness_write(Fullness *fullness, Store *store, GError **error)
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
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, fullness->ledgers);
    for (gpointer ledger; g_hash_table_iter_next(&iterator, NULL, &ledger);) {
        if (!write_ledger(fullness, ledger, store, error)) {
            return false;
        }
    }
    return store_run(store, "fullness/add_up", error);
}
