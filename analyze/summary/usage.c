#include "analyze/summary/usage.h"

Usage usage_of_run(const Workload *workload, const Run *run)
{
    double hours = (double)run->wall_s / HOUR_S;
    Usage usage = USAGE_NONE;
    usage.jobs = 1;
    usage.completed_jobs = run->state == JOB_COMPLETED;
    usage.failed_jobs =
        run->state == JOB_FAILED || run->state == JOB_TIMEOUT || run->state == JOB_OUT_OF_MEMORY;
    usage.core_hours = run_core_hours(run);
    usage.gpu_hours = workload->gpus * hours;
    usage.io_bytes = run->io_bytes;
    if (usage.core_hours > 0 && run->cpu_s >= 0) {
        usage.measured_core_hours = usage.core_hours;
        usage.cpu_hours = (double)run->cpu_s / HOUR_S;
        usage.idle_core_hours = MAX(usage.core_hours - usage.cpu_hours, 0);
    }
    if (workload->mem_req_bytes > 0 && run->mem_peak_bytes > 0 && !(run->flags & JOB_NO_SLOT)) {
        usage.mem_reserved_gib_hours = workload->mem_req_bytes / GIB * hours;
        usage.mem_used_gib_hours = run->mem_peak_bytes / GIB * hours;
    }
    return usage;
}

static void add_known(double *sum, double part)
{
    if (!isnan(part)) {
        *sum = isnan(*sum) ? part : *sum + part;
    }
}

void usage_add(Usage *sum, const Usage *part)
{
    sum->jobs += part->jobs;
    sum->completed_jobs += part->completed_jobs;
    sum->failed_jobs += part->failed_jobs;
    sum->core_hours += part->core_hours;
    add_known(&sum->measured_core_hours, part->measured_core_hours);
    add_known(&sum->cpu_hours, part->cpu_hours);
    add_known(&sum->idle_core_hours, part->idle_core_hours);
    add_known(&sum->mem_reserved_gib_hours, part->mem_reserved_gib_hours);
    add_known(&sum->mem_used_gib_hours, part->mem_used_gib_hours);
    add_known(&sum->gpu_hours, part->gpu_hours);
    add_known(&sum->io_bytes, part->io_bytes);
}
