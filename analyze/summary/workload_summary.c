#include "analyze/summary/workload_summary.h"

/* The load that a workload may reach: its highest, but for one run in fifty. */
#define HIGH_LOAD_QUANTILE 0.98

UsageByGroup *usage_by_group_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static Usage *usage_of_day(UsageByGroup *groups, const Run *run)
{
    GArray *days = g_hash_table_lookup(groups, run->context->group);
    if (days == NULL) {
        days = g_array_new(FALSE, FALSE, sizeof(Usage));
        g_hash_table_insert(groups, (gpointer)run->context->group, days);
    }
    while (days->len <= run->day) {
        g_array_append_vals(days, &USAGE_NONE, 1);
    }
    return &g_array_index(days, Usage, run->day);
}

static void describe_runs(WorkloadSummary *summary, const Workload *workload)
{
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        summary->flags |= run->flags;
        summary->cores = fmax(summary->cores, run->cores);
        summary->nodes = fmax(summary->nodes, run->nodes);
        summary->tasks = fmax(summary->tasks, run->tasks);
        if (run_started(run)) {
            summary->started_jobs++;
            summary->least_cores = fmin(summary->least_cores, run->cores);
            summary->least_nodes = fmin(summary->least_nodes, run->nodes);
        }
        summary->failed_jobs += run->state == JOB_FAILED && !run->is_on_bad_node;
        summary->cancelled_jobs += run->state == JOB_CANCELLED;
        summary->timeout_jobs += run->state == JOB_TIMEOUT;
        summary->out_of_memory_jobs += run->state == JOB_OUT_OF_MEMORY;
        summary->bad_node_jobs += run->is_on_bad_node;
        if (isnan(summary->last_run->end_time) || run->end_time >= summary->last_run->end_time) {
            summary->last_run = run;
        }
    }
}

static void describe_times(WorkloadSummary *summary, const Workload *workload)
{
    g_auto(Series) walls_s = {0};
    g_auto(Series) waits_s = {0};
    g_auto(Spans) running = {0};
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        series_add(&waits_s, run_wait_s(run));
        series_add(&walls_s, run_started(run) ? run->wall_s : NAN);
        spans_add(&running, run->start_time, run->end_time);
    }
    series_sort(&walls_s);
    series_sort(&waits_s);
    summary->wall_min_s = series_quantile(&walls_s, 0);
    summary->wall_p50_s = series_quantile(&walls_s, 0.5);
    summary->wall_p90_s = series_quantile(&walls_s, 0.9);
    summary->wall_max_s = series_quantile(&walls_s, 1);
    summary->wait_p50_s = series_quantile(&waits_s, 0.5);
    summary->peak_running = spans_peak(&running).count;
}

static void describe_spread(WorkloadSummary *summary, Series *loads, Series *peaks_bytes)
{
    series_sort(loads);
    series_sort(peaks_bytes);
    summary->load_min = series_quantile(loads, 0);
    summary->load_p20 = series_quantile(loads, 0.2);
    summary->load_p50 = series_quantile(loads, 0.5);
    summary->load_p90 = series_quantile(loads, 0.9);
    summary->load_high = series_quantile(loads, HIGH_LOAD_QUANTILE);
    summary->load_max = series_quantile(loads, 1);
    summary->mem_peak_p50_bytes = series_quantile(peaks_bytes, 0.5);
    summary->mem_peak_p90_bytes = series_quantile(peaks_bytes, 0.9);
    summary->mem_peak_max_bytes = series_quantile(peaks_bytes, 1);
}

static void describe_use(WorkloadSummary *summary, const Workload *workload, UsageByGroup *groups)
{
    g_auto(Series) loads = {0};
    g_auto(Series) overloads = {0};
    g_auto(Series) peaks_bytes = {0};
    bool runs_to_limit = summary->is_session || summary->is_chain;
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        Measure measure = run_measure(workload, run);
        Usage usage = usage_of_run(run, &measure, runs_to_limit);
        usage_add(&summary->usage, &usage);
        if (groups != NULL) {
            usage_add(usage_of_day(groups, run), &usage);
        }
        evidence_add(&summary->evidence, run, &measure);
        standard_counts_add(&summary->counts, &overloads, &workload->queue->thresholds, run,
                            &measure);
        series_add(&loads, use_is_sampled(measure.cores) ? measure.cores.used : NAN);
        series_add(&peaks_bytes, measure.memory.used);
    }
    describe_spread(summary, &loads, &peaks_bytes);
    standard_counts_finish(&summary->counts, &overloads, workload, &summary->evidence,
                           summary->load_high);
}

