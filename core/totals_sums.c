#include "core/totals_sums.h"

/* Parts the texts of a key: no UTF-8 holds this byte. */
#define KEY_SEPARATOR '\xff'

static const char *const figure_parameters[SUM_COUNT] = {
    [SUM_JOBS] = ":jobs",
    [SUM_FAILED_JOBS] = ":failed_jobs",
    [SUM_MEMORY_KILLS] = ":memory_kills",
    [SUM_CORE_JOBS] = ":core_jobs",
    [SUM_CORE_S] = ":core_s",
    [SUM_MEASURED_CORE_S] = ":measured_core_s",
    [SUM_CPU_MS] = ":cpu_ms",
    [SUM_GPU_JOBS] = ":gpu_jobs",
    [SUM_GPU_S] = ":gpu_s",
    [SUM_BILLING_JOBS] = ":billing_jobs",
    [SUM_BILLING_S] = ":billing_s",
    [SUM_MIB_S] = ":mib_s",
    [SUM_MEASURED_MIB_S] = ":measured_mib_s",
    [SUM_USED_MIB_S] = ":used_mib_s",
    [SUM_SHARED_MIB_S] = ":shared_mib_s",
};

static const struct {
    const char *parameter;
    size_t offset;
} key_parts[] = {
    {":cluster", offsetof(Job, cluster)},  {":user", offsetof(Job, user)},
    {":group_name", offsetof(Job, group)}, {":account", offsetof(Job, account)},
    {":queue", offsetof(Job, queue)},      {":gpu_type", offsetof(Job, gpu_type)},
};

typedef struct {
    double figures[SUM_COUNT];
    char key[];
} TotalsRow;

typedef struct {
    Period span;
    int64_t jobs;
    GHashTable *rows; /* key -> TotalsRow */
} TotalsDay;

struct TotalsSums {
    GTimeZone *zone;
    GPtrArray *days; /* of TotalsDay, by time */
    GString *key;
};

static void day_free(void *data)
{
    TotalsDay *day = data;
    g_hash_table_unref(day->rows);
    g_free(day);
}

TotalsSums *totals_sums_new(GTimeZone *zone)
{
    TotalsSums *sums = g_new(TotalsSums, 1);
    *sums = (TotalsSums){zone, g_ptr_array_new_with_free_func(day_free), g_string_new(NULL)};
    return sums;
}

void totals_sums_free(TotalsSums *sums)
{
    g_ptr_array_unref(sums->days);
    g_string_free(sums->key, true);
    g_free(sums);
}

void totals_sums_clear(TotalsSums *sums)
{
    g_ptr_array_set_size(sums->days, 0);
}

Period totals_day_of(GTimeZone *zone, int64_t time)
{
    /* Where clocks go back at midnight, an hour can lie outside the day whose date it has. */
    int shift = (time >= zone_day_start(zone, time, 1)) - (time < zone_day_start(zone, time, 0));
    return (Period){zone_day_start(zone, time, shift), zone_day_start(zone, time, shift + 1)};
}

static TotalsDay *find_day(TotalsSums *sums, int64_t time)
{
    guint low = 0;
    for (guint high = sums->days->len; low < high;) {
        guint middle = low + (high - low) / 2;
        TotalsDay *day = sums->days->pdata[middle];
        if (time >= day->span.end) {
            low = middle + 1;
        } else if (time < day->span.start) {
            high = middle;
        } else {
            return day;
        }
    }
    TotalsDay *day = g_new(TotalsDay, 1);
    *day = (TotalsDay){
        .span = is_known(time) ? totals_day_of(sums->zone, time) : (Period){UNKNOWN, UNKNOWN + 1},
        .rows = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
    };
    g_ptr_array_insert(sums->days, (int)low, day);
    return day;
}

static TotalsRow *find_row(TotalsDay *day, const Job *job, GString *key)
{
    size_t length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key_parts); i++) {
        length += G_STRUCT_MEMBER(Text, job, key_parts[i].offset).length + 1;
    }
    char *end = g_string_set_size(key, length)->str;
    for (size_t i = 0; i < G_N_ELEMENTS(key_parts); i++) {
        Text text = G_STRUCT_MEMBER(Text, job, key_parts[i].offset);
        end = text.length > 0 ? mempcpy(end, text.data, text.length) : end;
        *end++ = KEY_SEPARATOR;
    }
    TotalsRow *row = g_hash_table_lookup(day->rows, key->str);
    if (row == NULL) {
        row = g_malloc0(sizeof *row + length + 1);
        g_hash_table_insert(day->rows, memcpy(row->key, key->str, length), row);
    }
    return row;
}

