#include "ingest/slurm/allocation.h"

#include "ingest/gpu_type.h"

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
        bool one_node = one_host || known_or(job->cores, job->cores_req) == 1;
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

static void describe_gpus(const Allocation *allocation, WordList *types, Job *job)
{
    const Tres *tres =
        is_known(allocation->allocated.gpus) ? &allocation->allocated : &allocation->requested;
    job->gpus = tres->gpus;
    if (job->gpus <= 0 && (tres->shares_gpu || allocation->allocated.shares_gpu)) {
        job->gpus = UNKNOWN;
        job->flags |= JOB_GPU_SHARED;
    }
    /* A site may account no types, and then the request can still name one. */
    tres = tres->gpu_type_count > 0 ? tres : &allocation->requested;
    types->length = 0;
    for (size_t i = 0; i < tres->gpu_type_count; i++) {
        word_list_add(types, ',', tres->gpu_types[i], text_of(NULL));
        job->flags |= gpu_type_is_slice(tres->gpu_types[i]) ? JOB_GPU_SLICE : 0;
    }
    if (tres->typed_gpus >= job->gpus) {
        job->gpu_type = word_list_text(types);
    }
}

void allocation_describe(const Allocation *allocation, AllocationTexts *texts, Job *job)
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
    job->billing = allocation->allocated.billing;
    describe_gpus(allocation, &texts->gpu_type, job);
    job->wall_req_s = positive_or(job->wall_req_s, UNKNOWN);
    describe_memory(allocation, job);
    if (never_ran) {
        job->start_time = UNKNOWN;
        job->cores_req = known_or(job->cores_req, job->cores);
        job->cores = job->state == JOB_PENDING ? UNKNOWN : 0;
    }
    describe_times(allocation, job);
    submission_describe(&allocation->submission, &texts->resources, job);
    verdict_describe(&allocation->verdict, never_ran, job);
}