static void describe_request(WorkloadSummary *summary, const Workload *workload)
{
    const Queue *queue = workload->queue;
    double mem_bytes = workload->mem_req_bytes;
    summary->is_session = (summary->flags & JOB_INTERACTIVE) || workload->is_named_as_session;
    summary->is_batch = !summary->is_session && !(summary->flags & JOB_NO_SLOT);
    summary->time_is_default =
        !(summary->flags & JOB_TIME_CHOSEN)
        && ((summary->flags & JOB_TIME_DEFAULT) || workload->wall_req_s == queue->default_wall_s);
    summary->mem_is_default =
        !(summary->flags & JOB_MEM_CHOSEN)
        && ((summary->flags & JOB_MEM_DEFAULT) || mem_bytes == queue->default_job_mem_bytes
            || mem_bytes == queue->default_core_mem_bytes * workload->cores_req
            || mem_bytes == queue->default_core_mem_bytes * summary->cores);
}

static void describe_chain(WorkloadSummary *summary, const Workload *workload)
{
    double chained = summary->timeout_jobs > 0 ? evidence_count_chained(workload) : 0;
    summary->evidence.chained_jobs = chained;
    summary->is_chain = chained > 1 && 2 * chained >= summary->timeout_jobs;
}

WorkloadSummary workload_summarize(const Workload *workload, UsageByGroup *groups)
{
    WorkloadSummary summary = {
        .workload = *workload,
        .context = *run_usual_context(workload),
        .cluster = workload->queue->cluster->name,
        .scheduler = scheduler_name(workload->scheduler),
        .queue = workload->queue->name,
        .queue_kind = workload->queue->kind,
        .queue_fewest_cores = workload->queue->fewest_cores,
        .last_run = workload->runs,
        .cores = NAN,
        .nodes = NAN,
        .tasks = NAN,
        .least_cores = NAN,
        .least_nodes = NAN,
        .usage = USAGE_NONE,
        .evidence = EVIDENCE_NONE,
    };
    describe_runs(&summary, workload);
    describe_times(&summary, workload);
    describe_request(&summary, workload);
    describe_chain(&summary, workload);
    describe_use(&summary, workload, groups);
    return summary;
}

WorkloadSummary workload_summarize_share(const Workload *share, const WorkloadSummary *whole)
{
    WorkloadSummary summary = workload_summarize(share, NULL);
    summary.user_jobs = whole->user_jobs;
    summary.has_overloaded_namesake = whole->has_overloaded_namesake;
    summary.load_high = whole->load_high;
    summary.evidence.mem_needed_bytes = whole->evidence.mem_needed_bytes;
    summary.evidence.mem_resident_max_bytes = whole->evidence.mem_resident_max_bytes;
    return summary;
}

void workload_summaries_reconcile(WorkloadSummary *namesakes, size_t count)
{
    bool any_is_overloaded = false;
    double killed_at_bytes = NAN;
    for (const WorkloadSummary *one = namesakes; one < namesakes + count; one++) {
        any_is_overloaded = any_is_overloaded || one->counts.overloaded_jobs > 0;
        if (one->evidence.mem_killed_jobs > 0) {
            killed_at_bytes = fmax(killed_at_bytes, one->workload.mem_req_bytes);
        }
    }
    for (WorkloadSummary *one = namesakes; one < namesakes + count; one++) {
        one->evidence.mem_needed_bytes = fmax(one->evidence.mem_needed_bytes, killed_at_bytes);
        one->has_overloaded_namesake = any_is_overloaded;
        if (any_is_overloaded) {
            one->counts.underloaded_jobs = 0;
            one->counts.underloaded_load = NAN;
            one->counts.underloaded_core_hours = 0;
        }
    }
}
