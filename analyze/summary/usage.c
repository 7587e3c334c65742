#include "analyze/summary/usage.h"

Usage usage_of_run(const Run *run, const Measure *measure, bool runs_to_limit)
{
    double hours = (double)run->wall_s / HOUR_S;
    bool was_killed = measure->memory.was_killed || (measure->time.was_killed && !runs_to_limit);
    Usage usage = USAGE_NONE;
    usage.jobs = 1;
    usage.completed_jobs = run->state == JOB_COMPLETED;
    usage.failed_jobs =
        run->state == JOB_FAILED || measure->memory.was_killed || measure->time.was_killed;
    usage.core_hours = run_core_hours(run);
    usage.gpu_hours = measure->gpus.granted * hours;
    usage.io_bytes = run->io_bytes;
    if (was_killed) {
        usage.killed_core_hours =
            run_lost_core_hours(run, run->state == JOB_TIMEOUT ? JOB_TIMEOUT : JOB_OUT_OF_MEMORY);
    }
    if (usage.core_hours > 0 && measure->cores.used >= 0) {
        usage.measured_core_hours = usage.core_hours;
        usage.cpu_hours = (double)run->cpu_s / HOUR_S;
        usage.idle_core_hours = MAX(usage.core_hours - usage.cpu_hours, 0);
    }
    Use memory = measure->memory;
    if (memory.granted > 0 && memory.used > 0) {
        usage.mem_reserved_gib_hours = memory.granted / GIB * hours;
        usage.mem_used_gib_hours = memory.used / GIB * hours;
        usage.mem_idle_gib_hours = (memory.granted - use_within_grant(memory)) / GIB * hours;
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
    add_known(&sum->mem_idle_gib_hours, part->mem_idle_gib_hours);
    sum->killed_core_hours += part->killed_core_hours;
}