void run_figures_of(const Job *job, RunFigures *amounts)
{
    double *figures = amounts->figures;
    RunFacts run = run_facts_of_job(job);
    Use cores = measure_cores(&run, &(RunSetting){0});
    Use memory = measure_memory(&run, &(RunSetting){0});
    double mib_s_per_byte = run.wall_s / MIB;
    double core_s = cores.granted * run.wall_s;
    bool has_cpu = core_s > 0 && cores.used >= 0;
    bool has_peak = memory.granted > 0 && memory.used > 0;
    double least_used = memory.used > memory.granted
                            ? measure_memory(&run, &(RunSetting){.kills_for_memory = true}).used
                            : memory.used;
    figures[SUM_JOBS] = 1;
    figures[SUM_FAILED_JOBS] = job->state == JOB_FAILED || memory.was_killed
                               || measure_time(&run, &(RunSetting){0}).was_killed;
    figures[SUM_MEMORY_KILLS] = memory.was_killed;
    figures[SUM_CORE_JOBS] = !isnan(core_s);
    figures[SUM_CORE_S] = core_s;
    figures[SUM_MEASURED_CORE_S] = has_cpu ? core_s : NAN;
    figures[SUM_CPU_MS] = has_cpu ? (double)job->cpu_ms : NAN;
    figures[SUM_GPU_S] = run.gpus * run.wall_s;
    figures[SUM_GPU_JOBS] = !isnan(figures[SUM_GPU_S]);
    figures[SUM_BILLING_S] = is_known(job->billing) ? (double)job->billing * run.wall_s : NAN;
    figures[SUM_BILLING_JOBS] = !isnan(figures[SUM_BILLING_S]);
    figures[SUM_MIB_S] = rint(memory.granted * mib_s_per_byte);
    figures[SUM_MEASURED_MIB_S] = has_peak ? figures[SUM_MIB_S] : NAN;
    figures[SUM_USED_MIB_S] = has_peak ? rint(memory.used * mib_s_per_byte) : NAN;
    figures[SUM_SHARED_MIB_S] = has_peak ? rint((memory.used - least_used) * mib_s_per_byte) : NAN;
    for (TotalsFigure figure = 0; figure < SUM_COUNT; figure++) {
        figures[figure] = isnan(figures[figure]) ? 0 : figures[figure];
    }
}

void totals_sums_add(TotalsSums *sums, const Job *job, const RunFigures *amounts, int sign)
{
    TotalsDay *day = find_day(sums, job->end_time >= 0 ? job->end_time : UNKNOWN);
    TotalsRow *row = find_row(day, job, sums->key);
    for (TotalsFigure figure = 0; figure < SUM_COUNT; figure++) {
        row->figures[figure] += sign * amounts->figures[figure];
    }
    day->jobs += sign;
}

bool totals_sums_peek(const TotalsSums *sums, Period *day, int64_t *jobs)
{
    if (sums->days->len > 0) {
        const TotalsDay *first = sums->days->pdata[0];
        *day = first->span;
        *jobs = first->jobs;
    }
    return sums->days->len > 0;
}

static bool store_day(const TotalsDay *day, Statement *add, GError **error)
{
    int figure_positions[SUM_COUNT];
    for (TotalsFigure figure = 0; figure < SUM_COUNT; figure++) {
        figure_positions[figure] = sqlite3_bind_parameter_index(add, figure_parameters[figure]);
    }
    int key_positions[G_N_ELEMENTS(key_parts)];
    for (size_t i = 0; i < G_N_ELEMENTS(key_parts); i++) {
        key_positions[i] = sqlite3_bind_parameter_index(add, key_parts[i].parameter);
    }
    statement_bind_integer(add, ":day_time", day->span.start);
    GHashTableIter rows;
    g_hash_table_iter_init(&rows, day->rows);
    for (void *value; g_hash_table_iter_next(&rows, NULL, &value);) {
        const TotalsRow *row = value;
        Text key = text_of(row->key);
        for (size_t i = 0; i < G_N_ELEMENTS(key_parts); i++) {
            Text part = text_cut(&key, KEY_SEPARATOR);
            sqlite3_bind_text(add, key_positions[i], part.data, (int)part.length, SQLITE_STATIC);
        }
        for (TotalsFigure figure = 0; figure < SUM_COUNT; figure++) {
            sqlite3_bind_double(add, figure_positions[figure], row->figures[figure]);
        }
        if (!statement_run(add, error)) {
            return false;
        }
    }
    return true;
}

bool totals_sums_pop(TotalsSums *sums, Statement *add, GError **error)
{
    bool stored = add == NULL || store_day(sums->days->pdata[0], add, error);
    g_ptr_array_remove_index(sums->days, 0);
    return stored;
}
