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

/* Sizing's figures, for a workload whose request nothing else has a say in. */
static bool add_sizes(Store *store, Statement *workload, const WorkloadSizes *sizes, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(KIB);
    Fix fix = {.kind = "request", .advised = {UNKNOWN, sizes->memory.value, sizes->time.value}};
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

/* Whether an analysis would agree on just these sizes. A larger one, or a retry's, is bounded by
 * nodes, queues and chains of jobs; a smaller one may yield to a finding or to other attempts. */
static bool stand_alone(const WorkloadSizes *sizes, Statement *workload)
{
    bool grows = sizes->memory.change == SIZE_LARGER || sizes->time.change == SIZE_LARGER
                 || is_known(sizes->first_try_mem_bytes);
    bool shrinks = sizes->memory.change == SIZE_SMALLER || sizes->time.change == SIZE_SMALLER;
    return row_integer(workload, "needs_analysis") != 1 && !grows
           && !(shrinks && row_integer(workload, "may_yield") == 1);
}

/* A kept finding with sizes has its workload's whole request. For most other workloads, asking
 * sizing spares an analysis of the period; `suffices` becomes false where it does not. */
static bool take_kept(Store *store, const Config *config, const Selection *selection,
                      bool *suffices, GError **error)
{
    g_autoptr(Statement) row = run_selected(store, "review/take_kept", selection, error)
                                   ? statement_new(store, "review/unsized", error)
                                   : NULL;
    if (row == NULL) {
        return false;
    }
    selection_bind(selection, row);
    g_autoptr(Sizing) sizing = NULL;
    Step step;
    while ((step = statement_step(row, error)) == STEP_ROW) {
        WorkloadSizes sizes;
        sizing = sizing != NULL ? sizing : sizing_new(store, config, selection, error);
        if (sizing == NULL
            || !sizing_advise(sizing, row_integer(row, "workload_id"), &sizes, error)) {
            return false;
        }
        if (!stand_alone(&sizes, row)) {
            *suffices = false;
            return true;
        }
        if (!add_sizes(store, row, &sizes, error)) {
            return false;
        }
    }
    return step == STEP_DONE;
}

static bool take_fresh(Store *store, const Config *config, const Selection *selection,
                       GError **error)
{
    g_autoptr(Statement) row = statement_new(store, "review/workload_ids", error);
    if (row == NULL || statement_step(row, error) != STEP_ROW) {
        return false;
    }
    g_autofree char *workloads = g_strdup(row_string(row, "workloads"));
    sqlite3_reset(row);
    return analyze_for_advice(store, config, selection, (AdviceScope){ADVICE_IN_FULL, workloads},
                              error)
           && run_selected(store, "review/forget_kept", selection, error)
           && run_selected(store, "review/take_fresh", selection, error)
           && run_selected(store, "review/take_advice", selection, error);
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
    if (!run_selected(store, "review/add_workloads", &selection, error)
        || (is_kept && !take_kept(store, config, &selection, &is_kept, error))) {
        return false;
    }
    return is_kept ? diagnose_kept(store, config, &selection, error)
                   : take_fresh(store, config, &selection, error)
                         && diagnose_rows(store, &selection, true, error);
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
