#include "analyze/sizing/history.h"

#define WEEK_DAYS 7

struct History {
    Store *store;
    const Config *config;
    SizedRuns *runs;
    Selection filters;
    bool keeps;
    char *method;       /* all that a tally depends on beside the runs */
    GHashTable *weeks;  /* Period -> PackedTallies */
    GHashTable *unkept; /* Period -> its basis, for the weeks that history_keep will write */
    Statement *newest_end;
    Statement *basis;
    Statement *kept_basis;
};

static gboolean periods_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Period)) == 0;
}

static Period *period_copy(Period period)
{
    Period *copy = g_new(Period, 1);
    *copy = period;
    return copy;
}

History *history_new(Store *store, const Config *config, SizedRuns *runs, const Selection *filters,
                     GError **error)
{
    g_autofree char *settings = sized_runs_settings(config);
    History *history = g_new(History, 1);
    *history = (History){
        .store = store,
        .config = config,
        .runs = runs,
        .keeps = store_is_writable(store) && filters->user == NULL
                 && sqlite3_get_autocommit(store_connection(store)),
        .method = g_strdup_printf("%d.%d.%x", TALLY_VERSION, MEASURE_VERSION, g_str_hash(settings)),
        .weeks = g_hash_table_new_full(g_int64_hash, periods_equal, g_free,
                                       (GDestroyNotify)g_hash_table_unref),
        .unkept = g_hash_table_new_full(g_int64_hash, periods_equal, g_free, g_free),
    };
    if (!history->keeps) {
        history->filters = (Selection){.cluster = filters->cluster, .user = filters->user};
    }
    if ((history->newest_end = statement_new(store, "sizing/newest_end", error)) == NULL
        || (history->basis = statement_new(store, "sizing/basis", error)) == NULL
        || (history->kept_basis = statement_new(store, "sizing/kept_basis", error)) == NULL) {
        g_clear_pointer(&history, history_free);
    }
    return history;
}

void history_free(History *history)
{
    g_free(history->method);
    g_hash_table_unref(history->weeks);
    g_hash_table_unref(history->unkept);
    sqlite3_finalize(history->newest_end);
    sqlite3_finalize(history->basis);
    sqlite3_finalize(history->kept_basis);
    g_free(history);
}

bool history_keeps(const History *history)
{
    return history->keeps;
}

Period history_week(const Config *config, int64_t time, int weeks)
{
    GTimeZone *zone = config_zone(config);
    time = CLAMP(time, 0, LATEST_TIME);
    int days = weeks * WEEK_DAYS - (zone_format(zone, time, "%u").text[0] - '1');
    return (Period){MAX(zone_day_start(zone, time, days), 0),
                    zone_day_start(zone, time, days + WEEK_DAYS)};
}

static void bind_span(const History *history, Statement *statement, Period span)
{
    Selection selection = history->filters;
    selection.period = span;
    selection_bind(&selection, statement);
}

bool history_newest_end(History *history, Period span, int64_t *end_time, GError **error)
{
    bind_span(history, history->newest_end, span);
    Step step = statement_step(history->newest_end, error);
    *end_time = step == STEP_ROW ? row_integer(history->newest_end, "end_time") : UNKNOWN;
    sqlite3_reset(history->newest_end);
    return step != STEP_FAILED;
}

char *history_basis(History *history, Period span, GError **error)
{
    bind_span(history, history->basis, span);
    statement_bind_text(history->basis, ":method", text_of(history->method));
    if (statement_step(history->basis, error) == STEP_FAILED) {
        return NULL;
    }
    char *basis = g_strdup(row_string(history->basis, "basis"));
    sqlite3_reset(history->basis);
    return basis;
}

static bool has_kept(History *history, Period week, const char *basis, bool *is_kept,
                     GError **error)
{
    bind_span(history, history->kept_basis, week);
    Step step = statement_step(history->kept_basis, error);
    *is_kept = step == STEP_ROW && strcmp(basis, row_string(history->kept_basis, "basis")) == 0;
    sqlite3_reset(history->kept_basis);
    return step != STEP_FAILED;
}

