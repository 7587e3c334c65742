#include "analyze/summary/workload_summary.h"

#include "analyze/rules/rulebook.h"

/* Boyer and Moore's vote: it finds the majority, if there is one. */
static const Context *usual_context(const Workload *workload)
{
    const Context *leader = workload->runs[0].context;
    size_t lead = 0;
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        leader = lead == 0 ? run->context : leader;
        lead = run->context == leader ? lead + 1 : lead - 1;
    }
    return leader;
}

static void add_up(WorkloadSummary *summary, const Workload *workload)
{
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        Usage usage = usage_of_run(workload, run);
        usage_add(&summary->usage, &usage);
        summary->flags |= run->flags;
        summary->cores = fmax(summary->cores, run->cores);
        summary->nodes = fmax(summary->nodes, run->nodes);
        summary->tasks = fmax(summary->tasks, run->tasks);
        summary->started_jobs += run->wall_s > 0 || !isnan(run->start_time);
        summary->failed_jobs += run->state == JOB_FAILED;
        summary->cancelled_jobs += run->state == JOB_CANCELLED;
        summary->timeout_jobs += run->state == JOB_TIMEOUT;
        summary->out_of_memory_jobs += run->state == JOB_OUT_OF_MEMORY;
    }
    workload->queue->jobs += summary->usage.jobs;
    workload->queue->core_hours += summary->usage.core_hours;
}

static void describe_times(WorkloadSummary *summary, const Workload *workload)
{
    g_auto(Series) walls_s = {0};
    g_auto(Series) waits_s = {0};
    g_auto(Spans) running = {0};
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        double wait_s = run->start_time - run_ready_time(run);
        wait_s = wait_s < 0 ? 0 : wait_s;
        series_add(&waits_s, wait_s);
        series_add(&workload->queue->waits_s, wait_s);
        series_add(&walls_s, run->wall_s > 0 || !isnan(run->start_time) ? run->wall_s : NAN);
        spans_add(&running, run->start_time, run->end_time);
    }
    series_sort(&walls_s);
    series_sort(&waits_s);
    summary->wall_p50_s = series_quantile(&walls_s, 0.5);
    summary->wall_p90_s = series_quantile(&walls_s, 0.9);
    summary->wall_max_s = series_quantile(&walls_s, 1);
    summary->wait_p50_s = series_quantile(&waits_s, 0.5);
    summary->peak_running = spans_peak(&running).count;
}

static void describe_use(WorkloadSummary *summary, const Workload *workload)
{
    g_auto(Series) loads = {0};
    g_auto(Series) peaks_bytes = {0};
    for (const Run *run = workload->runs; run < workload->runs + workload->run_count; run++) {
        series_add(&loads, run_is_sampled(workload, run) ? run_load(run) : NAN);
        series_add(&peaks_bytes, run->mem_peak_bytes);
    }
    series_sort(&loads);
    series_sort(&peaks_bytes);
    summary->load_min = series_quantile(&loads, 0);
    summary->load_p20 = series_quantile(&loads, 0.2);
    summary->load_p50 = series_quantile(&loads, 0.5);
    summary->load_p90 = series_quantile(&loads, 0.9);
    summary->load_high = high_load(&loads);
    summary->load_max = series_quantile(&loads, 1);
    summary->mem_peak_p50_bytes = series_quantile(&peaks_bytes, 0.5);
    summary->mem_peak_p90_bytes = series_quantile(&peaks_bytes, 0.9);
    summary->mem_peak_max_bytes = series_quantile(&peaks_bytes, 1);
    summary->evidence = evidence_gather(workload, &loads);
}

static void describe_request(WorkloadSummary *summary, const Workload *workload)
{
    const Queue *queue = workload->queue;
    double mem_bytes = workload->mem_req_bytes;
    summary->is_batch = !(summary->flags & (JOB_INTERACTIVE | JOB_NO_SLOT))
                        && !name_is_listed(queue->thresholds.interactive_names, workload->stem);
    summary->time_is_default =
        !(summary->flags & JOB_TIME_CHOSEN)
        && ((summary->flags & JOB_TIME_DEFAULT) || workload->wall_req_s == queue->default_wall_s);
    summary->mem_is_default =
        !(summary->flags & JOB_MEM_CHOSEN)
        && ((summary->flags & JOB_MEM_DEFAULT) || mem_bytes == queue->default_job_mem_bytes
            || mem_bytes == queue->default_core_mem_bytes * workload->cores_req
            || mem_bytes == queue->default_core_mem_bytes * summary->cores);
}

WorkloadSummary workload_summarize(const Workload *workload)
{
    WorkloadSummary summary = {
        .workload = *workload,
        .context = *usual_context(workload),
        .cluster = workload->queue->cluster->name,
        .queue = workload->queue->name,
        .queue_kind = workload->queue->kind,
        .last_run = workload->runs[workload->run_count - 1].id,
        .cores = NAN,
        .nodes = NAN,
        .tasks = NAN,
        .usage = USAGE_NONE,
    };
    add_up(&summary, workload);
    describe_times(&summary, workload);
    describe_use(&summary, workload);
    describe_request(&summary, workload);
    return summary;
}

void workload_summaries_reconcile(WorkloadSummary *namesakes, size_t count)
{
    bool any_is_overloaded = false;
    double killed_at_bytes = NAN;
    for (const WorkloadSummary *one = namesakes; one < namesakes + count; one++) {
        any_is_overloaded = any_is_overloaded || one->evidence.overloaded_jobs > 0;
        if (one->evidence.mem_killed_jobs > 0) {
            killed_at_bytes = fmax(killed_at_bytes, one->workload.mem_req_bytes);
        }
    }
    for (WorkloadSummary *one = namesakes; one < namesakes + count; one++) {
        Evidence *evidence = &one->evidence;
        evidence->mem_needed_bytes = fmax(evidence->mem_needed_bytes, killed_at_bytes);
        if (any_is_overloaded) {
            evidence->underloaded_jobs = 0;
            evidence->underloaded_load = NAN;
            evidence->underloaded_core_hours = 0;
        }
    }
}
