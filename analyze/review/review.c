#include "analyze/review/review.h"

#include "analyze/analyze.h"
#include "analyze/dialect/dialect.h"
#include "analyze/rules/request_row.h"
#include "analyze/sizing/sizing.h"

#define ID_PATTERN "^(\\d{1,18})([_+.]\\d{1,18})?(?:\\.(?:batch|extern))?$"

/* The further columns of review/requests. */
typedef enum {
    REQUEST_WORKLOAD_ID = REQUEST_COLUMN_COUNT,
    REQUEST_WORKLOAD,
} RequestColumn;

typedef struct {
    char *cluster;
    char *user;
    int64_t end_time;
} Subject;

bool job_id_parse(const char *text, JobId *id, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new(ID_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, text, 0, &match)) {
        return usage_failure(error, "\"%s\" is not a job id such as 12, 12_4, 12.4 or 12+0", text);
    }
    g_autofree char *number = g_match_info_fetch(match, 1);
    g_autofree char *task = g_match_info_fetch(match, 2);
    id->number = g_ascii_strtoll(number, NULL, 10);
    g_strlcpy(id->task, task != NULL ? task : "", sizeof id->task);
    return true;
}

static bool run_selected(Store *store, const char *name, const Selection *selection,
                         const JobId *id, GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, name, error);
    if (statement == NULL) {
        return false;
    }
    g_autofree char *job_id = g_strdup_printf("%" G_GINT64_FORMAT "%s", id->number, id->task);
    selection_bind(selection, statement);
    statement_offer_integer(statement, ":number", id->number);
    statement_offer_text(statement, ":job_id", text_of(id->task[0] != '\0' ? job_id : NULL));
    return statement_run(statement, error);
}

/* Narrows the period to that of a kept analysis that still holds for the subject, if any does. */
static bool find_kept(Store *store, const Config *config, int64_t end_time, Selection *selection,
                      bool *is_kept, GError **error)
{
    g_autoptr(Statement) kept = statement_new(store, "review/kept_period", error);
    if (kept == NULL) {
        return false;
    }
    selection_bind(selection, kept);
    statement_bind_integer(kept, ":end_time", end_time);
    Step step = statement_step(kept, error);
    if (step != STEP_ROW) {
        return step == STEP_DONE;
    }
    Period period = {statement_integer(kept, 0), statement_integer(kept, 1)};
    bool checked = sizing_month_is_kept(store, config, end_time, is_kept, error);
    selection->period = *is_kept ? period : selection->period;
    return checked;
}

static Period period_around(const Config *config, Period preferred, int64_t end_time)
{
    if (!is_known(end_time) || (end_time >= preferred.start && end_time < preferred.end)) {
        return preferred;
    }
    GTimeZone *zone = config_zone(config);
    return (Period){zone_month_start(zone, end_time, 0), zone_month_start(zone, end_time, 1)};
}

static char *render_request(Statement *row, const WorkloadSizes *sizes)
{
    Fix fix = {
        .kind = "request",
        .present = request_row_read(row),
        .advised = {UNKNOWN, sizes->memory.value, sizes->time.value},
    };
    return dialect_render(&fix);
}

/* For the workloads whose request no finding corrects. */
static bool add_sizes(Store *store, const Config *config, const Selection *selection,
                      GError **error)
{
    g_autoptr(Statement) requests = statement_new(store, "review/requests", error);
    g_autoptr(Statement) add =
        requests != NULL ? statement_new(store, "review/add_sizes", error) : NULL;
    if (add == NULL) {
        return false;
    }
    selection_bind(selection, requests);
    g_autoptr(Sizing) sizing = NULL;
    Step step;
    while ((step = statement_step(requests, error)) == STEP_ROW) {
        int64_t workload = statement_integer(requests, REQUEST_WORKLOAD_ID);
        WorkloadSizes sizes;
        sizing = sizing != NULL ? sizing : sizing_new(store, config, selection, error);
        if (sizing == NULL || !sizing_advise(sizing, workload, &sizes, error)) {
            return false;
        }
        g_autofree char *fix = render_request(requests, &sizes);
        statement_offer_text(add, ":workload", statement_text(requests, REQUEST_WORKLOAD));
        statement_bind_integer(add, ":mem_bytes", sizes.memory.value);
        statement_bind_integer(add, ":wall_s", sizes.time.value);
        statement_bind_text(add, ":mem_reason", text_of(sizes.memory.reason));
        statement_bind_text(add, ":wall_reason", text_of(sizes.time.reason));
        statement_bind_text(add, ":fix", text_of(fix));
        if (!statement_run(add, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

static bool review_subject(Store *store, const Config *config, Selection selection, bool use_period,
                           const JobId *id, const Subject *subject, GError **error)
{
    selection.cluster = subject->cluster;
    selection.user = subject->user;
    bool is_kept = false;
    if (!use_period) {
        selection.period = period_around(config, selection.period, subject->end_time);
        if (!find_kept(store, config, subject->end_time, &selection, &is_kept, error)) {
            return false;
        }
    }
    return (is_kept || analyze_period(store, config, &selection, error))
           && run_selected(store, is_kept ? "review/take_kept" : "review/take_fresh", &selection,
                           id, error)
           && run_selected(store, "review/add_workloads", &selection, id, error)
           && add_sizes(store, config, &selection, error);
}

static void subject_clear(gpointer data)
{
    Subject *subject = data;
    g_free(subject->cluster);
    g_free(subject->user);
}

/* Read to the end first: an analysis cannot make its tables under an open statement. */
static bool find_subjects(Store *store, GArray *subjects, GError **error)
{
    g_autoptr(Statement) list = statement_new(store, "review/subjects", error);
    if (list == NULL) {
        return false;
    }
    Step step;
    while ((step = statement_step(list, error)) == STEP_ROW) {
        Subject subject = {g_strdup(statement_string(list, 0)), g_strdup(statement_string(list, 1)),
                           statement_integer(list, 2)};
        g_array_append_val(subjects, subject);
    }
    return step == STEP_DONE;
}

static bool fail_unknown(const Selection *selection, const JobId *id, GError **error)
{
    bool is_filtered = selection->cluster != NULL || selection->user != NULL;
    return failure(error, "there is no job %" G_GINT64_FORMAT "%s%s in the database; %s",
                   id->number, id->task, is_filtered ? " of that cluster and user" : "",
                   id->task[0] != '\0' ? "the number alone finds every task of a job"
                                       : "\"jobaudit status\" shows what is loaded");
}

bool review_job(Store *store, const Config *config, const Selection *selection, bool use_period,
                const JobId *id, GError **error)
{
    g_autoptr(GArray) subjects = g_array_new(FALSE, FALSE, sizeof(Subject));
    g_array_set_clear_func(subjects, subject_clear);
    bool reviewed = store_run(store, "review/create", error)
                    && run_selected(store, "review/find", selection, id, error)
                    && find_subjects(store, subjects, error)
                    && (subjects->len > 0 || fail_unknown(selection, id, error));
    for (guint i = 0; reviewed && i < subjects->len; i++) {
        reviewed = review_subject(store, config, *selection, use_period, id,
                                  &g_array_index(subjects, Subject, i), error);
    }
    return reviewed;
}