bool history_is_kept(History *history, Period week, bool *is_kept, GError **error)
{
    g_autofree char *basis = history_basis(history, week, error);
    return basis != NULL && has_kept(history, week, basis, is_kept, error);
}

static PackedTallies *read_kept(History *history, Period week, GError **error)
{
    g_autoptr(Statement) row = statement_new(history->store, "sizing/kept_tallies", error);
    if (row == NULL) {
        return NULL;
    }
    bind_span(history, row, week);
    g_autoptr(GHashTable) tallies = packed_tallies_new();
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        Text packed = row_text(row, "tallies");
        g_byte_array_append(
            packed_tallies_open(tallies, row_string(row, "cluster"), row_string(row, "user")),
            (const guint8 *)packed.data, (guint)packed.length);
    }
    return step == STEP_DONE ? g_steal_pointer(&tallies) : NULL;
}

static bool write_users(Statement *keep, GHashTable *users, GError **error)
{
    bool written = true;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, users);
    for (gpointer user, value; written && g_hash_table_iter_next(&iterator, &user, &value);) {
        const GByteArray *packed = value;
        statement_bind_text(keep, ":user", text_of(user));
        sqlite3_bind_blob64(keep, sqlite3_bind_parameter_index(keep, ":tallies"), packed->data,
                            packed->len, SQLITE_STATIC);
        written = statement_run(keep, error);
    }
    return written;
}

static bool write_week(Store *store, Period week, const char *basis, PackedTallies *tallies,
                       GError **error)
{
    g_autoptr(Statement) mark = statement_new(store, "sizing/keep_week", error);
    g_autoptr(Statement) keep =
        mark != NULL ? statement_new(store, "sizing/keep_tallies", error) : NULL;
    if (keep == NULL) {
        return false;
    }
    statement_bind_integer(mark, ":week_start", week.start);
    statement_bind_text(mark, ":basis", text_of(basis));
    statement_bind_integer(keep, ":week_start", week.start);
    bool written = store_run_with(store, "sizing/forget_tallies", ":week_start", week.start, error)
                   && statement_run(mark, error);
    GHashTableIter clusters;
    g_hash_table_iter_init(&clusters, tallies);
    for (gpointer name, users; written && g_hash_table_iter_next(&clusters, &name, &users);) {
        statement_bind_text(keep, ":cluster", text_of(name));
        written = write_users(keep, users, error);
    }
    return written;
}

typedef struct {
    const History *history;
    Selection selection;
    PackedTallies *parts[2];
} SpanCount;

static bool count_part(Store *store, WorkPart part, void *state, GError **error)
{
    SpanCount *count = state;
    const History *history = count->history;
    g_autoptr(SizedRuns) own =
        store != history->store ? sized_runs_new(store, history->config, error) : NULL;
    SizedRuns *runs = store != history->store ? own : history->runs;
    count->parts[part.index] =
        runs != NULL ? packed_tallies_count(runs, &count->selection, part, error) : NULL;
    return count->parts[part.index] != NULL;
}

static PackedTallies *count_span(History *history, Period span, GError **error)
{
    SpanCount count = {history, history->filters, {NULL, NULL}};
    count.selection.period = span;
    bool counted = store_read_in_halves(history->store, count_part, &count, error);
    g_autoptr(GHashTable) first = count.parts[0];
    g_autoptr(GHashTable) second = count.parts[1];
    if (counted && second != NULL) {
        packed_tallies_add(first, second);
    }
    return counted ? g_steal_pointer(&first) : NULL;
}

