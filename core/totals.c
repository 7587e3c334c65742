#include "core/totals.h"

#include "core/statement_fill.h"

/* A column of "totals/runs", and the field of a Job that it fills. */
#define JOB_COLUMN(name)           \
    {                              \
#name, offsetof(Job, name) \
    }

typedef struct {
    const char *name;
    size_t offset;
} TotalsColumn;

static const TotalsColumn number_columns[] = {
    JOB_COLUMN(flags),    JOB_COLUMN(end_time),      JOB_COLUMN(cores_req),      JOB_COLUMN(cores),
    JOB_COLUMN(gpus),     JOB_COLUMN(billing),       JOB_COLUMN(wall_s),         JOB_COLUMN(cpu_ms),
    JOB_COLUMN(io_bytes), JOB_COLUMN(mem_req_bytes), JOB_COLUMN(mem_peak_bytes),
};

static const TotalsColumn text_columns[] = {
    JOB_COLUMN(cluster), JOB_COLUMN(user),  JOB_COLUMN(group),
    JOB_COLUMN(account), JOB_COLUMN(queue), JOB_COLUMN(gpu_type),
};

static Statement *prepare_add(Store *store, const char *table, GError **error)
{
    return statement_filled(store, "totals/add", error, "{table}", table, NULL);
}

/* Gives the first column of its row, if it has one, in `result`. */
static bool run_for_span(Store *store, const char *name, Period span, int64_t *result,
                         GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, name, error);
    if (statement == NULL) {
        return false;
    }
    statement_bind_integer(statement, ":start", span.start);
    statement_offer_integer(statement, ":end", span.end);
    statement_offer_integer(statement, ":version", TOTALS_VERSION);
    Step step = statement_step(statement, error);
    if (result != NULL) {
        *result = step == STEP_ROW ? statement_integer(statement, 0) : UNKNOWN;
    }
    return step != STEP_FAILED;
}

static bool forget_days(Store *store, Period span, GError **error)
{
    return run_for_span(store, "totals/forget_rows", span, NULL, error)
           && run_for_span(store, "totals/forget_days", span, NULL, error);
}

/* Adds up the runs that ended in `span`, or those with no end if it starts at UNKNOWN. */
static bool add_up_runs(Store *store, GTimeZone *zone, Period span, const char *node,
                        Statement *add, GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "totals/runs", error);
    if (row == NULL) {
        return false;
    }
    statement_bind_integer(row, ":start", span.start);
    statement_bind_integer(row, ":end", span.end);
    statement_bind_text(row, ":node", text_of(node));
    int numbers[G_N_ELEMENTS(number_columns)];
    int texts[G_N_ELEMENTS(text_columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        numbers[i] = statement_column(row, number_columns[i].name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        texts[i] = statement_column(row, text_columns[i].name);
    }
    int scheduler = statement_column(row, "scheduler");
    int state = statement_column(row, "state");
    int peak_basis = statement_column(row, "peak_basis");

    g_autoptr(TotalsSums) sums = totals_sums_new(zone);
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        Job job = job_blank(scheduler_by_name(statement_string(row, scheduler)));
        job.state = (JobState)statement_integer(row, state);
        job.peak_basis = (PeakBasis)statement_integer(row, peak_basis);
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
            G_STRUCT_MEMBER(int64_t, &job, number_columns[i].offset) =
                statement_integer(row, numbers[i]);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            G_STRUCT_MEMBER(Text, &job, text_columns[i].offset) = statement_text(row, texts[i]);
        }
        RunFigures amounts;
        run_figures_of(&job, &amounts);
        totals_sums_add(sums, &job, &amounts, 1);
    }
    bool stored = step == STEP_DONE;
    for (int64_t jobs; stored && totals_sums_peek(sums, &span, &jobs);) {
        stored = totals_sums_pop(sums, add, error);
    }
    return stored;
}

