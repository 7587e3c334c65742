#include "core/job.h"

Job job_blank(Scheduler scheduler)
{
    return (Job){
        .scheduler = scheduler,
        .number = UNKNOWN,
        .task = UNKNOWN,
        .exit_code = UNKNOWN,
        .submit_time = UNKNOWN,
        .eligible_time = UNKNOWN,
        .start_time = UNKNOWN,
        .end_time = UNKNOWN,
        .cores_req = UNKNOWN,
        .cores = UNKNOWN,
        .nodes = UNKNOWN,
        .tasks = UNKNOWN,
        .gpus = UNKNOWN,
        .wall_req_s = UNKNOWN,
        .mem_req_bytes = UNKNOWN,
        .wall_s = UNKNOWN,
        .cpu_ms = UNKNOWN,
        .lost_wall_s = UNKNOWN,
        .mem_peak_bytes = UNKNOWN,
        .io_bytes = UNKNOWN,
        .gpu_use_pct = UNKNOWN,
        .raw_number = UNKNOWN,
        .billing = UNKNOWN,
        .idle_nodes = UNKNOWN,
        .gpu_mem_peak_bytes = UNKNOWN,
        .idle_gpus = UNKNOWN,
    };
}

Text *job_text(Job *job, size_t index)
{
    static const size_t offsets[JOB_TEXT_COUNT] = {
        offsetof(Job, cluster),    offsetof(Job, schedd),       offsetof(Job, pe_task),
        offsetof(Job, user),       offsetof(Job, group),        offsetof(Job, account),
        offsetof(Job, queue),      offsetof(Job, qos),          offsetof(Job, name),
        offsetof(Job, stem),       offsetof(Job, hosts),        offsetof(Job, workdir),
        offsetof(Job, output_dir), offsetof(Job, log_dir),      offsetof(Job, pe),
        offsetof(Job, resources),  offsetof(Job, mem_resource), offsetof(Job, time_resource), offsetof(Job, reason), offsetof(Job, gpu_type),
    };
    return G_STRUCT_MEMBER_P(job, offsets[index]);
}

const char *scheduler_name(Scheduler scheduler)
{
    static const char *const names[] = {
        [SCHEDULER_SLURM] = "slurm",
        [SCHEDULER_SGE] = "sge",
        [SCHEDULER_CONDOR] = "condor",
        [SCHEDULER_SWF] = "swf",
    };
    return names[scheduler];
}
