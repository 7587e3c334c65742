#include "core/coverage.h"

#define TELLING_JOBS 5
#define RETIRED_AFTER_S (31 * DAY_S)

typedef struct {
    int64_t start_time;
    int64_t jobs; /* counted no further than TELLING_JOBS */
} DayCount;

typedef struct {
    Statement *count;
    Statement *insert;
    GTimeZone *zone;
    Period records; /* from the cluster's first job to its last */
} GapSearch;

/* The result ends with the day after the period, which closes a last gap. */
static GArray *count_days(const GapSearch *search, Period period, GError **error)
{
    g_autoptr(GArray) days = g_array_new(FALSE, FALSE, sizeof(DayCount));
    DayCount day = {.start_time = zone_day_start(search->zone, period.start, 0)};
    while (day.start_time < period.end) {
        int64_t next = zone_day_start(search->zone, day.start_time, 1);
        if (next <= day.start_time) {
            break;
        }
        statement_bind_integer(search->count, ":start", day.start_time);
        statement_bind_integer(search->count, ":end", next);
        if (statement_step(search->count, error) != STEP_ROW) {
            return NULL;
        }
        day.jobs = row_integer(search->count, "jobs");
        sqlite3_reset(search->count);
        g_array_append_val(days, day);
        day.start_time = next;
    }
    day.jobs = 1;
    g_array_append_val(days, day);
    return g_steal_pointer(&days);
}

static double jobs_per_busy_day(const GArray *days)
{
    int64_t jobs = 0;
    int64_t busy_days = 0;
    for (guint i = 0; i + 1 < days->len; i++) {
        jobs += g_array_index(days, DayCount, i).jobs;
        busy_days += g_array_index(days, DayCount, i).jobs > 0;
    }
    return busy_days > 0 ? (double)jobs / (double)busy_days : 0;
}

static bool record_gaps(const GapSearch *search, Period period, GError **error)
{
    g_autoptr(GArray) days = count_days(search, period, error);
    if (days == NULL) {
        return false;
    }
    double pace = jobs_per_busy_day(days);
    guint first_empty = 0;
    for (guint i = 0; i < days->len; i++) {
        if (g_array_index(days, DayCount, i).jobs == 0) {
            continue;
        }
        Period gap = {g_array_index(days, DayCount, first_empty).start_time,
                      g_array_index(days, DayCount, i).start_time};
        guint length = i - first_empty;
        first_empty = i + 1;
        bool is_outside = gap.end <= search->records.start || gap.start >= search->records.end;
        if (length > 0 && (is_outside || pace * length > TELLING_JOBS - 0.5)) {
            statement_bind_integer(search->insert, ":start", gap.start);
            statement_bind_integer(search->insert, ":end", gap.end);
            statement_bind_integer(search->insert, ":days", length);
            if (!statement_run(search->insert, error)) {
                return false;
            }
        }
    }
    return true;
}

bool coverage_find_gaps(Store *store, const Selection *selection, GTimeZone *zone, int64_t now,
                        GError **error)
{
    g_autoptr(Statement) clusters = NULL;
    g_autoptr(Statement) count = NULL;
    g_autoptr(Statement) insert = NULL;
    if (!store_run(store, "coverage/create", error)
        || (clusters = statement_new(store, "coverage/clusters", error)) == NULL
        || (count = statement_new(store, "coverage/count", error)) == NULL
        || (insert = statement_new(store, "coverage/insert", error)) == NULL) {
        return false;
    }
    selection_bind(selection, clusters);
    statement_bind_integer(count, ":enough", TELLING_JOBS);
    Step step = STEP_ROW;
    while ((step = statement_step(clusters, error)) == STEP_ROW) {
        GapSearch search = {
            count,
            insert,
            zone,
            {row_integer(clusters, "first_time"), row_integer(clusters, "last_time") + 1}};
        Period period = period_is_all(selection->period) ? search.records : selection->period;
        period.end = MIN(period.end, zone_day_start(zone, now, 0));
        statement_bind_text(count, ":cluster", row_text(clusters, "cluster"));
        statement_bind_text(insert, ":cluster", row_text(clusters, "cluster"));
        if (search.records.start < period.end && search.records.end > period.start - RETIRED_AFTER_S
            && !record_gaps(&search, period, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

bool coverage_find_spans(Store *store, const Config *config, const char *cluster, int64_t now,
                         GError **error)
{
    if (!store_run(store, "coverage/create_spans", error)) {
        return false;
    }
    g_autoptr(Statement) clusters = statement_new(store, "coverage/clusters", error);
    g_autoptr(Statement) insert =
        clusters != NULL ? statement_new(store, "coverage/insert_span", error) : NULL;
    if (insert == NULL) {
        return false;
    }
    statement_bind_text(clusters, ":cluster", text_of(cluster));
    Step step;
    while ((step = statement_step(clusters, error)) == STEP_ROW) {
        g_autofree char *section = config_cluster_section(row_string(clusters, "cluster"));
        int64_t limit_s = config_integer(config, section, "stale_after_days") * DAY_S;
        int64_t last_time = row_integer(clusters, "last_time");
        bool is_stale = limit_s > 0 && now - last_time > limit_s;
        statement_bind_text(insert, ":cluster", row_text(clusters, "cluster"));
        statement_bind_integer(insert, ":first", row_integer(clusters, "first_time"));
        statement_bind_integer(insert, ":last", last_time);
        statement_bind_integer(insert, ":stale_days",
                               is_stale ? (now - last_time) / DAY_S : UNKNOWN);
        if (!statement_run(insert, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}