/* A day that is not kept can begin from its changes only if they are all that it has. */
static bool apply_day(Store *store, TotalsSums *changes, Period day, int64_t added_jobs,
                      Statement *add, GError **error)
{
    int64_t is_kept = 0;
    int64_t jobs = 0;
    if (!run_for_span(store, "totals/is_kept", day, &is_kept, error)
        || (!is_kept
            && !(forget_days(store, day, error)
                 && run_for_span(store, "totals/count_runs", day, &jobs, error)))) {
        return false;
    }
    if (!is_kept && jobs != added_jobs) {
        return totals_sums_pop(changes, NULL, error);
    }
    return totals_sums_pop(changes, add, error)
           && run_for_span(store, "totals/keep_day", day, NULL, error)
           && run_for_span(store, "totals/drop_empty_rows", day, NULL, error);
}

bool totals_apply(Store *store, TotalsSums *changes, GError **error)
{
    g_autoptr(Statement) add = NULL;
    Period day;
    for (int64_t jobs; totals_sums_peek(changes, &day, &jobs);) {
        if ((add == NULL && (add = prepare_add(store, "day_totals", error)) == NULL)
            || !(is_known(day.start) ? apply_day(store, changes, day, jobs, add, error)
                                     : totals_sums_pop(changes, NULL, error))) {
            return false;
        }
    }
    return true;
}

/* Moves `day` on to the next one on which a run ended. It starts at UNKNOWN if there is none. */
static bool next_day(Store *store, GTimeZone *zone, Period *day, int64_t *is_kept, GError **error)
{
    int64_t time;
    if (!run_for_span(store, "totals/first_end", (Period){day->end, INT64_MAX}, &time, error)) {
        return false;
    }
    *day = is_known(time) ? totals_day_of(zone, time) : (Period){UNKNOWN, UNKNOWN};
    return run_for_span(store, "totals/is_kept", *day, is_kept, error);
}

bool totals_complete(Store *store, GTimeZone *zone, GError **error)
{
    g_autoptr(Statement) add = prepare_add(store, "day_totals", error);
    Period day = {0, 0};
    for (int64_t is_kept; add != NULL && next_day(store, zone, &day, &is_kept, error);) {
        if (!is_known(day.start)) {
            return true;
        }
        if (!is_kept
            && !(forget_days(store, day, error) && add_up_runs(store, zone, day, NULL, add, error)
                 && run_for_span(store, "totals/keep_day", day, NULL, error))) {
            break;
        }
    }
    return false;
}

static bool gather_days(Store *store, GTimeZone *zone, const Selection *selection, Statement *add,
                        GError **error)
{
    Period period = selection->period;
    Period day = {0, MAX(period.start, 0)};
    for (int64_t is_kept; next_day(store, zone, &day, &is_kept, error);) {
        if (!is_known(day.start) || day.start >= period.end) {
            return true;
        }
        Period part = {MAX(day.start, period.start), MIN(day.end, period.end)};
        bool is_whole = part.start == day.start && part.end == day.end && selection->node == NULL;
        if (!(is_kept && is_whole ? run_for_span(store, "totals/use_day", day, NULL, error)
                                  : add_up_runs(store, zone, part, selection->node, add, error))) {
            break;
        }
    }
    return false;
}

static bool gather(Store *store, GTimeZone *zone, const Selection *selection, GError **error)
{
    g_autoptr(Statement) add = NULL;
    g_autoptr(Statement) fill = NULL;
    if (!store_run(store, "totals/create", error)
        || (add = prepare_add(store, "counted_totals", error)) == NULL
        || !gather_days(store, zone, selection, add, error)
        || (period_is_all(selection->period)
            && !add_up_runs(store, zone, (Period){UNKNOWN, UNKNOWN}, selection->node, add, error))
        || (fill = statement_new(store, "totals/select", error)) == NULL) {
        return false;
    }
    selection_bind(selection, fill);
    return statement_run(fill, error);
}

bool totals_publish(Store *store, const Config *config, const Selection *selection, GError **error)
{
    /* One transaction, so that a load cannot come between two days. */
    if (!store_run(store, "totals/begin", error)) {
        return false;
    }
    bool gathered = gather(store, config_zone(config), selection, error);
    return store_run(store, "totals/end", gathered ? error : NULL) && gathered;
}
