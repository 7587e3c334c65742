#include "analyze/review/review.h"

#include "analyze/analyze.h"
#include "analyze/capacity/capacity.h"
#include "analyze/dialect/dialect.h"
#include "analyze/review/diagnosis.h"
#include "analyze/review/job_rows.h"
#include "analyze/review/surroundings.h"
#include "analyze/rules/requests.h"
#include "analyze/sizing/sizing.h"

#define ID_PATTERN "^(\\d{1,18})([_+.]\\d{1,18})?(?:\\.(?:batch|extern))?$"

typedef struct {
    char *cluster;
    char *user;
    int64_t end_time;
} ReviewSubject;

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

/* STEP_ROW if the statement gives any. */
static Step step_selected(Store *store, const char *name, const Selection *selection,
                          GError **error)
{
    g_autoptr(Statement) statement = statement_new(store, name, error);
    if (statement == NULL) {
        return STEP_FAILED;
    }
    selection_bind(selection, statement);
    return statement_step(statement, error);
}

static bool run_selected(Store *store, const char *name, const Selection *selection, GError **error)
{
    return step_selected(store, name, selection, error) != STEP_FAILED;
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
    Period period = {row_integer(kept, "period_start"), row_integer(kept, "period_end")};
    bool checked = sizing_week_is_kept(store, config, end_time, is_kept, error);
    selection->period = *is_kept ? period : selection->period;
    return checked;
}

static bool add_advice(Store *store, Statement *workload, const WorkloadSizes *sizes,
                       GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(KIB);
    Fix fix = {
        .kind = "request",
        .advised = {UNKNOWN, sizes->memory.value, sizes->time.value},
        .try_mem_bytes = {sizes->first_try_mem_bytes, sizes->retry_mem_bytes,
                          sizes->last_try_mem_bytes},
    };
    g_autoptr(Statement) add = statement_new(store, "review/add_sizes", error);
    if (add == NULL
        || !request_of_run(store, row_integer(workload, "run"), strings, &fix.present, error)) {
        return false;
    }
    g_autoptr(Dialects) dialects = dialects_new();
    g_autoptr(FixText) text = dialects_render(dialects, &fix);
    if (text != NULL) {
        statement_bind_text(add, ":fix", text_of(text->whole));
        statement_bind_text(add, ":fix_instructions", text_of(text->instructions));
        statement_bind_text(add, ":fix_script", text_of(text->script));
        statement_bind_text(add, ":fix_command", text_of(text->command));
    }
    statement_bind_text(add, ":workload", row_text(workload, "workload"));
    statement_bind_integer(add, ":mem_bytes", sizes->memory.value);
    statement_bind_integer(add, ":wall_s", sizes->time.value);
    statement_bind_text(add, ":mem_reason", text_of(sizes->memory.reason));
    statement_bind_text(add, ":wall_reason", text_of(sizes->time.reason));
    return statement_run(add, error);
}

/* For the workloads whose request no finding corrects. */
static bool add_sizes(Store *store, const Config *config, const Selection *selection,
                      GError **error)
{
    g_autoptr(Statement) requests = statement_new(store, "review/requests", error);
    if (requests == NULL) {
        return false;
    }
    selection_bind(selection, requests);
    g_autoptr(Sizing) sizing = NULL;
    Step step;
    while ((step = statement_step(requests, error)) == STEP_ROW) {
        WorkloadSizes sizes;
        sizing = sizing != NULL ? sizing : sizing_new(store, config, selection, error);
        if (sizing == NULL
            || !sizing_advise(sizing, row_integer(requests, "workload_id"), &sizes, error)
            || !add_advice(store, requests, &sizes, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

/* A kept analysis says which nodes were bad, but not which runs they failed. */
static bool diagnose_kept(Store *store, const Config *config, const Selection *selection,
                          GError **error)
{
    Step step = step_selected(store, "diagnosis/may_have_bad_node", selection, error);
    bool surveys = step == STEP_ROW;
    return step != STEP_FAILED
           && (!surveys
               || (selection_publish(selection, store, error)
                   && capacity_survey(store, config, selection, error)))
           && diagnose_rows(store, selection, surveys, error);
}

static bool review_subject(Store *store, const Config *config, Selection selection, bool use_period,
                           const ReviewSubject *subject, GError **error)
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
    bool judged = is_kept ? run_selected(store, "review/take_kept", &selection, error)
                                && diagnose_kept(store, config, &selection, error)
                          : analyze_period(store, config, &selection, error)
                                && run_selected(store, "review/take_fresh", &selection, error)
                                && diagnose_rows(store, &selection, true, error);
    return judged && run_selected(store, "review/add_workloads", &selection, error)
           && add_sizes(store, config, &selection, error);
}

static void subject_clear(gpointer data)
{
    ReviewSubject *subject = data;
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
        ReviewSubject subject = {g_strdup(row_string(list, "cluster")),
                                 g_strdup(row_string(list, "user")), row_integer(list, "end_time")};
        g_array_append_val(subjects, subject);
    }
    return step == STEP_DONE;
}

bool review_job(Store *store, const Config *config, const Selection *selection, bool use_period,
                const JobId *id, bool *is_found, GError **error)
{
    g_autoptr(GArray) subjects = g_array_new(FALSE, FALSE, sizeof(ReviewSubject));
    g_array_set_clear_func(subjects, subject_clear);
    bool reviewed = store_run(store, "review/create", error)
                    && job_rows_fill(store, config, selection, id, error)
                    && find_subjects(store, subjects, error);
    *is_found = subjects->len > 0;
    for (guint i = 0; reviewed && i < subjects->len; i++) {
        reviewed = review_subject(store, config, *selection, use_period,
                                  &g_array_index(subjects, ReviewSubject, i), error);
    }
    return reviewed;
}
