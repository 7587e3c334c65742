#include "ingest/jobs/pruned.h"

#include "core/statement.h"

/* A list, with one entry for each cluster and an empty one at its end. */
struct PrunedSpans {
    const char *cluster; /* interned */
    int64_t first_time;
    int64_t last_time;
};

PrunedSpans *pruned_spans_read(Store *store, GError **error)
{
    GArray *spans = g_array_new(true, true, sizeof(PrunedSpans));
    g_autoptr(Statement) row = statement_new(store, "prune/spans", error);
    Step step = STEP_FAILED;
    while (row != NULL && (step = statement_step(row, error)) == STEP_ROW) {
        PrunedSpans span = {g_intern_string(row_string(row, "cluster")),
                            row_integer(row, "first_time"), row_integer(row, "last_time")};
        g_array_append_val(spans, span);
    }
    return (PrunedSpans *)g_array_free(spans, step != STEP_DONE);
}

void pruned_spans_free(PrunedSpans *spans)
{
    g_free(spans);
}

/* As in "prune/before". */
static int64_t last_seen(const Job *job)
{
    if (is_known(job->end_time) || !is_known(job->start_time)) {
        return known_or(job->end_time, job->submit_time);
    }
    return job->start_time + known_or(job->wall_s, 0);
}

bool pruned_spans_hold(const PrunedSpans *spans, const Job *job)
{
    for (const PrunedSpans *span = spans; span->cluster != NULL; span++) {
        if (text_is(job->cluster, span->cluster)) {
            return last_seen(job) >= span->first_time && last_seen(job) <= span->last_time;
        }
    }
    return false;
}
