#include "ingest/jobs/impossible.h"

#include "core/future.h"

/* More than the largest machine has. Slurm's "no value" is 4294967294. */
#define MOST_UNITS (INT64_C(1) << 24)

static const char *flaw_of(const Job *job, int64_t now)
{
    int64_t last_time = MAX(job->submit_time, MAX(job->start_time, job->end_time));
    if (is_in_future(last_time, now)) {
        return FUTURE_FLAW;
    }
    int64_t first_time =
        MIN(known_or(job->start_time, last_time), known_or(job->end_time, last_time));
    if ((is_known(last_time) && first_time < last_time - LONGEST_LIFE_S)
        || job->wall_s > LONGEST_LIFE_S) {
        return "has times that lie more than ten years apart";
    }
    if (MAX(MAX(job->cores, job->cores_req), MAX(job->nodes, job->gpus)) > MOST_UNITS) {
        return "has more cores, nodes or GPUs than any machine";
    }
    return NULL;
}

char *impossible_reason(const Job *job, int64_t now)
{
    const char *flaw = flaw_of(job, now);
    return flaw != NULL ? g_strdup_printf("job %s %s", job_id_label(job).text, flaw) : NULL;
}
