#include "ingest/slurm/allocation.h"

/* Slurm prints 0 for a count or a size that it does not have. */
static int64_t positive_or(int64_t value, int64_t otherwise)
{
    return value > 0 ? value : otherwise > 0 ? otherwise : UNKNOWN;
}

static int64_t requested_bytes(SlurmSize memory, const Job *job)
{
    if (memory.per == 'c') {
        return slurm_product(memory.bytes, known_or(job->cores, job->cores_req));
    }
    if (memory.per == 'n') {
        bool one_host = job->hosts.length > 0 && !text_contains(job->hosts, ",")
                        && !text_contains(job->hosts, "[");
        bool one_node = one_host || job->cores == 1;
        return slurm_product(memory.bytes, known_or(job->nodes, one_node ? 1 : UNKNOWN));
    }
    return memory.bytes;
}

static void describe_memory(const Allocation *allocation, Job *job)
{
    SlurmSize size = allocation->allocated.memory;
    if (size.bytes > 0) {
        job->flags |= JOB_MEM_ALLOCATED;
    } else {
        size = allocation->memory;
        size.bytes = requested_bytes(size, job);
        size = size.bytes > 0 ? size : allocation->requested.memory;
    }
    job->mem_req_bytes = positive_or(size.bytes, UNKNOWN);
    job->flags |= size.rounded ? JOB_SIZES_ROUNDED : 0;
    job->flags |= allocation->memory.per == 'c' ? JOB_MEM_PER_CORE : 0;
}

static void describe_times(const Allocation *allocation, Job *job)
{
    if (job->state == JOB_PENDING || job->state == JOB_RUNNING) {
        job->end_time = UNKNOWN;
        job->exit_code = UNKNOWN;
    }
    if (!is_known(job->start_time) || !is_known(job->end_time)) {
        return;
    }
    int64_t suspended_s = known_or(allocation->suspended_s, 0);
    if (job->end_time < job->start_time) {
        /* The clocks went back, in a zone that was not given. */
        job->end_time = job->start_time + known_or(job->wall_s, 0) + suspended_s;
    } else if (!is_known(job->wall_s)) {
        job->wall_s = MAX(job->end_time - job->start_time - suspended_s, 0);
        job->flags |= JOB_WALL_DERIVED;
    }
}

void allocation_describe(const Allocation *allocation, Job *job)
{
    bool unassigned = text_starts(job->hosts, "None assign");
    /* Before 22.05 a job that was cancelled in the queue has a Start, equal to its End. */
    bool never_ran =
        job->state == JOB_PENDING || ((unassigned || allocation->no_start) && job->wall_s <= 0);
    job->hosts = unassigned ? text_of(NULL) : job->hosts;
    job->cores = positive_or(job->cores, allocation->allocated.cpus);
    job->cores_req = positive_or(job->cores_req, allocation->requested.cpus);
    job->nodes = positive_or(job->nodes,
                             positive_or(allocation->allocated.nodes, allocation->requested.nodes));
    /* A TRES list without GPUs gives 0, where the older GRES columns may know better. */
    job->gpus = MAX(job->gpus, known_or(allocation->allocated.gpus, allocation->requested.gpus));
    job->wall_req_s = positive_or(job->wall_req_s, UNKNOWN);
    describe_memory(allocation, job);
    if (never_ran) {
        job->start_time = UNKNOWN;
        job->cores_req = known_or(job->cores_req, job->cores);
        job->cores = job->state == JOB_PENDING ? UNKNOWN : 0;
        /* A missed --deadline, which no longer limit would cure. */
        job->state = job->state == JOB_TIMEOUT ? JOB_CANCELLED : job->state;
    }
    describe_times(allocation, job);
    submission_describe(&allocation->submission, job);
}
