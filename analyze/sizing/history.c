#include "analyze/sizing/history.h"

/* No calendar reaches further. */
#define LATEST_TIME INT64_C(250000000000)

typedef struct {
    Period span;
    bool is_recent;
    GHashTable *owners; /* as from scan_span; NULL if the store has them */
} Month;

struct History {
    Store *store;
    const Config *config;
    Selection filters;
    GArray *months; /* the latest first */
    Statement *newest_end;
    Statement *basis;
    Statement *tallies;
    Tally tally;
};

static void month_clear(gpointer data)
{
    g_clear_pointer(&((Month *)data)->owners, g_hash_table_unref);
}

static GArray *months_new(void)
{
    GArray *months = g_array_new(FALSE, FALSE, sizeof(Month));
    g_array_set_clear_func(months, month_clear);
    return months;
}

History *history_new(Store *store, const Config *config, const Selection *filters, GError **error)
{
    History *history = g_new0(History, 1);
    history->store = store;
    history->config = config;
    history->filters = (Selection){.cluster = filters->cluster, .user = filters->user};
    history->months = months_new();
    if ((history->newest_end = statement_new(store, "sizing/newest_end", error)) == NULL
        || (history->basis = statement_new(store, "sizing/basis", error)) == NULL
        || (history->tallies = statement_new(store, "sizing/tallies", error)) == NULL) {
        g_clear_pointer(&history, history_free);
    }
    return history;
}

void history_free(History *history)
{
    g_array_unref(history->months);
    sqlite3_finalize(history->newest_end);
    sqlite3_finalize(history->basis);
    sqlite3_finalize(history->tallies);
    g_free(history);
}

static void bind_span(Statement *statement, Period span)
{
    selection_bind(&(Selection){.period = span}, statement);
}

/* UNKNOWN if no run ended in `span`. */
static bool find_newest_end(History *history, Period span, int64_t *end_time, GError **error)
{
    bind_span(history->newest_end, span);
    Step step = statement_step(history->newest_end, error);
    *end_time = step == STEP_ROW ? statement_integer(history->newest_end, 0) : UNKNOWN;
    sqlite3_reset(history->newest_end);
    return step != STEP_FAILED;
}

/* All that a tally depends on beside the runs. */
static char *describe_method(const Config *config)
{
    GString *method = g_string_new(NULL);
    g_string_printf(method, "%d %" G_GINT64_FORMAT, TALLY_VERSION,
                    config_integer(config, "site", "sizing_sampled_s"));
    g_auto(GStrv) clusters = config_sections(config, "cluster");
    for (char **section = clusters; *section != NULL; section++) {
        const char *written = config_written(config, *section, "sizing_sampled_s");
        if (written != NULL) {
            g_string_append_printf(method, " [%s] %s", *section, written);
        }
    }
    return g_string_free(method, FALSE);
}

/* A text that changes whenever the month's tallies would. Free with g_free. */
static char *read_basis(History *history, Period span, bool *is_kept, GError **error)
{
    g_autofree char *method = describe_method(history->config);
    bind_span(history->basis, span);
    statement_bind_text(history->basis, ":method", text_of(method));
    if (statement_step(history->basis, error) == STEP_FAILED) {
        return NULL;
    }
    char *basis = g_strdup(statement_string(history->basis, 0));
    *is_kept = g_strcmp0(basis, statement_string(history->basis, 1)) == 0;
    sqlite3_reset(history->basis);
    return basis;
}

static Period month_around(const History *history, int64_t time)
{
    GTimeZone *zone = config_zone(history->config);
    return (Period){zone_month_start(zone, time, 0), zone_month_start(zone, time, 1)};
}

bool history_has_month(History *history, int64_t time, bool *is_kept, GError **error)
{
    g_autofree char *basis = read_basis(history, month_around(history, time), is_kept, error);
    return basis != NULL;
}

static bool write_month(Store *store, const Month *month, const char *basis, GError **error)
{
    static const char *const steps[] = {"sizing/forget_tallies", "sizing/keep_month"};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(Statement) statement = statement_new(store, steps[i], error);
        if (statement == NULL) {
            return false;
        }
        bind_span(statement, month->span);
        statement_offer_text(statement, ":basis", text_of(basis));
        if (!statement_run(statement, error)) {
            return false;
        }
    }
    g_autoptr(Statement) keep = statement_new(store, "sizing/keep_tallies", error);
    bool written = keep != NULL;
    GHashTableIter owners;
    g_hash_table_iter_init(&owners, month->owners);
    for (gpointer owner, value; written && g_hash_table_iter_next(&owners, &owner, &value);) {
        const GByteArray *packed = value;
        bind_span(keep, month->span);
        statement_offer_text(keep, ":owner", text_of(owner));
        sqlite3_bind_blob64(keep, sqlite3_bind_parameter_index(keep, ":tallies"), packed->data,
                            packed->len, SQLITE_STATIC);
        written = statement_run(keep, error);
    }
    return written;
}

