#include "analyze/summary/traffic.h"

/* A pause this long ends a burst, however fast it was before. */
#define BURST_PAUSE_S 10

/* One call of sbatch, qsub or condor_submit: all the tasks of an array. */
typedef struct {
    double submit_time;
    double end_time;
    unsigned uses;
} TrafficSubmission;

struct Traffic {
    GArray *submissions;
    GHashTable *positions; /* job number and origin -> 1 + index in `submissions` */
    Spans jobs;
    Spans running;
};

Traffic *traffic_new(void)
{
    Traffic *traffic = g_new0(Traffic, 1);
    traffic->submissions = g_array_new(FALSE, FALSE, sizeof(TrafficSubmission));
    traffic->positions = g_hash_table_new(NULL, NULL);
    return traffic;
}

void traffic_free(Traffic *traffic)
{
    g_array_unref(traffic->submissions);
    g_hash_table_unref(traffic->positions);
    spans_clear(&traffic->jobs);
    spans_clear(&traffic->running);
    g_free(traffic);
}

static TrafficSubmission *submission_of(Traffic *traffic, const Run *run)
{
    gpointer key = GSIZE_TO_POINTER((uint64_t)run->number ^ ((uint64_t)run->origin << 48));
    unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(traffic->positions, key));
    if (position == 0) {
        TrafficSubmission submission = {NAN, NAN, 0};
        g_array_append_val(traffic->submissions, submission);
        position = traffic->submissions->len;
        g_hash_table_insert(traffic->positions, key, GUINT_TO_POINTER(position));
    }
    return &g_array_index(traffic->submissions, TrafficSubmission, position - 1);
}

void traffic_add(Traffic *traffic, const Workload *workload, unsigned uses)
{
    for (const Run *run = workload->runs; run < runs_end(workload); run++) {
        TrafficSubmission *submission = submission_of(traffic, run);
        submission->submit_time = fmin(submission->submit_time, run->submit_time);
        submission->end_time = fmax(submission->end_time, run->end_time);
        /* DAGMan submits each node apart, at a pace that the site sets. */
        submission->uses |= run->flags & JOB_DAG_NODE ? 0 : uses;
        spans_add(&traffic->running, run->start_time, run->end_time);
        if (uses & COUNTS_FOR_FLOOD) {
            spans_add(&traffic->jobs, run_ready_time(run), run->end_time);
        }
    }
}

Burst burst_find(Series *submit_times, double rate)
{
    Burst burst = {NAN, NAN, NAN};
    series_sort(submit_times);
    const double *times = submit_times->values;
    double furthest_ahead = 0;
    size_t first = 0;
    for (size_t last = 1; last < submit_times->count; last++) {
        double ahead = (double)(last - first) - rate * (times[last] - times[first]);
        if (ahead < 0 || times[last] - times[last - 1] >= BURST_PAUSE_S) {
            first = last;
        } else if (ahead > furthest_ahead) {
            furthest_ahead = ahead;
            burst =
                (Burst){(double)(last - first + 1), times[first], times[last] - times[first] + 1};
        }
    }
    return burst;
}

TrafficSummary traffic_summarize(Traffic *traffic, double burst_rate)
{
    g_auto(Spans) queued = {0};
    g_auto(Series) submit_times = {0};
    for (unsigned i = 0; i < traffic->submissions->len; i++) {
        const TrafficSubmission *submission =
            &g_array_index(traffic->submissions, TrafficSubmission, i);
        if (submission->uses & COUNTS_FOR_FLOOD) {
            spans_add(&queued, submission->submit_time, submission->end_time);
        }
        if (submission->uses & COUNTS_FOR_BURST) {
            series_add(&submit_times, submission->submit_time);
        }
    }
    Burst burst = burst_find(&submit_times, burst_rate);
    return (TrafficSummary){
        .submissions = traffic->submissions->len,
        .peak_submissions = spans_peak(&queued),
        .peak_jobs = spans_peak(&traffic->jobs),
        .peak_running = spans_peak(&traffic->running),
        .burst = burst,
        .unpaused_submissions = burst_find(&submit_times, 0).submissions,
    };
}
