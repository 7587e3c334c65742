#include "analyze/summary/run_survey.h"

#include "analyze/capacity/capacity.h"
#include "core/name_list.h"

/* Runs lie by workload, so in the order of their ends each would be a cache miss. */
#define PREFETCH_RUNS 8

static void survey_run(CapacitySurvey *survey, const Run *run)
{
    capacity_survey_add(survey, &(SurveyedRun){
                                    .id = run->id,
                                    .workload = run->workload,
                                    .hosts = run->hosts,
                                    .state = run->state,
                                    .flags = (uint64_t)run->flags,
                                    .ready_time = run_ready_time(run),
                                    .start_time = run->start_time,
                                    .end_time = run->end_time,
                                    .wall_s = run->wall_s,
                                    .cpu_s = run->cpu_s,
                                    .gpu_use_pct = run->gpu_use_pct,
                                    .cores = run->cores,
                                    .nodes = run->nodes,
                                    .pe = run->context->pe,
                                    .is_selected = true,
                                });
}

/* In the order of their ends, the calendar is asked once a day. `survey` may be NULL. */
static void date_and_survey(Census *census, GTimeZone *zone, CapacitySurvey *survey)
{
    const CountedRun *counted = (const CountedRun *)census->selected_runs->data;
    GArray *day_times = g_array_append_vals(census->day_times, &(double){NAN}, 1);
    double day_end_time = -INFINITY;
    for (size_t i = 0; i < census->run_places; i++) {
        if (i + PREFETCH_RUNS < census->run_places) {
            const Run *ahead = census_run(census, &counted[i + PREFETCH_RUNS]);
            __builtin_prefetch(ahead);
            __builtin_prefetch(&ahead->wall_s);
            __builtin_prefetch(&ahead->state);
        }
        Run *run = census_run(census, &counted[i]);
        if (run->context == NULL) {
            continue;
        }
        if (run->end_time >= day_end_time && day_times->len <= UINT16_MAX) {
            double day_time = (double)zone_day_start(zone, (int64_t)run->end_time, 0);
            g_array_append_val(day_times, day_time);
            day_end_time = (double)zone_day_start(zone, (int64_t)run->end_time, 1);
        }
        run->day = isnan(run->end_time) ? 0 : (uint16_t)(day_times->len - 1);
        if (survey != NULL) {
            survey_run(survey, run);
        }
    }
}

/* The runs of other groups and nodes have left empty places. */
static void close_gaps(Workload *workload)
{
    for (Run *run = workload->runs; run < workload->runs + workload->period_runs; run++) {
        if (run->context != NULL && run != &workload->runs[workload->run_count++]) {
            workload->runs[workload->run_count - 1] = *run;
            run->context = NULL;
        }
    }
}

static bool mark_bad_node_runs(Census *census, Store *store, GError **error)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_autoptr(Statement) row = statement_new(store, "summary/bad_node_runs", error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        g_hash_table_add(ids, GSIZE_TO_POINTER(row_integer(row, "run")));
    }
    size_t places = g_hash_table_size(ids) > 0 ? census->run_places : 0;
    for (size_t i = 0; i < places; i++) {
        Run *run = &census->runs[i];
        run->is_on_bad_node = g_hash_table_contains(ids, GSIZE_TO_POINTER(run->id));
    }
    return step == STEP_DONE;
}

static void mark_spanning_contexts(const Census *census)
{
    for (unsigned i = 0; i < census->clusters->len; i++) {
        const Cluster *cluster = g_ptr_array_index(census->clusters, i);
        GHashTableIter contexts;
        g_hash_table_iter_init(&contexts, cluster->contexts);
        for (gpointer value; g_hash_table_iter_next(&contexts, NULL, &value);) {
            RunContext *context = value;
            context->pe_spans_nodes = name_is_listed(cluster->distributed_pes, context->pe);
        }
    }
}

bool runs_survey(Census *census, Store *store, const Config *config, const Selection *selection,
                 GError **error)
{
    g_autoptr(CapacitySurvey) survey = capacity_survey_new(store, config, selection, error);
    if (survey == NULL) {
        return false;
    }
    mark_spanning_contexts(census);
    bool has_all = selects_whole_clusters(selection);
    date_and_survey(census, config_zone(config), has_all ? survey : NULL);
    g_clear_pointer(&census->selected_runs, g_array_unref);
    if (!capacity_survey_finish(survey, has_all, error)
        || !mark_bad_node_runs(census, store, error)) {
        return false;
    }
    for (unsigned i = 0; i < census->selected->len; i++) {
        close_gaps(g_ptr_array_index(census->selected, i));
        runs_arrange(census, g_ptr_array_index(census->selected, i));
    }
    return true;
}