static PackedTallies *load_whole_week(History *history, Period week, GError **error)
{
    /* Read before the runs: a load in between then makes what is kept stale, not wrong. */
    g_autofree char *basis = history_basis(history, week, error);
    bool is_kept = false;
    if (basis == NULL || !has_kept(history, week, basis, &is_kept, error)) {
        return NULL;
    }
    if (is_kept) {
        return read_kept(history, week, error);
    }
    PackedTallies *tallies = count_span(history, week, error);
    if (tallies != NULL && history->keeps) {
        g_hash_table_insert(history->unkept, period_copy(week), g_steal_pointer(&basis));
    }
    return tallies;
}

bool history_has_unkept(const History *history)
{
    return g_hash_table_size(history->unkept) > 0;
}

bool history_keep(History *history, GError **error)
{
    bool written = true;
    GHashTableIter weeks;
    g_hash_table_iter_init(&weeks, history->unkept);
    for (gpointer week, basis; written && g_hash_table_iter_next(&weeks, &week, &basis);) {
        written = write_week(history->store, *(const Period *)week, basis,
                             g_hash_table_lookup(history->weeks, week), error);
    }
    g_hash_table_remove_all(history->unkept);
    return written;
}

PackedTallies *history_tallies(History *history, Period span, GError **error)
{
    PackedTallies *tallies = g_hash_table_lookup(history->weeks, &span);
    if (tallies != NULL) {
        return tallies;
    }
    bool is_whole = span.start >= 0 && history_week(history->config, span.start, 0).end == span.end;
    tallies = is_whole ? load_whole_week(history, span, error) : count_span(history, span, error);
    if (tallies != NULL) {
        g_hash_table_insert(history->weeks, period_copy(span), tallies);
    }
    return tallies;
}

static gboolean ends_by(gpointer span, gpointer tallies G_GNUC_UNUSED, gpointer time)
{
    return ((const Period *)span)->end <= *(const int64_t *)time;
}

void history_forget_before(History *history, int64_t time)
{
    g_hash_table_foreach_remove(history->weeks, ends_by, &time);
}

static void week_clear(gpointer data)
{
    g_clear_pointer(&((HistoryWeek *)data)->tallies, g_hash_table_unref);
}

GArray *history_list(History *history, Period period, GError **error)
{
    g_autoptr(GArray) weeks = g_array_new(FALSE, FALSE, sizeof(HistoryWeek));
    g_array_set_clear_func(weeks, week_clear);
    const Config *config = history->config;
    int64_t moment = CLAMP(period.end, 1, LATEST_TIME);
    Period left = {MIN(history_week(config, period.start, 0).start,
                       history_week(config, moment - 1, 1 - HISTORY_WEEKS).start),
                   moment};
    for (int64_t end_time = 0; history_newest_end(history, left, &end_time, error);) {
        if (!is_known(end_time)) {
            return g_steal_pointer(&weeks);
        }
        HistoryWeek week = {history_week(config, end_time, 0), end_time >= period.start, NULL};
        int64_t later_end = UNKNOWN;
        if (week.span.end > moment
            && !history_newest_end(history, (Period){moment, week.span.end}, &later_end, error)) {
            return NULL;
        }
        week.span.end = is_known(later_end) ? moment : week.span.end;
        g_array_append_val(weeks, week);
        left.end = MIN(week.span.start, end_time);
    }
    return NULL;
}

GArray *history_read(History *history, Period period, GError **error)
{
    g_autoptr(GArray) weeks = history_list(history, period, error);
    if (weeks != NULL && period_is_all(period)) {
        g_array_prepend_vals(weeks, &(HistoryWeek){SPAN_UNDATED, true, NULL}, 1);
    }
    for (guint i = 0; weeks != NULL && i < weeks->len; i++) {
        HistoryWeek *week = &g_array_index(weeks, HistoryWeek, i);
        PackedTallies *tallies = history_tallies(history, week->span, error);
        if (tallies == NULL) {
            return NULL;
        }
        week->tallies = g_hash_table_ref(tallies);
    }
    return g_steal_pointer(&weeks);
}