static bool scan_month(History *history, Month *month, const Selection *filters, GError **error)
{
    month->owners = scan_span(history->store, history->config, filters, month->span, error);
    return month->owners != NULL;
}

static bool load_whole_month(History *history, Month *month, GError **error)
{
    /* Read before the runs: a load in between then makes what is kept stale, not wrong. */
    bool is_kept = false;
    g_autofree char *basis = read_basis(history, month->span, &is_kept, error);
    if (basis == NULL || is_kept) {
        return is_kept;
    }
    Store *store = history->store;
    if (!store_is_writable(store) || history->filters.user != NULL) {
        return scan_month(history, month, &history->filters, error);
    }
    return scan_month(history, month, &(Selection){0}, error) && store_begin(store, error)
           && store_finish(store, write_month(store, month, basis, error), error);
}

static bool take_from_last_cover(History *history, Month *month)
{
    for (guint i = 0; i < history->months->len; i++) {
        const Month *known = &g_array_index(history->months, Month, i);
        if (known->span.start == month->span.start && known->span.end == month->span.end) {
            month->owners = known->owners != NULL ? g_hash_table_ref(known->owners) : NULL;
            return true;
        }
    }
    return false;
}

static bool load_month(History *history, Month *month, int64_t moment, GError **error)
{
    int64_t later_end = UNKNOWN;
    if (!find_newest_end(history, (Period){moment, month->span.end}, &later_end, error)) {
        return false;
    }
    if (is_known(later_end)) {
        month->span.end = moment;
        return scan_month(history, month, &history->filters, error);
    }
    return take_from_last_cover(history, month) || load_whole_month(history, month, error);
}

static bool add_dated_months(History *history, Period period, GArray *months, GError **error)
{
    GTimeZone *zone = config_zone(history->config);
    int64_t moment = CLAMP(period.end, 1, LATEST_TIME);
    Period left = {MIN(zone_month_start(zone, MIN(period.start, moment), 0),
                       zone_month_start(zone, moment - 1, 1 - HISTORY_MONTHS)),
                   moment};
    left.start = MAX(left.start, 0);
    for (int64_t end_time = 0; find_newest_end(history, left, &end_time, error);) {
        if (!is_known(end_time)) {
            return true;
        }
        Period span = month_around(history, end_time);
        Month month = {span, end_time >= period.start, NULL};
        bool loaded = load_month(history, &month, moment, error);
        g_array_append_val(months, month);
        if (!loaded) {
            return false;
        }
        left.end = MIN(span.start, end_time);
    }
    return false;
}

bool history_cover(History *history, Period period, GError **error)
{
    GArray *months = months_new();
    bool covered = true;
    if (period_is_all(period)) {
        Month undated = {SPAN_UNDATED, true, NULL};
        covered = scan_month(history, &undated, &history->filters, error);
        g_array_append_val(months, undated);
    }
    covered = covered && add_dated_months(history, period, months, error);
    g_array_unref(history->months);
    history->months = months;
    return covered;
}

static bool visit_packed(History *history, Text packed, guint index, TallyVisit visit, void *state,
                         GError **error)
{
    while (packed.length > 0) {
        if (!tally_unpack(&packed, &history->tally)) {
            return failure(error, "the stored sizing history is damaged: empty the table "
                                  "sizing_months, and it is made again");
        }
        visit(state, &history->tally, index,
              g_array_index(history->months, Month, index).is_recent);
    }
    return true;
}

bool history_visit(History *history, const char *owner, TallyVisit visit, void *state,
                   GError **error)
{
    bool visited = true;
    for (guint i = 0; visited && i < history->months->len; i++) {
        const Month *month = &g_array_index(history->months, Month, i);
        Text packed = text_of(NULL);
        if (month->owners != NULL) {
            const GByteArray *bytes = g_hash_table_lookup(month->owners, owner);
            packed = bytes != NULL ? (Text){(const char *)bytes->data, bytes->len} : packed;
        } else {
            bind_span(history->tallies, month->span);
            statement_offer_text(history->tallies, ":owner", text_of(owner));
            Step step = statement_step(history->tallies, error);
            if (step == STEP_ROW) {
                packed.data = sqlite3_column_blob(history->tallies, 0);
                packed.length = (size_t)sqlite3_column_bytes(history->tallies, 0);
            }
            visited = step != STEP_FAILED;
        }
        visited = visited && visit_packed(history, packed, i, visit, state, error);
        sqlite3_reset(history->tallies);
    }
    return visited;
}
